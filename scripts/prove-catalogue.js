// Proves the catalogue's entries, in the sandbox: `old`, or else `before`, has to run on the last series of
// releases before the entry's version, and `after` on that version or a later one. It takes out a mined
// entry that fails, corrects the version of a hand-written one, and records each outcome in catalogue-proofs.json.
//
//   node scripts/prove-catalogue.js STORE MINUTES PACKAGE…
//
// Entries that the file records as proved are passed over. The packages of one call share their environments,
// each of which has the releases of one day. Those with the most examples come first, and none is started
// after MINUTES.

import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { parse, parseDocument } from 'yaml';
import {
  canonicalName,
  compareVersions,
  knownPackages,
  LOCK_FILE,
  lockText,
  parseLock,
  portableSource,
  resolveDated,
} from '../dist/rules/python/index.js';
import { ReleaseHistory, seriesOf } from '../dist/rules/repair/derived/releases/release-history.js';
import { inStep } from './in-step.js';

const REPAIR = new URL('../rules/repair/', import.meta.url);
const PROOFS = new URL('catalogue-proofs.json', import.meta.url);
/** Before this, the large packages had no wheels for Linux. */
const FIRST_DAY = '2016-06-01';
const TODAY = new Date().toISOString().slice(0, 10);
const PYTHONS = ['2.7', '3.6', '3.7', '3.8', '3.9', '3.10', '3.11', '3.12'];
/** How many series from its own an entry's right version is looked for. */
const MAX_DISTANCE = 6;
/** A mined example passes None and leaves out the other arguments, so only these errors count against it. */
const REFUSED =
  /^(ImportError|ModuleNotFoundError|AttributeError: .*(type object|module) |TypeError: .*unexpected keyword)/;

const NOT_IMPORTED = /^(NameError|ModuleNotFoundError|ImportError)/;
/** Packages that a library needs only for some of its features. */
const UNDECLARED = [
  [/\.style\b/, 'jinja2'],
  [/XGBClassifier/, 'scikit-learn'],
  [/\biplot\b/, ['ipython', 'nbformat']],
  [/gensim/, 'smart-open'],
  [/ExcelWriter/, 'openpyxl'],
  [/testing\.(dec|Tester)/, 'nose'],
];

const [cacheDir, minutes, ...names] = process.argv.slice(2);
if (names.length === 0 || !(minutes > 0))
  throw new Error('usage: node scripts/prove-catalogue.js STORE MINUTES PACKAGE…');
const proofs = existsSync(PROOFS) ? JSON.parse(readFileSync(PROOFS, 'utf8')) : {};
const all = ['catalogue', 'mined'].flatMap(readExamples).filter(({ library }) => names.includes(library));
const examples = all.filter((each) => !/^proved[^;]*$/.test(recorded(each) ?? ''));
/** For each library, oldest first. */
const seriesBy = new Map([['python', PYTHONS.map((name) => ({ name }))]]);

await inStep({ cacheDir }, async (step) => {
  const own = examples.filter(({ library }) => library === 'python');
  for (const python of own.length > 0 ? PYTHONS : [])
    await runBatch(step, own, { python, lines: importedBy(own) });
  for (const library of names.filter((name) => name !== 'python')) {
    const { series, installed, installedSince } = await ReleaseHistory.open(step, library);
    seriesBy.set(library, [...series, { name: seriesOf(installed), began: installedSince }]);
  }
  for (let round = 0; round <= MAX_DISTANCE; round++)
    for (const { day, batch } of batchesFor(periodsFor(round === 0 ? firstSeriesFor : nextSeriesFor)))
      await runBatch(step, batch, { python: '3', day, lines: importedBy(batch) });
});
correctVersions();
record();

function readExamples(folder) {
  return readdirSync(new URL(`${folder}/`, REPAIR)).flatMap((name) => {
    const file = `${folder}/${name}`;
    const { setup = '', entries } = parse(readFileSync(new URL(file, REPAIR), 'utf8'), {
      schema: 'failsafe',
      merge: true,
    });
    return entries.map((entry, index) => {
      const [library, version] = [canonicalName(entry.in.split(' ')[0]), entry.in.split(' ')[1]];
      const after = entry.after.replace(/^NEEDS$/m, () => entry.needs);
      const where = { file, index, group: `${folder}/${library}`, isMined: folder === 'mined' };
      return { ...entry, ...where, setup, after, library, version: seriesOf(version), runs: [] };
    });
  });
}

function keyOf(example) {
  return `${example.in}: ${example.before.trim().split('\n').at(-1).trim()}`;
}

function recorded(example) {
  return proofs[example.group]?.[keyOf(example)];
}

/** Old releases use setuptools without declaring it. */
function importedBy(batch) {
  const code = batch
    .map(({ setup, old, before, after }) => [setup, old, before, after].join('\n'))
    .join('\n');
  const modules = [...code.matchAll(/^(?:from|import) (\w+)/gm)].map(([, module]) => module);
  const packages = [
    ...batch.map(({ library }) => library),
    ...modules.flatMap((each) => knownPackages().packages.get(each) ?? []),
    ...UNDECLARED.flatMap(([used, name]) => (used.test(code) ? name : [])),
    'setuptools',
  ];
  return [...new Set(packages)].filter((name) => name !== 'python').sort();
}

/** A mined entry's version was read from the sources, so its second run can be on the newest release. */
function firstSeriesFor({ version, isMined }, series) {
  const own = series.findIndex(({ name }) => compareVersions(name, version) >= 0);
  return [own - 1, isMined ? series.length - 1 : own];
}

/** Where a hand-written entry's version is in doubt, the next series in that direction. */
function nextSeriesFor(example, series) {
  const runs = runsOf(example);
  const indexOf = ({ release }) => series.findIndex(({ name }) => name === seriesOf(release));
  if (example.isMined || runs.length === 0) return [];
  if (runs.at(-1).after !== null) return [series.length - 1].filter((index) => index > indexOf(runs.at(-1)));
  if (example.silent) return [];
  if (runs.every(({ before }) => before !== null)) return [indexOf(runs[0]) - 1];
  return runs.at(-1).before === null ? [indexOf(runs.at(-1)) + 1] : [];
}

/** For each series on which examples have to run, the days on which it was the newest. */
function periodsFor(indexesOf) {
  return [...seriesBy].flatMap(([library, series]) =>
    series.flatMap(({ began }, index) => {
      const wanted = examples.filter(
        (each) => each.library === library && indexesOf(each, series).includes(index),
      );
      const until = series[index + 1]?.began ?? '9999';
      return began && wanted.length > 0 && until > FIRST_DAY ? { from: began, until, examples: wanted } : [];
    }),
  );
}

/** Each time, the day that lies in the periods with the most examples left. */
function* batchesFor(periods) {
  const lastDay = ({ until }) =>
    until > TODAY ? TODAY : new Date(Date.parse(until) - 86_400_000).toISOString().slice(0, 10);
  for (let left = periods; left.length > 0; ) {
    const [best] = left
      .map(lastDay)
      .map((day) => {
        const covered = left.filter(
          (each) => lastDay(each) === day || (each.from <= day && day < each.until),
        );
        return { day, covered, batch: covered.flatMap((each) => each.examples) };
      })
      .sort((a, b) => b.batch.length - a.batch.length);
    left = left.filter((each) => !best.covered.includes(each));
    yield best;
  }
}

async function runBatch(step, batch, request) {
  if (performance.now() > minutes * 60_000) return;
  const title = request.day ?? `Python ${request.python}`;
  try {
    // Today's packages are those for the Python that the tests use.
    const python = request.day === TODAY ? '3.11' : request.python;
    const { lock, pins, ...locked } = await resolveDated(
      { ...request, python, lenient: true, source: 'index' },
      step,
    );
    const environment = await step.install(LOCK_FILE, lockText({ ...parseLock(lock), uncompiled: true }));
    const folder = `run-${title.replace(' ', '-')}`;
    const pieces = batch.flatMap(({ setup, old, before, after }) => [
      [setup, old ?? before],
      [setup, after],
    ]);
    step.write(`${folder}/examples.json`, JSON.stringify(pieces));
    const { stdout } = await environment.run({
      argv: ['python', '-c', await portableSource(new URL('run_examples.py', import.meta.url))],
      env: { MPLBACKEND: 'Agg', OPENBLAS_NUM_THREADS: '1', OMP_NUM_THREADS: '1' },
      sandbox: { folder },
    });
    const errors = stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
    for (const [index, example] of batch.slice(0, errors.length >> 1).entries()) {
      const release = example.library === 'python' ? locked.python : pins.get(example.library);
      const [before, after] = errors
        .slice(2 * index)
        .map((error) => (example.isMined && !REFUSED.test(error) ? null : error));
      if (release) example.runs.push({ release, before, after });
    }
    console.log(`${title}: ran ${errors.length >> 1} of ${batch.length} examples`);
  } catch (error) {
    console.log(`${title}: ${error.message.slice(0, 300)}`);
  }
}

function runsOf({ runs }) {
  return runs.toSorted((a, b) => compareVersions(a.release, b.release));
}

/** Where old and new code both lack a name in the same way, the library could not be imported. */
function usableRunsOf(example) {
  return runsOf(example).filter(({ before, after }) => before !== after || !NOT_IMPORTED.test(before));
}

function outcomeOf(example) {
  const { version, isMined, silent } = example;
  const old = usableRunsOf(example).findLast(
    ({ release }) => compareVersions(seriesOf(release), version) < 0,
  );
  const later = usableRunsOf(example).filter(
    ({ release }) => compareVersions(seriesOf(release), version) >= 0,
  );
  const fresh = later.find(({ after }) => after === null);
  const still = silent ? undefined : later.findLast(({ before }) => before === null);
  if (!old || later.length === 0) return recorded(example) ?? 'not run';
  if (old.before !== null) return `failed: before, on ${old.release}: ${old.before.slice(0, 120)}`;
  if (!fresh) return `failed: after, on ${later[0].release}: ${later[0].after.slice(0, 120)}`;
  if (isMined && still === later.at(-1)) return `failed: before still runs on ${still.release}`;
  return `proved on ${old.release} and ${fresh.release}${still ? `; before still runs on ${still.release}` : ''}`;
}

/** The right version is known where `before` ran on one series and failed on the next. */
function correctVersions() {
  for (const example of examples.filter(
    ({ isMined, silent, library }) => !isMined && !silent && library !== 'python',
  )) {
    const runs = usableRunsOf(example);
    const at = runs.findLastIndex(({ before }) => before === null);
    const series = seriesBy.get(example.library).map(({ name }) => name);
    const [last, right] = [runs[at], runs[at + 1]].map((run) => run && seriesOf(run.release));
    if (!last || !right || right === example.version || series[series.indexOf(last) + 1] !== right) continue;
    // An example shows one of an entry's changes, and the others may have come earlier.
    const changes = Object.keys({ ...example.move, ...example.rewrite, ...example.strings }).length;
    if (changes > 1 && compareVersions(right, example.version) > 0) continue;
    const path = new URL(example.file, REPAIR);
    const text = readFileSync(path, 'utf8');
    const [start, end] = parseDocument(text).getIn(['entries', example.index, 'in'], true).range;
    console.log(`corrected to ${right}: ${keyOf(example)}`);
    Object.assign(example, { in: example.in.replace(/\S+$/, right), version: right });
    writeFileSync(path, text.slice(0, start) + example.in + text.slice(end));
  }
}

function record() {
  const refuted = examples.filter((each) => each.isMined && outcomeOf(each).startsWith('failed'));
  for (const example of refuted) console.log(`taken out: ${keyOf(example)}: ${outcomeOf(example)}`);
  for (const file of new Set(refuted.map((each) => each.file))) {
    const path = new URL(file, REPAIR);
    const document = parseDocument(readFileSync(path, 'utf8'));
    const list = document.get('entries');
    list.items = list.items.filter(
      (_item, index) => !refuted.some((each) => each.file === file && each.index === index),
    );
    if (list.items.length === 0) rmSync(path);
    else writeFileSync(path, document.toString({ lineWidth: 0 }));
  }
  for (const group of new Set(all.map((each) => each.group))) {
    const kept = all.filter((each) => each.group === group && !refuted.includes(each));
    const outcomes = kept.map((each) => [keyOf(each), outcomeOf(each)]);
    proofs[group] = kept.length > 0 ? Object.fromEntries(outcomes) : undefined;
    console.log(
      `${group}: ${outcomes.filter(([, outcome]) => outcome.startsWith('proved')).length} of ${kept.length} proved`,
    );
  }
  const sorted = Object.entries(proofs).sort(([a], [b]) => (a < b ? -1 : 1));
  writeFileSync(PROOFS, `${JSON.stringify(Object.fromEntries(sorted), null, 2)}\n`);
}
