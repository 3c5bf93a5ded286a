// A stored result is all that the step made, and only when the step is over.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { withWait } from '../../../dist/src/runtime/background-processes.js';
import { gate, isRunning, needsSandbox, Project, uniqueSleep, until } from '../../rig.js';

const pipeline = (targets) => ({ 'pipeline.yaml': JSON.stringify({ targets }) });
const LATE = {
  substituted: 'seq 300000 | tee >(sleep 0.3; sort -rn | wc -l > o) | wc -l > n',
  background: 'touch o; (sleep 0.3; echo 300000 > o) &',
  detached: "touch o; setsid nohup sh -c 'sleep 0.3; echo 300000 > o' > /dev/null 2>&1 &",
  regrouped: "touch o; timeout 9 sh -c 'sleep 0.3; echo 300000 > o' &",
  chained: 'touch o; (sleep 0.2; (sleep 0.2; echo 300000 > o) &) & sleep 2.1',
  tail: '(sleep 0.3; seq 300000) | tail -n 1 > o &',
};

for (const [where, fields, options] of [
  ['here', {}, {}],
  ['in the sandbox', { trusted: false }, needsSandbox()],
])
  test(`what a command leaves writing is waited for, ${where}`, options, async (t) => {
    const targets = Object.entries(LATE).map(([name, run]) => [name, { ...fields, out: ['o'], run }]);
    const project = new Project(t, pipeline(Object.fromEntries(targets)));
    await project.build(['-j', '6']);
    assert.deepEqual(
      project.tree(),
      Object.fromEntries(Object.keys(LATE).map((name) => [`${name}/o`, '300000\n'])),
    );
  });

test("a process that a rule's command leaves writing is waited for", async (t) => {
  const project = new Project(t, {
    'rules/late.js': `export default { out: ['o'], run: (step) => step.run({ argv: ['bash', '-c', ${JSON.stringify(LATE.background)}] }) };`,
    ...pipeline({ t: { rule: 'late' } }),
  });
  await project.build();
  assert.equal(project.read('outputs/t/o'), '300000\n');
});

test("a rule's long command that reads data is not waited for beyond its end", needsSandbox(), async (t) => {
  const project = new Project(t, {
    'rules/slow.js': `export default { out: ['o'], in: { data: {} }, async run(step) {
      step.write('o', String((await step.run({ argv: ['sleep', '2.1'] })).exitCode));
    } };`,
    '../data/rows': 'rows',
    ...pipeline({ t: { rule: 'slow', in: { data: { path: '../data', version: '1' } } } }),
  });
  await project.build();
  assert.equal(project.read('outputs/t/o'), '0');
});

test('a new thread of a process that is older than the command is not waited for', () => {
  // Apptainer's first process does this. Here the older process is the parent of the parent.
  const older = `import subprocess, sys, threading, time
command = subprocess.Popen(['sh', '-c', '"$@"; exit $?', 'sh', *sys.argv[1:]], stdout=subprocess.PIPE)
command.stdout.readline()
threading.Thread(target=time.sleep, args=[60], daemon=True).start()
sys.exit(command.wait())`;
  const argv = withWait(['sh', '-c', 'echo; sleep 0.3'], false);
  const { status, stderr } = spawnSync('setsid', ['-w', 'python3', '-c', older, ...argv], {
    encoding: 'utf8',
  });
  assert.deepEqual([status, stderr], [0, '']);
});

test('a forgotten tail or sleep is ended, and a writer that never ends fails the step', async (t) => {
  const seconds = uniqueSleep();
  const project = new Project(
    t,
    pipeline({
      forgotten: { out: ['o'], run: `echo x > o; tail -f o & sleep ${seconds} &` },
      endless: { out: ['o'], run: `while :; do echo ${seconds} >> o; sleep 0.1; done &` },
    }),
  );
  const { ran, reason } = await project.build(['-k', '-j', '2'], { code: 1 });
  assert.deepEqual([ran, project.files('outputs')], [['forgotten'], ['forgotten/o']]);
  assert.match(reason('endless'), /"bash" was still running 15 s after the command ended.*`wait`/s);
  await until(() => !isRunning(seconds));
});

test('a folder that is edited in place keeps the files that stayed the same', async (t) => {
  const only = (out, run) => ({ in: { d: 'docs', s: 'script' }, out: [out], run });
  const project = new Project(t, {
    'docs/a.md': 'teh',
    'docs/b.md': 'fine',
    script: '',
    ...pipeline({
      folder: only('docs', 'sed -i s/teh/the/ docs/a.md'),
      glob: only('docs/*.md', 'sed -i s/teh/the/ docs/a.md'),
      all: only('.', 'sed -i s/teh/the/ docs/*'),
    }),
  });
  await project.build();
  for (const name of ['folder', 'glob', 'all'])
    assert.deepEqual(project.tree(`outputs/${name}`), { 'docs/a.md': 'the', 'docs/b.md': 'fine' }, name);
});

test('an output whose name is not UTF-8 fails the step, and nothing is stored or shared', async (t) => {
  const run = "mkdir d; touch d/a d/$'caf\\xe9'";
  const project = new Project(t, pipeline({ t: { out: ['d'], run }, beside: { out: ['d/a'], run } }));
  for (let times = 0; times < 2; times++) {
    const { reason, failed } = await project.build(['-k', '--remote', '../remote'], { code: 1 });
    assert.deepEqual([failed, /name of the output d\/caf.* is not UTF-8/.test(reason('t'))], [['t'], true]);
  }
  assert.deepEqual(
    [project.files('cache/results').length, project.files('../remote/results').length],
    [1, 1],
  );
});

for (const [folder, code] of [
  ['cache/index', 0],
  ['cache', 1],
])
  test(`deleting ${folder}/ during a step ${code === 0 ? 'does no harm' : 'fails it'}`, async (t) => {
    const run = `here=$PWD; mkdir d; touch d/a; ${gate('g')}; mkdir -p $here/d; touch $here/d/b`;
    const project = new Project(t, pipeline({ t: { out: ['d'], run } }));
    const { ended } = project.start();
    await until(() => project.has('../g.started'));
    project.remove(folder);
    project.write({ '../g.open': '' });
    assert.equal((await ended).code, code);
    await project.build();
    assert.deepEqual(project.files('outputs/t'), ['d/a', 'd/b']);
  });

test('read-only outputs fail no step, for a user who is not root', async (t) => {
  const project = new Project(
    t,
    pipeline({
      folder: { out: ['d'], run: 'mkdir -p d/e; id -u > d/e/o; chmod -R a-w d' },
      file: { out: ['d/e/o'], checkpoint: 'd', run: 'mkdir -p d/e; id -u > d/e/o; chmod -R a-w .' },
    }),
  );
  await project.build();
  assert.notEqual(project.read('outputs/folder/d/e/o'), '0\n');
  assert.deepEqual((await project.build(['--force'])).ran, ['file', 'folder']);
  assert.deepEqual([project.files('cache/builds'), project.files('cache/work')], [[], []]);
});
