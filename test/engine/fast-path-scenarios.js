// Random pipelines through random edits and requests. A build with the fast path, one without it, and a
// build from nothing must agree. fast-path-property.test.js runs a few, and bench/fast-path.js many.

import assert from 'node:assert/strict';
import { appendFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { watch } from '../../dist/src/operations/watch/watch.js';
import { byStatus, Project } from '../rig.js';

const small = (max) => fc.integer({ min: 0, max });
/** The first value is as likely as all the others together. */
const mostly = (usual, ...others) => fc.oneof(fc.constant(usual), fc.constantFrom(...others));

const target = fc.record({
  each: fc.constantFrom('none', 'item', 'item', 'row', 'size'),
  more: mostly('none', 'folder', 'glob', 'ownGlob', 'optional', 'name'),
  mayFail: mostly(false, false, true),
  readsConfig: fc.boolean(),
  usesVariables: fc.boolean(),
  lossy: fc.boolean(),
  recipe: mostly('command', 'yaml', 'module'),
  condition: mostly('none', 'variable', 'file', 'result'),
  links: fc.array(fc.tuple(small(4), mostly('in', 'optional', 'gather', 'copy')), { maxLength: 2 }),
});

/** Edits of content alone are the likeliest, since the shortcuts for steps need those. */
const edit = fc.record({
  kind: fc.oneof(
    fc.constantFrom('source', 'source', 'hiddenEdit', 'config', 'touch', 'deleteOutput', 'editOutput'),
    fc.constantFrom('add', 'remove', 'table', 'flag', 'command', 'rule', 'variable', 'cache', 'index'),
    fc.constantFrom('add', 'remove', 'rename', 'extra', 'extra', 'row', 'rate', 'list', 'timeout', 'break'),
  ),
  which: small(30),
  value: small(3),
});

const request = fc.record({
  scope: mostly('all', 'target', 'slice'),
  which: small(30),
  set: mostly([], ['vars.rate=2'], ['vars.enabled=false']),
  dryRun: fc.constantFrom(false, false, false, false, true),
});

export const scenarios = fc.record({
  targets: fc.array(target, { minLength: 2, maxLength: 5 }),
  remote: fc.boolean(),
  // A round without a request repeats the last one.
  rounds: fc.array(
    fc.record({ edits: fc.array(edit, { maxLength: 2 }), request: fc.option(request, { freq: 2 }) }),
    { minLength: 4, maxLength: 8 },
  ),
});

const SCRIPT =
  'printf %s "$1($(cat /dev/null "${@:3}" | cut -c "$2"))" > o; cksum < o | grep -c "^.[0-6]" > go || true';

const MODULE = `import { mark } from './mark.js';
export default {
  settings: { text: { type: 'string' }, keep: { type: 'string' } },
  out: ['o', 'go'],
  async run(step) {
    const names = ['item', 'config', 'more', 't0', 't1', 't2', 't3'];
    const texts = await Promise.all(names.flatMap((name) => step.files(name)).map((file) => file.text()));
    const read = texts.join('').slice(0, step.settings.keep === '1' ? 1 : undefined);
    step.write('o', mark + step.settings.text + '(' + read + ')');
    step.write('go', String(read.length % 3 > 0));
  },
};`;

function dimensionsOf(targets, n) {
  const { each, condition, links } = targets[n];
  const parents = linksOf(links, n).flatMap(([to, how]) => (how === 'in' || how === 'optional' ? to : []));
  if (condition === 'result' && n > 0) parents.push(n - 1);
  return [
    ...new Set([each === 'none' ? [] : each, ...parents.map((to) => dimensionsOf(targets, to))].flat()),
  ];
}

const linksOf = (links, n) => (n === 0 ? [] : [...new Map(links.map(([to, how]) => [to % n, how]))]);

function targetOf({ targets, salts, list, timeouts }, n) {
  const { each, more, mayFail, readsConfig, usesVariables, lossy, recipe, condition, links } = targets[n];
  const dimensions = dimensionsOf(targets, n);
  const linked = (wanted, path) =>
    Object.fromEntries(
      linksOf(links, n).flatMap(([to, how]) => (how === wanted ? [[`t${to}`, path(to)]] : [])),
    );
  const inputs = {
    ...(each === 'item' && { item: '@{each.item}' }),
    ...(readsConfig && { config: 'config' }),
    ...(more === 'folder' && { more: 'extra' }),
    ...(more === 'glob' && { more: 'extra/*.txt?' }),
    ...(more === 'optional' && { more: 'extra/a_1.txt?' }),
    ...(more === 'ownGlob' && dimensions.includes('item') && { more: 'extra/@{each.item.item}_*?' }),
    ...linked('in', (to) => `:t${to}/o`),
    ...linked('optional', (to) => `:t${to}/o?`),
    ...linked('copy', (to) => `paper/t${to}/*?`),
  };
  const gather = linked('gather', (to) => `:t${to}/o`);
  const paths = Object.keys({ ...inputs, ...gather }).map((name) => `@{in.${name}}`);
  const values = [
    dimensions.includes('row') ? '@{each.row.size}' : '',
    dimensions.includes('size') ? '@{each.size.n}' : '',
    dimensions.includes('item') && more === 'name' ? '@{each.item.name}' : '',
    usesVariables ? '@{vars.rate}' : '',
  ];
  const [text, keep] = [
    `t${n}s${salts[n] ?? 0}v${lossy && more === 'none' ? '' : values.join('')}`,
    lossy ? '1' : '1-',
  ];
  // A dimension that is declared has to be used.
  const label = each === 'row' || each === 'size' ? `@{each.${each}}` : '';
  const check = mayFail && readsConfig ? '! grep -q broken config || exit 1; ' : '';
  const isCopied = targets.some((other, at) =>
    linksOf(other.links, at).some(([to, how]) => to === n && how === 'copy'),
  );
  const copy = dimensions.map((name) => (name === 'item' ? '@{each.item.item}' : `@{each.${name}}`)).join('');
  const command = `${check}set -- ${label}${text}\${PROPERTY_VALUE:-} ${keep} ${paths.join(' ')}; ${SCRIPT}`;
  return {
    each: {
      none: undefined,
      item: { item: 'src/*' },
      row: { row: { rows: 'table.csv', id: 'id' } },
      size: { size: list.map((size, at) => ({ id: 'pqr'[at], n: size })) },
    }[each],
    timeout: timeouts[n],
    if: { variable: '@{vars.enabled}', file: 'flag.json', result: n > 0 ? `:t${n - 1}/go` : undefined }[
      condition
    ],
    in: inputs,
    gather,
    env: usesVariables ? ['PROPERTY_VALUE'] : [],
    copy_to: isCopied ? { o: `paper/t${n}/x${copy}` } : undefined,
    ...(recipe === 'command' && { run: command, out: ['o', 'go'] }),
    ...(recipe === 'yaml' && { rule: `t${n}`, with: { text: label + text }, env: [] }),
    ...(recipe === 'module' && { rule: 'module', with: { text: label + text, keep }, env: [] }),
    yamlRule:
      recipe === 'yaml'
        ? (mark) => `set -- ${mark}@{with.text} ${keep} ${paths.join(' ')}; ${SCRIPT}`
        : undefined,
  };
}

/** Every file of the user's. */
function filesOf(state) {
  const { targets, mark, sources, extensions, extras, config, sizes, flag, rate } = state;
  const declared = targets.map((_, n) => [`t${n}`, targetOf(state, n)]);
  const rules = declared.flatMap(([name, { yamlRule }]) =>
    yamlRule ? [[`rules/${name}.yaml`, JSON.stringify({ out: ['o', 'go'], run: yamlRule(mark) })]] : [],
  );
  return {
    'pipeline.yaml': JSON.stringify({
      vars: { rate, enabled: true },
      targets: Object.fromEntries(declared),
    }),
    ...Object.fromEntries(rules),
    'rules/module.js': MODULE,
    'rules/mark.js': `export const mark = '${mark}';`,
    config,
    'flag.json': String(flag),
    'table.csv': `id,size\n${sizes.map((size, at) => `${'pqr'[at]},${size}\n`).join('')}`,
    'extra/keep': '',
    ...Object.fromEntries(Object.entries(extras).map(([name, text]) => [`extra/${name}`, text])),
    ...Object.fromEntries(
      Object.entries(sources).map(([name, text]) => [`src/${name}${extensions[name] ?? ''}`, text]),
    ),
  };
}

function applyEdit({ kind, which, value }, state, projects) {
  const before = filesOf(state);
  const names = Object.keys(state.sources).sort();
  const name = names[which % names.length];
  const source = `src/${name}${state.extensions[name] ?? ''}`;
  if (kind === 'source' || kind === 'hiddenEdit') state.sources[name] = String(value);
  if (kind === 'add') state.sources['abc'[which % 3]] = String(value);
  if (kind === 'remove' && names.length > 1) delete state.sources[name];
  if (kind === 'config') state.config = String(value);
  if (kind === 'table') state.sizes[which % 2] = value;
  if (kind === 'row')
    state.sizes = state.sizes.length > 2 ? state.sizes.slice(0, 2) : [...state.sizes, value];
  if (kind === 'rename') state.extensions[name] = `.e${value}`;
  if (kind === 'extra') {
    const extra = ['a_1.txt', 'b_1.txt', 'a_2.csv', 'deep/c.txt'][which % 4];
    if (extra in state.extras && value < 2 && !extra.includes('/')) delete state.extras[extra];
    else state.extras[extra] = String(value);
  }
  if (kind === 'rate') state.rate = value;
  if (kind === 'list') state.list = [0, value, 2].slice(0, 2 + (which % 2));
  if (kind === 'timeout') state.timeouts[which % state.targets.length] = `${value + 1}h`;
  if (kind === 'break') state.config = state.config === 'broken' ? '0' : 'broken';
  if (kind === 'flag') state.flag = !state.flag;
  if (kind === 'command') state.salts[which % state.targets.length] = value;
  if (kind === 'rule') state.mark = `m${value}`;
  if (kind === 'variable') process.env.PROPERTY_VALUE = String(value);
  const after = filesOf(state);
  const outputs = projects[0].files('outputs').filter((path) => /(^|\/)o$/.test(path));
  const output = outputs.length > 0 && `outputs/${outputs[which % outputs.length]}`;
  for (const project of projects) {
    const { mtimeMs } = statSync(project.path(source));
    for (const path of Object.keys(before)) if (!(path in after)) project.remove(path);
    for (const [path, text] of Object.entries(after))
      if (text !== before[path] || kind === 'touch') project.write({ [path]: text });
    // The same size, and the old time.
    if (kind === 'hiddenEdit') utimesSync(project.path(source), mtimeMs / 1000, mtimeMs / 1000);
    if (kind === 'deleteOutput' && output) project.remove(output);
    if (kind === 'editOutput' && output) project.write({ [output]: 'edited' });
    // Without the index, the files that cmbuild put in the project would count as the user's.
    const folders = { cache: ['cache', 'outputs', 'paper'], index: ['cache/index', 'outputs', 'paper'] };
    for (const folder of folders[kind] ?? []) rmSync(project.path(folder), { recursive: true, force: true });
  }
}

function optionsOf({ scope, which, set, dryRun }, { targets, sources }) {
  const n = which % targets.length;
  const [dimension] = scope === 'slice' ? dimensionsOf(targets, n) : [];
  const items = dimension === 'item' ? Object.keys(sources).sort() : ['p', 'q'];
  const slice = dimension ? `:${dimension}=${items[which % items.length]}` : '';
  return { targets: scope === 'all' ? [] : [`t${n}${slice}`], set, dryRun, jobs: 2, keepGoing: true };
}

/** Of several steps with one key, any may be the one that runs, so only the number of runs is compared. */
async function outcomeOf(build, project, options) {
  let decided = 0;
  const onEvent = ({ type }) => (decided += Number(type === 'finished'));
  const report = await build({ ...options, directory: project.dir, onEvent });
  const { ran, restored, omitted, failed, blocked, reason } = byStatus(report);
  assert.deepEqual(
    failed.map(reason).filter((why) => why !== 'exit status 1'),
    [],
  );
  const said = {
    ok: report.ok,
    counts: report.counts,
    changed: [...ran, ...restored].sort(),
    omitted,
    failed,
    blocked,
  };
  return { decided, said, outputs: project.tree(), paper: project.tree('paper') };
}

/** Earlier requests may have left more, and a result that was not asked for may stay in the remote cache. */
function assertAsClean(incremental, clean, [goal = '']) {
  const [name, slice] = goal.split(':');
  const isAsked = (path) => goal === '' || path.startsWith(`${name}/`);
  const held = Object.fromEntries(
    Object.entries(incremental.outputs).filter(([path]) => !path.includes('.edited')),
  );
  // An edited output that is no longer a result is the user's, and stays.
  const isLeftOver = (path) => slice !== undefined || held[path] === 'edited' || !isAsked(path);
  for (const path of new Set([...Object.keys(held), ...Object.keys(clean.outputs)])) {
    const mayDiffer = path in clean.outputs ? !isAsked(path) && !(path in held) : isLeftOver(path);
    if (!mayDiffer) assert.equal(held[path], clean.outputs[path], `outputs/${path} is as in a clean build`);
  }
  assert.deepEqual(incremental.said.omitted, clean.said.omitted);
  if (goal === '') assert.deepEqual(incremental.paper, clean.paper);
}

/** Adds to `totals` the number of builds, and of those that the fast path answered whole. */
export async function checkScenario({ targets, remote, rounds }, build, totals = { builds: 0, replayed: 0 }) {
  const state = firstState(targets);
  const [on, off] = [0, 1].map(() => new Project(undefined, filesOf(state)));
  let last = { scope: 'all', which: 0, set: [], dryRun: false };
  try {
    for (const round of [{ edits: [] }, ...rounds]) {
      for (const each of round.edits) applyEdit(each, state, [on, off]);
      last = round.request ?? { ...last, dryRun: false };
      // A file's signature is trusted only once it is older than a tick of the disk's clock.
      await sleep(25);
      const options = optionsOf(last, state);
      const [fast, slow] = await Promise.all(
        [on, off].map((project) =>
          outcomeOf(build, project, {
            ...options,
            fastPath: project === on,
            remote: remote ? '../remote' : 'none',
          }),
        ),
      );
      assert.deepEqual({ ...fast, decided: 0 }, { ...slow, decided: 0 });
      assert.ok(slow.decided > 0, 'without the fast path, each step is decided');
      totals.builds++;
      totals.replayed += Number(fast.decided === 0);
      // After a failure, outputs/ keeps the earlier results.
      if (options.dryRun || !fast.said.ok) continue;
      const fresh = new Project(undefined, filesOf(state));
      const clean = await outcomeOf(build, fresh, { ...options, fastPath: false }).finally(() =>
        fresh.dispose(),
      );
      assertAsClean(fast, clean, options.targets);
    }
  } finally {
    delete process.env.PROPERTY_VALUE;
    for (const project of [on, off]) project.dispose();
  }
}

function firstState(targets) {
  return {
    targets,
    salts: [],
    mark: 'm',
    sources: { a: '0', b: '1' },
    extensions: {},
    extras: { 'a_1.txt': 'x' },
    rate: 1,
    list: [0, 1],
    timeouts: [],
    config: '0',
    sizes: [0, 1],
    flag: true,
  };
}

/** The same edits under `watch`, which keeps the snapshot in memory. It must come to the files of a build without one. */
export async function checkUnderWatch({ targets, rounds }, build) {
  const state = firstState(targets);
  const [on, off] = [0, 1].map(() => new Project(undefined, filesOf(state)));
  const options = { jobs: 2, keepGoing: true, remote: 'none' };
  const stopper = new AbortController();
  let isWaiting = false;
  const watching = watch(
    { ...options, directory: on.dir, signal: stopper.signal },
    { begin: () => (isWaiting = false), end() {}, waiting: () => (isWaiting = true) },
  );
  const filesIn = (project) => [project.tree(), project.tree('paper')];
  try {
    for (const { edits } of [{ edits: [] }, ...rounds]) {
      for (const each of edits.filter(({ kind }) => !/^(variable|cache|index)$/.test(kind))) {
        applyEdit(each, state, [on, off]);
        // A change to outputs/ starts no build by itself.
        if (each.kind.endsWith('Output')) appendFileSync(on.path('pipeline.yaml'), '\n');
      }
      await build({ ...options, directory: off.dir, fastPath: false });
      const agree = () => isWaiting && isDeepStrictEqual(filesIn(on), filesIn(off));
      for (const deadline = Date.now() + 30_000; !agree() && Date.now() < deadline; ) await sleep(10);
      assert.deepEqual(filesIn(on), filesIn(off));
    }
  } finally {
    stopper.abort();
    await watching;
    for (const project of [on, off]) project.dispose();
  }
}
