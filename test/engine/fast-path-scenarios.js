// Random pipelines through random edits and requests. A build with the fast path, one without it, and a
// build from nothing must agree. fast-path-property.test.js runs a few, and bench/fast-path.js many.

import assert from 'node:assert/strict';
import { rmSync, statSync, utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { byStatus, Project } from '../rig.js';

const small = (max) => fc.integer({ min: 0, max });
/** The first value is as likely as all the others together. */
const mostly = (usual, ...others) => fc.oneof(fc.constant(usual), fc.constantFrom(...others));

const target = fc.record({
  each: fc.constantFrom('none', 'item', 'item', 'row'),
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
    const names = ['item', 'config', 't0', 't1', 't2', 't3'];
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

function targetOf(targets, n, salt) {
  const { each, readsConfig, usesVariables, lossy, recipe, condition, links } = targets[n];
  const dimensions = dimensionsOf(targets, n);
  const linked = (wanted, path) =>
    Object.fromEntries(
      linksOf(links, n).flatMap(([to, how]) => (how === wanted ? [[`t${to}`, path(to)]] : [])),
    );
  const inputs = {
    ...(each === 'item' && { item: '@{each.item}' }),
    ...(readsConfig && { config: 'config' }),
    ...linked('in', (to) => `:t${to}/o`),
    ...linked('optional', (to) => `:t${to}/o?`),
    ...linked('copy', (to) => `paper/t${to}/*?`),
  };
  const gather = linked('gather', (to) => `:t${to}/o`);
  const paths = Object.keys({ ...inputs, ...gather }).map((name) => `@{in.${name}}`);
  const values = [dimensions.includes('row') ? '@{each.row.size}' : '', usesVariables ? '@{vars.rate}' : ''];
  const [text, keep] = [`t${n}s${salt}v${values.join('')}`, lossy ? '1' : '1-'];
  const isCopied = targets.some((other, at) =>
    linksOf(other.links, at).some(([to, how]) => to === n && how === 'copy'),
  );
  const copy = dimensions.map((name) => (name === 'item' ? '@{each.item.item}' : '@{each.row}')).join('');
  const command = `set -- ${text}\${PROPERTY_VALUE:-} ${keep} ${paths.join(' ')}; ${SCRIPT}`;
  return {
    each: { none: undefined, item: { item: 'src/*' }, row: { row: { rows: 'table.csv', id: 'id' } } }[each],
    if: { variable: '@{vars.enabled}', file: 'flag.json', result: n > 0 ? `:t${n - 1}/go` : undefined }[
      condition
    ],
    in: inputs,
    gather,
    env: usesVariables ? ['PROPERTY_VALUE'] : [],
    copy_to: isCopied ? { o: `paper/t${n}/x${copy}` } : undefined,
    ...(recipe === 'command' && { run: command, out: ['o', 'go'] }),
    ...(recipe === 'yaml' && { rule: `t${n}`, with: { text }, env: [] }),
    ...(recipe === 'module' && { rule: 'module', with: { text, keep }, env: [] }),
    yamlRule:
      recipe === 'yaml'
        ? (mark) => `set -- ${mark}@{with.text} ${keep} ${paths.join(' ')}; ${SCRIPT}`
        : undefined,
  };
}

/** Every file of the user's. */
function filesOf({ targets, salts, mark, sources, config, sizes, flag }) {
  const declared = targets.map((_, n) => [`t${n}`, targetOf(targets, n, salts[n] ?? 0)]);
  const rules = declared.flatMap(([name, { yamlRule }]) =>
    yamlRule ? [[`rules/${name}.yaml`, JSON.stringify({ out: ['o', 'go'], run: yamlRule(mark) })]] : [],
  );
  return {
    'pipeline.yaml': JSON.stringify({
      vars: { rate: 1, enabled: true },
      targets: Object.fromEntries(declared),
    }),
    ...Object.fromEntries(rules),
    'rules/module.js': MODULE,
    'rules/mark.js': `export const mark = '${mark}';`,
    config,
    'flag.json': String(flag),
    'table.csv': `id,size\np,${sizes[0]}\nq,${sizes[1]}\n`,
    ...Object.fromEntries(Object.entries(sources).map(([name, text]) => [`src/${name}`, text])),
  };
}

function applyEdit({ kind, which, value }, state, projects) {
  const before = filesOf(state);
  const names = Object.keys(state.sources).sort();
  const name = names[which % names.length];
  if (kind === 'source' || kind === 'hiddenEdit') state.sources[name] = String(value);
  if (kind === 'add') state.sources['abc'[which % 3]] = String(value);
  if (kind === 'remove' && names.length > 1) delete state.sources[name];
  if (kind === 'config') state.config = String(value);
  if (kind === 'table') state.sizes[which % 2] = value;
  if (kind === 'flag') state.flag = !state.flag;
  if (kind === 'command') state.salts[which % state.targets.length] = value;
  if (kind === 'rule') state.mark = `m${value}`;
  if (kind === 'variable') process.env.PROPERTY_VALUE = String(value);
  const after = filesOf(state);
  const outputs = projects[0].files('outputs').filter((path) => /(^|\/)o$/.test(path));
  const output = outputs.length > 0 && `outputs/${outputs[which % outputs.length]}`;
  for (const project of projects) {
    const { mtimeMs } = statSync(project.path(`src/${name}`));
    for (const path of Object.keys(before)) if (!(path in after)) project.remove(path);
    for (const [path, text] of Object.entries(after))
      if (text !== before[path] || kind === 'touch') project.write({ [path]: text });
    // The same size, and the old time.
    if (kind === 'hiddenEdit') utimesSync(project.path(`src/${name}`), mtimeMs / 1000, mtimeMs / 1000);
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
  const items = dimension === 'row' ? ['p', 'q'] : Object.keys(sources).sort();
  const slice = dimension ? `:${dimension}=${items[which % items.length]}` : '';
  return { targets: scope === 'all' ? [] : [`t${n}${slice}`], set, dryRun, jobs: 2 };
}

/** Of several steps with one key, any may be the one that runs, so only the number of runs is compared. */
async function outcomeOf(build, project, options) {
  let decided = 0;
  const onEvent = ({ type }) => (decided += Number(type === 'finished'));
  const report = await build({ ...options, directory: project.dir, onEvent });
  const { ran, restored, omitted, failed, blocked, reason } = byStatus(report);
  assert.deepEqual([...failed, ...blocked].map(reason), []);
  const said = { ok: report.ok, counts: report.counts, changed: [...ran, ...restored].sort(), omitted };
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
  const state = {
    targets,
    salts: [],
    mark: 'm',
    sources: { a: '0', b: '1' },
    config: '0',
    sizes: [0, 1],
    flag: true,
  };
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
      if (options.dryRun) continue;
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
