// Random graphs through random edits, against a model that knows what a correct build does.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { build } from '../../dist/src/index.js';
import { byStatus, Project } from '../rig.js';

const small = (max) => fc.integer({ min: 0, max });
const targets = fc.array(
  fc.record({
    fansOut: fc.boolean(),
    readsConfig: fc.boolean(),
    lossy: fc.boolean(),
    salt: small(1),
    links: fc.array(fc.tuple(small(5), fc.boolean()), { maxLength: 2 }),
  }),
  { minLength: 2, maxLength: 6 },
);
const edit = fc.oneof(
  fc.record({ kind: fc.constant('source'), which: small(3), value: small(3) }),
  fc.record({
    kind: fc.constantFrom('remove', 'config', 'salt', 'deleteOutput', 'nothing'),
    which: small(30),
    value: small(2),
  }),
);
const scenario = fc.record({
  targets,
  rounds: fc.array(fc.tuple(fc.array(edit, { maxLength: 2 }), small(3)), { minLength: 3, maxLength: 7 }),
});

/** Earlier targets that target `n` reads, each gathered or not. */
const linksOf = (target, n) =>
  n === 0 ? [] : [...new Map(target.links.map(([to, gathers]) => [to % n, gathers]))];

function pipelineOf(graph) {
  const entries = graph.map((target, n) => {
    const inputs = {
      ...(target.fansOut && { src: '${{ each.item }}' }),
      ...(target.readsConfig && { config: 'config' }),
    };
    const gather = {};
    for (const [to, gathers] of linksOf(target, n)) (gathers ? gather : inputs)[`t${to}`] = `:t${to}/o`;
    const words = [...Object.keys(inputs), ...Object.keys(gather)]
      .map((name) => `\${{ in.${name} }}`)
      .join(' ');
    // A lossy step keeps one character, so that changes often stop there.
    const run = `x=$(cat /dev/null ${words}); printf %s "t${n}s${target.salt}(${target.lossy ? '${x::1}' : '$x'})" > o`;
    return [
      `t${n}`,
      { ...(target.fansOut && { each: { item: 'src/*' } }), in: inputs, gather, out: ['o'], run },
    ];
  });
  return JSON.stringify({ targets: Object.fromEntries(entries) });
}

/** Each step's output, and its identity: all that it may read. */
function evaluate(graph, sources, config) {
  const steps = new Map();
  const items = [];
  for (const [n, target] of graph.entries()) {
    const links = linksOf(target, n);
    const fanned = target.fansOut || links.some(([to, gathers]) => !gathers && items[to][0] !== '');
    items[n] = fanned ? Object.keys(sources).sort() : [''];
    const outputOf = (to, item) => steps.get(items[to][0] === '' ? `t${to}` : `t${to}:${item}`).output;
    for (const item of items[n]) {
      const read = [
        ...(target.fansOut ? [[`src/${item}`, sources[item]]] : []),
        ...(target.readsConfig ? [['config', config]] : []),
        ...links.filter(([, gathers]) => !gathers).map(([to]) => [`t${to}`, outputOf(to, item)]),
        ...links
          .filter(([, gathers]) => gathers)
          .flatMap(([to]) => items[to].map((each) => [`t${to}/${each}`, outputOf(to, each)])),
      ];
      const text = read.map(([, content]) => content).join('');
      const output = `t${n}s${target.salt}(${target.lossy ? text.slice(0, 1) : text})`;
      steps.set(item === '' ? `t${n}` : `t${n}:${item}`, {
        output,
        identity: JSON.stringify([n, target.salt, read]),
      });
    }
  }
  return steps;
}

async function check({ targets: written, rounds }, builder) {
  const graph = structuredClone(written);
  const sources = { a: '0', b: '1' };
  let config = '0';
  const everBuilt = new Set();
  let placed = new Map();
  const project = new Project();
  const save = (into) =>
    into.write({
      'pipeline.yaml': pipelineOf(graph),
      config,
      ...Object.fromEntries(Object.entries(sources).map(([name, text]) => [`src/${name}`, text])),
    });
  const pathOf = (id) => `${id.replace(':', '/')}/o`;
  try {
    save(project);
    for (const [edits, jobs] of [[[], 1], ...rounds]) {
      for (const { kind, which, value } of edits) {
        const name = 'abcd'[which % 4];
        const id = [...placed.keys()][which % placed.size];
        if (kind === 'source') {
          sources[name] = String(value);
          project.write({ [`src/${name}`]: sources[name] });
        } else if (kind === 'remove' && name in sources && Object.keys(sources).length > 1) {
          delete sources[name];
          project.remove(`src/${name}`);
        } else if (kind === 'config') {
          config = String(value);
          project.write({ config });
        } else if (kind === 'salt') {
          graph[which % graph.length].salt = value;
          project.write({ 'pipeline.yaml': pipelineOf(graph) });
        } else if (kind === 'deleteOutput' && id) {
          placed.delete(id);
          project.remove(`outputs/${pathOf(id)}`);
        }
      }
      // Files that have settled are vouched for, which is when the short cuts are taken.
      if (jobs > 0) await sleep(25);
      const model = evaluate(graph, sources, config);
      const { ran, restored } = byStatus(await builder({ directory: project.dir, jobs: jobs + 1 }));
      const stale = [...model.keys()].filter((id) => placed.get(id) !== model.get(id).identity);
      const unseen = new Set(
        stale.map((id) => model.get(id).identity).filter((identity) => !everBuilt.has(identity)),
      );
      assert.deepEqual(
        ran.map((id) => model.get(id).identity).sort(),
        [...unseen].sort(),
        'each new key runs once, and no other',
      );
      assert.deepEqual([...ran, ...restored].sort(), stale.sort());
      assert.deepEqual(
        project.tree(),
        Object.fromEntries([...model].map(([id, { output }]) => [pathOf(id), output])),
      );

      const clean = save(new Project());
      await build({ directory: clean.dir });
      const fromNothing = clean.tree();
      clean.dispose();
      assert.deepEqual(project.tree(), fromNothing);
      placed = new Map([...model].map(([id, { identity }]) => [id, identity]));
      for (const identity of placed.values()) everBuilt.add(identity);
    }
  } finally {
    project.dispose();
  }
}

const options = {
  seed: Number(process.env.SEED ?? 1),
  numRuns: Number(process.env.RUNS ?? (process.env.CMBUILD_TEST_HEAVY ? 60 : 12)),
};
const holdsFor = (builder) => fc.asyncProperty(scenario, (value) => check(value, builder));

test('every incremental build equals a clean one, and runs exactly the expected steps', async () => {
  await fc.assert(holdsFor(build), options);
});

test('the check catches a builder that does too much, and one that does too little', async () => {
  const eager = (request) => build({ ...request, force: true });
  const seen = new Set();
  const lazy = (request) => build({ ...request, dryRun: seen.size === seen.add(request.directory).size });
  for (const builder of [eager, lazy])
    assert.ok((await fc.check(holdsFor(builder), { ...options, endOnFailure: true })).failed);
});
