// Writes rules/repair/mined/ from the sources of a spread of each package's releases. No package is imported.
// Then run prove-catalogue.js, which takes out the entries whose examples fail.
//
//   node scripts/mine-catalogue.js STORE [PACKAGE…]

import { rmSync, writeFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { canonicalName, pythonParser } from '../dist/rules/python/index.js';
import { findMember, findName, successorsOf } from '../dist/rules/repair/derived/changes/name-changes.js';
import { DEPRECATION } from '../dist/rules/repair/derived/changes/notices.js';
import {
  declaredRenames,
  functionOf,
  newParameterFor,
  parametersOf,
  takesKeyword,
} from '../dist/rules/repair/derived/changes/parameter-changes.js';
import { isPublic } from '../dist/rules/repair/derived/releases/release-api.js';
import { ReleaseHistory, seriesOf } from '../dist/rules/repair/derived/releases/release-history.js';
import { builtInEntries } from '../dist/rules/repair/read-catalogue.js';
import { inStep } from './in-step.js';

const PACKAGES =
  `numpy pandas matplotlib scipy scikit-learn seaborn statsmodels networkx scikit-image nltk sympy
  xgboost lightgbm pillow xarray gensim geopandas shapely h5py librosa folium joblib tables nibabel biopython
  astropy dask bokeh mne plotly`.split(/\s+/);
const MAX_SAMPLES = 8;
const EARLIEST = '2015';
const NOT_FOR_USERS =
  /\.(testing|backends|sphinxext|distutils|f2py|externals?|compat|internals|conftest)(\.|$)/;

const [cacheDir, ...chosen] = process.argv.slice(2);
if (!cacheDir) throw new Error('usage: node scripts/mine-catalogue.js STORE [PACKAGE…]');
await pythonParser();

for (const name of chosen.length > 0 ? chosen.map(canonicalName) : PACKAGES)
  await inStep({ cacheDir }, async (step) => {
    const entries = await mine(await ReleaseHistory.open(step, name));
    const file = new URL(`../rules/repair/mined/${name}.yaml`, import.meta.url);
    const text = stringify({ entries }, { lineWidth: 0, aliasDuplicateObjects: false });
    if (entries.length === 0) rmSync(file, { force: true });
    else writeFileSync(file, `# Written by scripts/mine-catalogue.js.\n${text}`);
    console.log(`${name}: ${entries.length} entries`);
  });

async function mine(history) {
  const newest = await history.read(history.installed);
  const { series } = history;
  const first = Math.max(
    0,
    series.findIndex(({ began }) => began >= EARLIEST),
  );
  const stride = Math.ceil((series.length - first) / MAX_SAMPLES);
  const handWritten = handWrittenWords(history.name);
  const found = new Map();
  // From the newest back, so that a change is found in the last sample that has the old form.
  for (let index = series.length - 1; index >= first; index -= stride) {
    const api = await history.read(series[index].version);
    for (const change of changesIn(api, newest)) {
      if (found.has(change.fields.before) || handWritten.has(change.word)) continue;
      let next = index + 1;
      while (next < series.length && change.isIn(await history.read(series[next].version))) next++;
      const version = series[next]?.name ?? seriesOf(history.installed);
      found.set(change.fields.before, { in: `${history.name} ${version}`, ...change.fields });
    }
  }
  return [...found.keys()].sort().map((key) => found.get(key));
}

/** The names and keywords that the hand-written entries of a library already replace. */
function handWrittenWords(library) {
  const own = builtInEntries().filter(({ reason }) => canonicalName(reason.split(' ')[0]) === library);
  return new Set(
    own.flatMap(({ moves, rewrites }) => [
      ...[...moves.keys()].map((name) => name.split('.').at(-1)),
      ...rewrites.flatMap(({ find, replace }) => find.words.filter((word) => !replace.words.includes(word))),
    ]),
  );
}

/** Only where the release shows that the old and the new form do the same, and the newest has only the new. */
function* changesIn(api, newest) {
  for (const module of api.modulesMatching(DEPRECATION).filter((name) => !NOT_FOR_USERS.test(name)))
    for (const top of api.module(module).members.values())
      for (const definition of top.kind === 'import' ? [] : [top, ...top.members.values()]) {
        if (!isPublic(definition.name) || definition.kind === 'import') continue;
        const isAlias = definition.owner && /^[a-z]\w*$/.test(definition.value);
        if (!isAlias && !DEPRECATION.test(definition.text)) continue;
        const [name] = api.publicNamesOf(definition);
        if (name === undefined) continue;
        const today = findName(newest, name);
        if (today) yield* renamedParameters(api, definition, name, newest, today);
        else yield* (definition.owner ? renamedMember : renamedName)(api, definition, name, newest);
      }
}

function* renamedName(api, definition, name, newest) {
  if (definition.kind === 'value' && !/^[\w.]*deprecat\w*\(/i.test(definition.value)) return;
  const successor = successorsOf(api, definition, name).find(
    (each) => each.isSame && newest.resolve(each.name),
  );
  if (/\.core\./.test(name)) return;
  // A search of the installed package finds a name that has only moved.
  if (!successor || successor.name.endsWith(`.${definition.name}`)) return;
  const imported = (full) => full.replace(/^(.*)\.(\w+)$/, 'from $1 import $2');
  yield {
    word: definition.name,
    isIn: (other) => findName(other, name),
    fields: {
      why: `${name} became ${successor.name}`,
      move: { [name]: successor.name },
      before: imported(name),
      after: imported(successor.name),
    },
  };
}

function* renamedMember(api, definition, name, newest) {
  const owner = name.slice(0, name.lastIndexOf('.'));
  const old = definition.name;
  if (newest.resolve(owner)?.kind !== 'class' || findMember(newest, [owner], old)) return;
  const successor = successorsOf(api, definition, name).find(
    (each) => each.isSame && newest.resolve(`${owner}.${each.name}`),
  );
  if (!successor) return;
  yield {
    word: old,
    isIn: (other) => findMember(other, [owner], old),
    fields: {
      why: `${definition.owner.name}.${old} became ${successor.name}`,
      when: `is_a($x, '${definition.owner.name}')`,
      rewrite: { [`$x.${old}`]: `$x.${successor.name}` },
      before: example(owner, `.${old}`),
      after: example(owner, `.${successor.name}`),
    },
  };
}

function* renamedParameters(api, definition, name, newest, today) {
  const now = parametersOf(newest, today);
  const { decorators = [] } = functionOf(api, definition) ?? {};
  const inDecorators = declaredRenames(decorators.join('\n')).map(({ old }) => old);
  for (const old of new Set([...parametersOf(api, definition).map((each) => each.name), ...inDecorators])) {
    if (now.length === 0 || !takesKeyword(api, definition, old) || takesKeyword(newest, today, old)) continue;
    const successor = newParameterFor(api, definition, old, now);
    if (!successor?.isSame || successor.values || !now.some((each) => each.name === successor.name)) continue;
    const { owner } = definition;
    const callee = owner ? `$x.${definition.name}` : '$f';
    const [top] = name.split('.');
    const call = (keyword) =>
      owner
        ? example(name.slice(0, name.lastIndexOf('.')), `.${definition.name}(${keyword}=None)`)
        : example(name, `(${keyword}=None)`);
    yield {
      word: old,
      isIn: (other) => {
        const found = other.resolve(name);
        return found && takesKeyword(other, found, old);
      },
      fields: {
        why: `${owner ? `${owner.name}.` : ''}${definition.name}'s ${old} became ${successor.name}`,
        ...(owner
          ? { when: `is_a($x, '${owner.name}')` }
          : { only: { f: `^${top}\\.(.*\\.)?${definition.name}$` } }),
        rewrite: { [`${callee}(${old}=$v, $$rest)`]: `${callee}(${successor.name}=$v, $$rest)` },
        before: call(old),
        after: call(successor.name),
      },
    };
  }
}

function example(name, use) {
  const dot = name.lastIndexOf('.');
  return `from ${name.slice(0, dot)} import ${name.slice(dot + 1)}; ${name.slice(dot + 1)}${use}`;
}
