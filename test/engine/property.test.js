// Random graphs through random edits and commands, against a model that knows what a correct build does.

import assert from 'node:assert/strict';
import { renameSync, rmSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { build } from '../../dist/src/library.js';
import { lock } from '../../dist/src/operations/lock.js';
import { verify } from '../../dist/src/operations/verify.js';
import { byStatus, Project } from '../rig.js';
import { evaluate, pipelineOf, treesOf } from './property-model.js';

const FEATURES = ['copies', 'data', 'links', 'overlap', 'lock', 'midway'];

/** With only some of the features, a failure shows which of them is at fault. */
function scenarios(features) {
  const small = (max) => fc.integer({ min: 0, max });
  const maybe = (feature) => (features.includes(feature) ? fc.boolean() : fc.constant(false));
  const some = (feature, ...values) => (features.includes(feature) ? values : []);
  const target = fc.record({
    fansOut: fc.boolean(),
    readsConfig: fc.boolean(),
    lossy: fc.boolean(),
    salt: small(1),
    copies: maybe('copies'),
    readsData: maybe('data'),
    editsDocs: maybe('overlap'),
    links: fc.array(fc.tuple(small(5), small(features.includes('copies') ? 2 : 1)), { maxLength: 2 }),
  });
  const kinds = [
    'source',
    'source',
    'remove',
    'config',
    'salt',
    'deleteOutput',
    ...some('data', 'data'),
    ...some('links', 'link', 'breakLink'),
  ];
  const round = fc.record({
    edits: fc.array(fc.record({ kind: fc.constantFrom(...kinds), which: small(30), value: small(3) }), {
      maxLength: 2,
    }),
    jobs: small(3),
    command: fc.constantFrom(
      'build',
      'build',
      ...some('lock', 'lock', 'verify'),
      ...some('midway', 'midway'),
    ),
  });
  return fc.record({
    targets: fc.array(target, { minLength: 2, maxLength: 6 }),
    rounds: fc.array(round, { minLength: 3, maxLength: 7 }),
  });
}

class Trial {
  state = { sources: { a: '0', b: '1' }, config: '0', data: { a: 'A', b: 'B', c: 'C', d: 'D' } };
  /** By step, the identity of the result that is in outputs/. */
  placed = new Map();
  /** By identity, the mark of the one run that there may be. */
  runs = new Map();
  /** Identities that may or may not have run, in a build that met an edit. */
  unsure = new Set();

  constructor(graph, builder) {
    this.graph = structuredClone(graph);
    this.builder = builder;
    this.project = this.saved();
    this.options = { directory: this.project.dir };
  }

  saved() {
    const { sources, config, data } = this.state;
    const named = (values, path) =>
      Object.fromEntries(Object.entries(values).map(([name, text]) => [path(name), text]));
    return new Project(undefined, {
      'pipeline.yaml': pipelineOf(this.graph),
      config,
      'docs/edited': 'e',
      'docs/kept': 'k',
      ...named(sources, (name) => `src/${name}`),
      ...named(data, (name) => `../data/${name}/x`),
    });
  }

  async edit({ kind, which, value }) {
    const { project, graph, state, placed } = this;
    const name = 'abcd'[which % 4];
    const id = [...placed.keys()][which % placed.size];
    if (kind === 'source') {
      state.sources[name] = String(value);
      project.write({ [`src/${name}`]: state.sources[name] });
    } else if (kind === 'remove' && name in state.sources && Object.keys(state.sources).length > 1) {
      delete state.sources[name];
      project.remove(`src/${name}`);
    } else if (kind === 'config') {
      state.config = String(value);
      project.write({ config: state.config });
    } else if (kind === 'data') {
      state.data[name] = String(value);
      project.write({ [`../data/${name}/x`]: state.data[name] });
    } else if (kind === 'salt') {
      graph[which % graph.length].salt = value;
      project.write({ 'pipeline.yaml': pipelineOf(graph) });
    } else if (kind === 'deleteOutput' && id) {
      placed.delete(id);
      project.remove(`outputs/${id.replace(':', '/')}/o`);
    } else if (/link/i.test(kind) && name in state.sources) await this.link(name, kind === 'breakLink');
  }

  /** From now on the source is a link, and is edited through it. */
  async link(name, breaks) {
    const { project } = this;
    const far = project.write({ [`../far-${name}`]: this.state.sources[name] }).path(`../far-${name}`);
    rmSync(project.path(`src/${name}`));
    symlinkSync(far, project.path(`src/${name}`));
    if (!breaks || !this.graph.some(({ fansOut }) => fansOut)) return;
    renameSync(far, `${far}.away`);
    await assert.rejects(this.builder(this.options), new RegExp(`src/${name} is a link`));
    renameSync(`${far}.away`, far);
  }

  async verify() {
    const { project } = this;
    const all = () => ['outputs', 'paper', 'cache/results'].map((folder) => project.tree(folder));
    const before = all();
    if (project.has('cmbuild.lock'))
      await verify(
        this.options,
        this.graph.map((_, n) => `t${n}`),
      );
    assert.deepEqual(all(), before, 'verify changes nothing');
  }

  /** The first step to run edits a source. The build may be of either version, but not of both. */
  async editMidway(jobs) {
    const { project, state } = this;
    const models = [state.config, `${state.config}m`].map((config) =>
      evaluate(this.graph, { ...state, config }),
    );
    project.write({ '../next': `${state.config}m` });
    process.env.MIDWAY = `mv ${project.base}/next ${project.dir}/config 2>/dev/null || true`;
    const { ok } = await this.builder({ ...this.options, jobs }).finally(() => delete process.env.MIDWAY);
    state.config = project.read('config');
    const matching = models.filter((model) => isDeepStrictEqual(treesIn(project), treesOf(model)));
    assert.ok(ok && matching.length > 0, 'one build sees one version');
    for (const model of models) for (const { identity } of model.values()) this.unsure.add(identity);
    this.placed = new Map(
      matching.length === 1 ? [...matching[0]].map(([id, { identity }]) => [id, identity]) : [],
    );
    this.isPlacedKnown = matching.length === 1;
  }

  async build(builder, jobs) {
    const { project, placed, runs, unsure, isPlacedKnown = true } = this;
    const model = evaluate(this.graph, this.state);
    const { ran, restored } = byStatus(await builder({ ...this.options, jobs }));
    const identities = (ids) =>
      ids.map((id) => model.get(id).identity).filter((each) => runs.has(each) || !unsure.has(each));
    const stale = [...model.keys()].filter((id) => placed.get(id) !== model.get(id).identity);
    const unseen = new Set(identities(stale).filter((identity) => !runs.has(identity)));
    assert.deepEqual(identities(ran).sort(), [...unseen].sort(), 'each new key runs once, and no other');
    if (isPlacedKnown) assert.deepEqual([...ran, ...restored].sort(), stale.sort());
    assert.deepEqual(treesIn(project), treesOf(model));
    for (const [id, { identity }] of model) {
      const run = project.read(`outputs/${id.replace(':', '/')}/run`);
      assert.equal(run, runs.get(identity) ?? run, 'a key keeps its result');
      runs.set(identity, run);
    }
    this.placed = new Map([...model].map(([id, { identity }]) => [id, identity]));
    this.isPlacedKnown = true;

    const clean = this.saved();
    const fromNothing = await build({ directory: clean.dir })
      .then(() => treesIn(clean))
      .finally(() => clean.dispose());
    assert.deepEqual(treesIn(project), fromNothing);
  }
}

function treesIn(project) {
  const outputs = Object.entries(project.tree()).filter(([path]) => !path.endsWith('/run'));
  return { outputs: Object.fromEntries(outputs), paper: project.tree('paper') };
}

async function check({ targets, rounds }, builder) {
  const trial = new Trial(targets, builder);
  try {
    for (const { edits, jobs, command } of [{ edits: [], jobs: 1 }, ...rounds]) {
      for (const edit of edits) await trial.edit(edit);
      // Files that have settled are vouched for, which is when the short cuts are taken.
      if (jobs > 0) await sleep(25);
      if (command === 'verify') await trial.verify();
      if (command === 'midway') await trial.editMidway(jobs + 1);
      await trial.build(command === 'lock' ? lock : builder, jobs + 1);
    }
  } finally {
    trial.project.dispose();
  }
}

const options = {
  seed: Number(process.env.SEED ?? 1),
  numRuns: Number(process.env.RUNS ?? (process.env.CMBUILD_TEST_HEAVY ? 100 : 10)),
};
const holdsFor = (builder, features = process.env.FEATURES?.split(',') ?? FEATURES) =>
  fc.asyncProperty(scenarios(features), (value) => check(value, builder));

test('every incremental build equals a clean one, and runs exactly the expected steps', async () => {
  await fc.assert(holdsFor(build), { ...options, endOnFailure: !!process.env.FEATURES });
});

test('the check catches a builder that does too much, and one that does too little', async () => {
  const eager = (request) => build({ ...request, force: true });
  const seen = new Set();
  const lazy = (request) => build({ ...request, dryRun: seen.size === seen.add(request.directory).size });
  for (const builder of [eager, lazy])
    assert.ok((await fc.check(holdsFor(builder, []), { ...options, endOnFailure: true })).failed);
});
