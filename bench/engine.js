// cmbuild beside other build tools, on one generated graph. docs/benchmarks.md gives the method.
//
//   npm run bench -- [--items 1430,13011] [--tools cmbuild,ninja] [--runs 5]

import { spawn, spawnSync } from 'node:child_process';
import { on, once } from 'node:events';
import { appendFileSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { measure, printRow, ratioOf, scratch, show, summarise } from './measure.js';
import { CLI, generate, isInstalled, STAGES, TOOLS } from './tools.js';

const { values } = parseArgs({
  options: {
    items: { type: 'string', default: '1430,13011' },
    tools: { type: 'string', default: 'cmbuild,ninja' },
    runs: { type: 'string', default: '5' },
  },
});
const runs = Number(values.runs);
const names = values.tools.split(',').filter((name) => {
  if (!Object.hasOwn(TOOLS, name)) throw new Error(`the tools are ${Object.keys(TOOLS).join(', ')}`);
  if (!isInstalled(name)) console.error(`${name} is not installed, and is left out`);
  return isInstalled(name);
});
/** A case that reruns every step is done only once above this size. */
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

const [NO_CHANGE, ONE_CHANGE] = ['Nothing changed', 'One source changed, with the gather'];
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
  { title: NO_CHANGE, run: (copy) => build(copy, 'all', 0) },
  {
    title: ONE_CHANGE,
    run(copy) {
      edit(copy);
      const run = build(copy, 'all', STAGES.length + 1);
      const all = readFileSync(
        join(copy.folder, copy.name === 'cmbuild' ? 'outputs/all' : '', 'all.txt'),
        'utf8',
      );
      if (!all.includes(`edit ${edits - 1}\n`) || all.split('\n').length !== copy.items.length + 1)
        throw new Error(`${copy.name} gathered the wrong text`);
      return run;
    },
  },
  {
    title: 'One source changed, and only its chain asked for',
    run: (copy) => build(copy, edit(copy), STAGES.length),
  },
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
const GRAPH_CHANGES = {
  'One source added, with the gather'(copy, round) {
    writeFileSync(join(copy.folder, `src/new${round}.txt`), `new ${round}\n`);
    return build(copy, 'all', STAGES.length + 1);
  },
  'One source removed, with the gather'(copy, round) {
    rmSync(join(copy.folder, `src/item${round}.txt`));
    return build(copy, 'all', 1);
  },
  "The gather's command edited"(copy) {
    const path = join(copy.folder, 'pipeline.yaml');
    writeFileSync(path, readFileSync(path, 'utf8').trimEnd());
    appendFileSync(path, '; true\n');
    return build(copy, 'all', 1);
  },
};

/** From saving a source until its first step's output is in place, which is later than that step's start. */
async function underWatch(copy) {
  const child = spawn(process.execPath, [CLI, 'watch', 'all', '-j2'], { cwd: copy.folder });
  const lines = on(createInterface(child.stderr), 'line');
  const rounds = [];
  const untilIdle = async () => {
    while (!/^Watching/.test((await lines.next()).value[0]));
    await sleep(1500);
  };
  await untilIdle();
  for (let round = 0; round < runs; round++) {
    const item = edit(copy);
    await untilIdle();
    const [saved, placed] = [`src/${item}.txt`, `outputs/s1/${item}/s1.txt`].map(
      (path) => statSync(join(copy.folder, path)).ctimeMs,
    );
    if (placed < saved) throw new Error('watch did not build the edit');
    rounds.push({ seconds: (placed - saved) / 1000 });
  }
  child.kill('SIGINT');
  await once(child, 'close');
  return { seconds: summarise(rounds).seconds };
}

const compared = names.includes('cmbuild') && names.includes('ninja');
printRow(['Case', 'Steps', ...names, ...(compared ? ['Ratio'] : [])], true);

for (const size of values.items.split(',').map(Number)) {
  const steps = size * STAGES.length + 1;
  const copies = names.map((name) => {
    const folder = join(scratch, `${name}-${size}`);
    return { name, folder, steps, items: generate(folder, name, size) };
  });
  const figures = new Map();
  const print = (title, row, ratio) => {
    figures.set(title, row);
    printRow([
      title,
      String(steps),
      ...names.map((name) => (row[name] ? show(row[name]) : '')),
      ...(compared ? [ratio(row)] : []),
    ]);
  };
  for (const { title, rerunsAll, smallOnly, run } of CASES) {
    if (smallOnly && steps > REPEATED_STEPS) continue;
    // The tools alternate, so that load on the machine affects them all alike.
    const rounds = Array.from({ length: rerunsAll && steps > REPEATED_STEPS ? 1 : runs }, () =>
      copies.map(run),
    );
    const row = Object.fromEntries(
      names.map((name, at) => [name, summarise(rounds.map((round) => round[at]))]),
    );
    print(title, row, ({ cmbuild, ninja }) => `${ratioOf(cmbuild, ninja)} Ninja`);
  }
  const own = copies.find(({ name }) => name === 'cmbuild');
  if (own) {
    measure(TOOLS.cmbuild.argv('all'), own.folder);
    for (const [title, run] of Object.entries(GRAPH_CHANGES)) {
      const cmbuild = summarise(Array.from({ length: runs }, (_item, round) => run(own, round)));
      print(title, { cmbuild }, () => `${ratioOf(cmbuild, figures.get(ONE_CHANGE).cmbuild)} one change`);
    }
    const cmbuild = await underWatch(own);
    print(
      "Under watch, from a save to the first step's output",
      { cmbuild },
      () => `${ratioOf(cmbuild, figures.get(NO_CHANGE).ninja)} Ninja's no-op`,
    );
  }
  for (const { folder } of copies) rmSync(folder, { recursive: true });
}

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
    `\nNothing changed, 15 steps: ${show(ours)}. node -e 0: ${show(node)}. Ratio: ${ratioOf(ours, node)}`,
  );
}
