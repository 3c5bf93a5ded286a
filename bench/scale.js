// Sizes at which other build tools have been reported to stall. Each row checks what ran.
//
//   node bench/scale.js [WORD]    only the rows whose group has WORD in its name

import assert from 'node:assert/strict';
import { readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { measure, printRow, scratch, show } from './measure.js';
import { CLI, writeFiles } from './tools.js';

const folder = join(scratch, 'project');
printRow(['Case', 'Time, peak memory', 'Per step'], true);

function build(title, expected, ...args) {
  const run = measure([process.execPath, CLI, '-j2', '--json', ...args], folder);
  const { counts } = JSON.parse(run.text.slice(0, run.text.indexOf('\n')));
  assert.deepEqual({ ...counts, ...expected }, counts, title);
  const steps = Object.values(counts).reduce((sum, each) => sum + each);
  printRow([title, show(run), steps < 100 ? '' : `${Math.round((1e6 * run.seconds) / steps)} µs`]);
}

const GROUPS = {
  expansion() {
    for (const size of [1000, 10000]) {
      rmSync(folder, { recursive: true, force: true });
      writeFiles(folder, {
        'pipeline.yaml': `targets:
  split: { out: [parts], run: "mkdir parts; seq ${size} | split -l1 -a5 - parts/" }
  part:
    each: { part: { files: ":split/parts/*" } }
    in: { part: "\${{ each.part }}" }
    out: [copy]
    run: cp \${{ in.part }} copy
`,
      });
      build(`One step emits ${size} items, and each is built`, { ran: size + 1 });
    }
  },

  globs() {
    for (const size of [500, 2000, 8000]) {
      rmSync(folder, { recursive: true, force: true });
      const samples = Array.from({ length: size }, (_item, index) => `s${index}`);
      writeFiles(folder, {
        ...Object.fromEntries(
          samples.flatMap((name) => [1, 2].map((read) => [`d/${name}_${read}.txt`, name + read])),
        ),
        'pipeline.yaml': `targets:
  t:
    each: { s: [${samples}] }
    in: { x: "d/\${{ each.s }}_*.txt" }
    out: [o]
    run: cat \${{ in.x }} > o
`,
      });
      build(`A glob for each of ${size} items: a dry run`, { ran: size }, '-n');
    }
  },

  shared() {
    writeFiles(folder, {
      large: Buffer.alloc(200e6, 'x'),
      'pipeline.yaml': `targets:
  t:
    each: { n: [${[...Array(20).keys()].map((n) => n + 1)}] }
    in: { large: large }
    out: [o]
    run: head -c \${{ each.n }} large > o
`,
    });
    build('20 steps that read one file of 200 MB', { ran: 20 });
  },

  gather() {
    writeFiles(folder, {
      'pipeline.yaml': `targets:
  shard:
    each: { n: [${[...Array(100).keys()]}] }
    out: [parts]
    run: mkdir parts; seq -f "\${{ each.n }}-%g" 1000 | split -l1 -a3 - parts/
  all:
    gather: { parts: ":shard/parts" }
    out: [count]
    run: grep -o '"path":"[^"]*' \${{ index.parts }} | cut -c9- | xargs -I@ find @ -type f | wc -l > count
`,
    });
    measure([process.execPath, CLI, '-j2', 'shard'], folder);
    build('Gather 100,000 files through the index', { ran: 1 });
    assert.equal(Number(readFileSync(join(folder, 'outputs/all/count'), 'utf8')), 100_000);
  },

  stream() {
    const pipeline =
      'targets: { big: { out: [big], run: "yes cmbuild | head -c 5000000000 > big || true" } }\n';
    writeFiles(folder, { 'pipeline.yaml': pipeline });
    build('A 5 GB output: made, hashed and stored', { ran: 1 });
    writeFiles(folder, { 'pipeline.yaml': `${pipeline}# edited\n` });
    build('A 5 GB output: planned again, and unchanged', { fresh: 1 });
    rmSync(join(folder, 'outputs'), { recursive: true });
    build('A 5 GB output: checked and restored', { restored: 1 });
    assert.equal(statSync(join(folder, 'outputs/big/big')).size, 5e9);
  },
};

for (const [name, run] of Object.entries(GROUPS)) {
  if (!name.includes(process.argv[2] ?? '')) continue;
  run();
  rmSync(folder, { recursive: true });
}
