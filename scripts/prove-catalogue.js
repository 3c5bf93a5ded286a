// Proves the catalogue's entries, in the sandbox: `before` has to run on the last series of releases before the
// entry's version, and `after` on that version or a later one. It takes out a mined entry that fails, and
// records each outcome in catalogue-proofs.json. docs/catalogue.md says what the outcomes mean.
//
//   node scripts/prove-catalogue.js STORE MINUTES PACKAGE…
//
// The packages of one call share their environments, each of which has the releases of one day. Those
// with the most examples come first, and none is started after MINUTES.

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
const PYTHONS = ['2.7', '3.6', '3.7', '3.8', '3.9', '3.10', '3.11'];
/** A mined example passes None and leaves out the other arguments, so only these errors count against it. */
const REFUSED =
  /^(ImportError|ModuleNotFoundError|AttributeError: .*(type object|module) |TypeError: .*unexpected keyword)/;

const [cacheDir, minutes, ...names] = process.argv.slice(2);
if (names.length === 0 || !(minutes > 0))
  throw new Error('usage: node scripts/prove-catalogue.js STORE MINUTES PACKAGE…');
const examples = ['catalogue', 'mined']
  .flatMap(readExamples)
  .filter(({ library }) => names.includes(library));

await inStep({ cacheDir }, async (step) => {
  const own = examples.filter(({ library }) => library === 'python');
  for (const python of own.length > 0 ? PYTHONS : [])
    await runBatch(step, own, { python, lines: importedBy(own) });
  for (const { day, batch } of batchesFor(await periodsNeeded(step)))
    await runBatch(step, batch, { python: '3', day, lines: importedBy(batch) });
});
record();

function readExamples(folder) {
  return readdirSync(new URL(`${folder}/`, REPAIR)).flatMap((name) => {
    const file = `${folder}/${name}`;
    const { setup = '', entries } = parse(readFileSync(new URL(file, REPAIR), 'utf8'), {
      schema: 'failsafe',
      merge: true,
    });
    return entries.map((entry) => {
      const [library, version] = entry.in.split(' ');
      const after = entry.after.replace(/^NEEDS$/m, () => entry.needs);
      const isMined = folder === 'mined';
      return {
        ...entry,
        file,
        isMined,
        setup,
        after,
        library: canonicalName(library),
        version: seriesOf(version),
        runs: [],
      };
    });
  });
}

function importedBy(batch) {
  const code = batch.map(({ setup, before, after }) => [setup, before, after].join('\n')).join('\n');
  const modules = [...code.matchAll(/^(?:from|import) (\w+)/gm)].map(([, module]) => module);
  const packages = [
    ...batch.map(({ library }) => library),
    ...modules.flatMap((each) => knownPackages().packages.get(each) ?? []),
  ];
  return [...new Set(packages)].filter((name) => name !== 'python').sort();
}

/** For each series on which examples have to run, the days on which it was the newest. */
async function periodsNeeded(step) {
  const periods = [];
  for (const library of names.filter((name) => name !== 'python')) {
    const { series, installed, installedSince } = await ReleaseHistory.open(step, library);
    const all = [...series, { name: seriesOf(installed), began: installedSince }];
    const own = examples.filter((each) => each.library === library);
    for (const [index, { name, began }] of all.entries()) {
      const next = all[index + 1];
      const isLastBefore = ({ version }) =>
        next && compareVersions(name, version) < 0 && compareVersions(version, next.name) <= 0;
      // A mined entry's version was read from the sources, so its second run can be on the newest release.
      const wanted = own.filter(
        (each) => isLastBefore(each) || !next || (!each.isMined && each.version === name),
      );
      const until = next?.began ?? '9999';
      if (wanted.length > 0 && until > FIRST_DAY) periods.push({ from: began, until, examples: wanted });
    }
  }
  return periods;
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
    const python = request.day === TODAY ? PYTHONS.at(-1) : request.python;
    const { lock, pins, ...locked } = await resolveDated(
      { ...request, python, lenient: true, source: 'index' },
      step,
    );
    const environment = await step.install(LOCK_FILE, lockText({ ...parseLock(lock), uncompiled: true }));
    const folder = `run-${title.replace(' ', '-')}`;
    const pieces = batch.flatMap(({ setup, before, after }) => [
      [setup, before],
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

function outcomeOf({ runs, version, isMined, silent }) {
  const sorted = runs.toSorted((a, b) => compareVersions(a.release, b.release));
  const old = sorted.findLast(({ release }) => compareVersions(seriesOf(release), version) < 0);
  const later = sorted.filter(({ release }) => compareVersions(seriesOf(release), version) >= 0);
  const fresh = later.find(({ after }) => after === null);
  const still = silent ? undefined : later.findLast(({ before }) => before === null);
  if (!old || later.length === 0) return 'not run';
  if (old.before !== null) return `failed: before, on ${old.release}: ${old.before.slice(0, 120)}`;
  if (!fresh) return `failed: after, on ${later[0].release}: ${later[0].after.slice(0, 120)}`;
  if (isMined && still === later.at(-1)) return `failed: before still runs on ${still.release}`;
  return `proved on ${old.release} and ${fresh.release}${still ? `; before still runs on ${still.release}` : ''}`;
}

function record() {
  const proofs = existsSync(PROOFS) ? JSON.parse(readFileSync(PROOFS, 'utf8')) : {};
  const keyOf = (example) => `${example.in}: ${example.before.trim().split('\n').at(-1).trim()}`;
  const refuted = examples.filter((each) => each.isMined && outcomeOf(each).startsWith('failed'));
  for (const example of refuted) console.log(`taken out: ${keyOf(example)}: ${outcomeOf(example)}`);
  for (const file of new Set(refuted.map((each) => each.file))) {
    const path = new URL(file, REPAIR);
    const document = parseDocument(readFileSync(path, 'utf8'));
    const list = document.get('entries');
    list.items = list.items.filter((item) => !refuted.some(({ before }) => before === item.get('before')));
    if (list.items.length === 0) rmSync(path);
    else writeFileSync(path, document.toString({ lineWidth: 0 }));
  }
  for (const library of names)
    for (const kind of ['catalogue', 'mined']) {
      const kept = examples.filter(
        (each) => each.library === library && each.file.startsWith(kind) && !refuted.includes(each),
      );
      const outcomes = kept.map((each) => [keyOf(each), outcomeOf(each)]);
      proofs[`${kind}/${library}`] = kept.length > 0 ? Object.fromEntries(outcomes) : undefined;
      const proved = outcomes.filter(([, outcome]) => outcome.startsWith('proved')).length;
      if (kept.length > 0) console.log(`${kind}/${library}: ${proved} of ${kept.length} proved`);
    }
  writeFileSync(PROOFS, `${JSON.stringify(Object.fromEntries(Object.entries(proofs).sort()), null, 2)}\n`);
}
