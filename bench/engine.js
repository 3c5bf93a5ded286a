// cmbuild beside other build tools, on one generated graph. docs/benchmarks.md gives the method.
//
//   npm run bench -- [--items 1430,14300] [--tools cmbuild,ninja,make] [--runs 5]

import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { measure, printTable, scratch, show, summarise } from './measure.js';
import { generate, isInstalled, STAGES, TOOLS } from './tools.js';

const { values } = parseArgs({
  options: {
    items: { type: 'string', default: '1430,14300' },
    tools: { type: 'string', default: 'cmbuild,ninja,make' },
    runs: { type: 'string', default: '5' },
  },
});
const runs = Number(values.runs);
const names = values.tools.split(',').filter((name) => {
  if (!Object.hasOwn(TOOLS, name)) throw new Error(`the tools are ${Object.keys(TOOLS).join(', ')}`);
  if (!isInstalled(name)) console.error(`${name} is not installed, and is left out`);
  return isInstalled(name);
});
/** A case that reruns every step is done three times up to this size, and once above it. */
const REPEATED_STEPS = 20_000;

let edits = 0;
function edit({ folder, items }) {
  const item = items[items.length >> 1];
  writeFileSync(join(folder, `src/${item}.txt`), `${item} edit ${edits++}\n`);
  return item;
}

/** Builds, and throws unless one of the expected numbers of steps ran. */
function build({ name, folder }, goal, ...expected) {
  const run = measure(TOOLS[name].argv(goal), folder);
  const ran = TOOLS[name].ran(run.text);
  if (!expected.includes(ran)) throw new Error(`${name} ran ${ran} steps, not ${expected.join(' or ')}`);
  return run;
}

const CASES = [
  {
    title: 'From nothing',
    rerunsAll: true,
    run(copy) {
      for (const path of TOOLS[copy.name].state)
        rmSync(join(copy.folder, path), { recursive: true, force: true });
      spawnSync('sync');
      return build(copy, 'all', copy.steps);
    },
  },
  { title: 'Nothing changed', run: (copy) => build(copy, 'all', 0) },
  {
    title: 'One source changed: the chains',
    run(copy) {
      edit(copy);
      return build(copy, 'chains', STAGES.length);
    },
  },
  {
    title: 'One source changed: the gather',
    run(copy) {
      edit(copy);
      build(copy, 'chains', STAGES.length);
      const run = build(copy, 'all', 1);
      const all = readFileSync(
        join(copy.folder, copy.name === 'cmbuild' ? 'outputs/all' : '', 'all.txt'),
        'utf8',
      );
      if (!all.includes(`edit ${edits - 1}\n`) || all.split('\n').length !== copy.items.length + 1)
        throw new Error(`${copy.name} gathered the wrong text`);
      return run;
    },
  },
  { title: 'One item, changed', run: (copy) => build(copy, edit(copy), STAGES.length) },
  {
    title: 'Every source touched but equal',
    smallOnly: true,
    rerunsAll: true,
    run(copy) {
      measure(TOOLS[copy.name].argv('all'), copy.folder);
      const now = new Date();
      for (const item of copy.items) utimesSync(join(copy.folder, `src/${item}.txt`), now, now);
      return build(copy, 'all', 0, ...(copy.name === 'cmbuild' ? [] : [copy.steps]));
    },
  },
];

/** These change the graph, which only cmbuild notices without a new build file. */
const CMBUILD_ONLY_CASES = {
  'Pipeline edited, so all is planned again'(copy) {
    measure(TOOLS.cmbuild.argv('all'), copy.folder);
    appendFileSync(join(copy.folder, 'pipeline.yaml'), '# edited\n');
    return build(copy, 'all', 0);
  },
  'One source added, with the gather'(copy) {
    writeFileSync(join(copy.folder, 'src/new.txt'), 'new\n');
    return build(copy, 'all', STAGES.length + 1);
  },
  'One source removed, with the gather'(copy) {
    rmSync(join(copy.folder, 'src/item0.txt'));
    return build(copy, 'all', 1);
  },
};

const ratio = (ours, theirs) => `${Number((ours.seconds / theirs.seconds).toPrecision(2))} ×`;
const compared = names.includes('cmbuild') && names.includes('ninja');
const rows = [['Case', 'Steps', ...names, ...(compared ? ['cmbuild / Ninja'] : [])]];

for (const size of values.items.split(',').map(Number)) {
  const steps = size * STAGES.length + 1;
  const copies = names.map((name) => {
    const folder = join(scratch, `${name}-${size}`);
    return { name, folder, steps, items: generate(folder, name, size) };
  });
  for (const { title, rerunsAll, smallOnly, run } of CASES) {
    if (smallOnly && steps > REPEATED_STEPS) continue;
    console.error(`${title}, ${steps} steps`);
    const times = rerunsAll ? Math.min(runs, steps > REPEATED_STEPS ? 1 : 3) : runs;
    // The tools alternate, so that load on the machine affects them all alike.
    const rounds = Array.from({ length: times }, () => copies.map(run));
    const figures = names.map((_name, index) => summarise(rounds.map((round) => round[index])));
    const of = (name) => figures[names.indexOf(name)];
    rows.push([
      title,
      String(steps),
      ...figures.map(show),
      ...(compared ? [ratio(of('cmbuild'), of('ninja'))] : []),
    ]);
  }
  const own = copies.find(({ name }) => name === 'cmbuild');
  for (const [title, run] of own ? Object.entries(CMBUILD_ONLY_CASES) : []) {
    const figure = show(run(own));
    rows.push([
      title,
      String(steps),
      ...names.map((name) => (name === 'cmbuild' ? figure : '')),
      ...(compared ? [''] : []),
    ]);
  }
}
printTable(rows);

if (names.includes('cmbuild')) {
  const copy = { name: 'cmbuild', folder: join(scratch, 'small') };
  generate(copy.folder, 'cmbuild', 2);
  build(copy, 'all', 15);
  const rounds = Array.from({ length: 6 * runs }, () => [
    build(copy, 'all', 0),
    measure([process.execPath, '-e', '0']),
  ]);
  const [ours, node] = [0, 1].map((index) => summarise(rounds.map((round) => round[index])));
  console.log(
    `\nNothing changed, 15 steps: ${show(ours)}. node -e 0: ${show(node)}. Ratio: ${ratio(ours, node)}`,
  );
}
