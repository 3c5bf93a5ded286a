// A rule's commands on a real cluster of one node, with cmbuild stopped while they run.

import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { needsSandbox, Project, until } from '../../rig.js';
import { needsSlurm, startSlurm } from './cluster.js';

/** The body has `sh`, which runs a script in which `$HERE` is the folder above the project. */
const withRule = (body, fields = '') => ({
  'a.txt': 'A',
  'rules/mine.js': `export default { out: ['o'], async run(step) {
  const sh = (script, more) => step.run({ argv: ['sh', '-c', script], ...more });
  ${body}
} };`,
  'pipeline.yaml': `targets: { t: { rule: mine, runtime: slurm, in: { a: a.txt }, env: { HERE: $BASE }, ${fields} } }`,
});
const WAIT = 'echo started >> $HERE/started; until [ -e $HERE/open ]; do sleep 0.1; done';

describe("a rule's commands on Slurm", needsSlurm(), () => {
  let slurm;
  before(async () => {
    slurm = await startSlurm();
  });
  after(() => slurm?.stop());
  const starts = (project) =>
    project.has('../started') ? project.read('../started').split('\n').length - 1 : 0;
  const stopWhen = async (project, condition, signal = 'SIGKILL', env = {}) => {
    const { child, ended } = project.start([], { env: { ...slurm.env, ...env } });
    await until(condition);
    child.kill(signal);
    return ended;
  };
  /** Lets the commands end only once the next build has had the chance to start them again. */
  const resume = async (project, sign = /picking up/, env = {}) => {
    const build = project.start([], { env: { ...slurm.env, ...env } });
    await until(() => sign.test(build.stderr), String(sign));
    project.write({ '../open': '' });
    const { code, stderr } = await build.ended;
    assert.equal(code, 0, stderr);
  };

  test('they are picked up, none runs twice, and the body sees the folder as it did before', async (t) => {
    const body = `step.write('state', 'body');
  await step.file('a').copy('copy');
  step.log('logged once');
  const first = await sh('echo first >> $HERE/ran; echo 1 >> state; echo 1 >> copy; echo 1 >> a.txt; echo out; echo err >&2; exit 3');
  const host = await sh('echo host >> $HERE/ran; echo here', { onHost: true });
  const seen = [step.fs.read('state').toString(), step.fs.stat('late') ?? null];
  step.fs.move('state', 'moved');
  const second = await sh('echo 2 >> moved; touch late; echo early >&2; ${WAIT}; echo \${#TOKEN}; ! grep -rq "$TOKEN" ..');
  const third = await sh('cat moved copy a.txt; ls');
  step.write('o', JSON.stringify({ first, host: host.stdout, seen, second, third: third.stdout }));`;
    const project = new Project(t, withRule(body, 'secrets: TOKEN'));
    const env = { TOKEN: 'hush-hush' };
    await stopWhen(project, () => starts(project) === 1, 'SIGKILL', env);
    await project.run(['cache', 'gc']);
    await resume(project, undefined, env);
    assert.deepEqual(project.json('outputs/t/o'), {
      first: { exitCode: 3, stdout: 'out\n', stderr: 'err\n' },
      host: 'here\n',
      seen: ['body1\n', null],
      second: { exitCode: 0, stdout: '9\n', stderr: 'early\n' },
      third: 'body1\n2\nA1\nA1\na.txt\ncopy\nlate\nmoved\n',
    });
    assert.deepEqual([project.read('../ran'), starts(project)], ['first\nhost\n', 1]);
    assert.equal((await project.run(['log', 't'])).stdout.match(/logged once/g).length, 1);
    assert.deepEqual(
      project.files('cache/work').filter((name) => !name.includes('-undeclared/')),
      [],
    );
  });

  test('several at once are picked up, also if they ended while no build ran', async (t) => {
    const body = `const all = await Promise.all([1, 2, 3].map((n) => sh('${WAIT}; echo ' + n, { cwd: 'in-' + n })));
  step.write('o', all.map(({ stdout }) => stdout).join(''));`;
    const project = new Project(t, withRule(body));
    await stopWhen(project, () => starts(project) === 3);
    project.write({ '../open': '' });
    await until(() => slurm.queued() === 0);
    await resume(project);
    assert.deepEqual([project.read('outputs/t/o'), starts(project)], ['1\n2\n3\n', 3]);
  });

  test('a queued command in the sandbox is picked up', needsSandbox(), async (t) => {
    const project = new Project(t, {
      'pipeline.yaml': `targets:
  t: { runtime: slurm, trusted: false, slurm: { hold: true }, out: [o], run: "touch /tmp/x; echo $SLURM_JOB_ID > o" }`,
    });
    await stopWhen(project, () => slurm.queued() === 1);
    const id = slurm.run('squeue', '-h', '-o', '%i');
    const build = project.start([], { env: slurm.env });
    await until(() => /picking up/.test(build.stderr));
    slurm.run('scontrol', 'release', id.trim());
    const { code, stderr } = await build.ended;
    assert.deepEqual([code, project.read('outputs/t/o')], [0, id], stderr);
  });

  for (const [what, start, sign] of [
    ['does something else the second time', "step.write('random', String(Math.random()));", /did not repeat/],
    ['has held a session', "await (await step.session({ argv: ['cat'] })).close();", undefined],
  ]) {
    test(`a body that ${what} starts again, once its job has been cancelled`, async (t) => {
      const body = `${start} await sh('echo x >> o; ${WAIT}; echo ended >> $HERE/ended');`;
      const project = new Project(t, withRule(body));
      await stopWhen(project, () => starts(project) === 1);
      const build = project.start([], { env: slurm.env });
      await until(() => starts(project) === 2);
      project.write({ '../open': '' });
      const { code, stderr } = await build.ended;
      assert.deepEqual(
        [code, project.read('outputs/t/o'), project.read('../ended')],
        [0, 'x\n', 'ended\n'],
        stderr,
      );
      if (sign) assert.match(stderr, sign);
      else assert.doesNotMatch(stderr, /picking up/);
    });
  }

  test(
    "what a command leaves running is waited for, and the job's own processes are not",
    needsSandbox(),
    async (t) => {
      const body = `const { exitCode } = await sh('sleep 2; (sleep 1; echo late > o) &');
  if (exitCode !== 0) throw new Error('exit status ' + exitCode);`;
      const project = new Project(t, withRule(body, 'network: false, timeout: 10m'));
      await project.build([], { env: slurm.env });
      assert.equal(project.read('outputs/t/o'), 'late\n');
    },
  );

  test('Ctrl-C cancels them, and the next build starts in an empty folder', async (t) => {
    const project = new Project(t, withRule(`await sh('echo x >> o; ${WAIT}');`));
    assert.equal((await stopWhen(project, () => starts(project) === 1, 'SIGINT')).code, 130);
    await until(() => slurm.queued() === 0);
    project.write({ '../open': '' });
    await project.build([], { env: slurm.env });
    assert.deepEqual([project.read('outputs/t/o'), starts(project)], ['x\n', 2]);
  });

  test('each way of ending stays distinct, and a body that ends leaves no job', async (t) => {
    const body = `sh('${WAIT}').catch(() => undefined);
  const all = await Promise.all([
    sh('sleep 60', { timeout: 1 }),
    sh('python3 -c "import time; x = bytes([1]) * 400_000_000; time.sleep(60)"'),
    sh('head -c 300M /dev/zero; sleep 60'),
    step.run({ argv: ['sh', '-c', 'grep -rl "$0" ../commands; echo $0 | wc -c', step.secret('TOKEN')] }),
  ]);
  step.write('o', JSON.stringify(all.map(({ stopped, stdout }) => stopped ?? stdout)));`;
    const project = new Project(t, withRule(body, 'resources: { memory: 100M }'));
    await project.build([], { env: { ...slurm.env, TOKEN: 'hush-hush' } });
    assert.deepEqual(project.json('outputs/t/o'), ['timeout', 'memory', 'output', '10\n']);
    assert.doesNotMatch(slurm.run('squeue', '-h', '-o', '%T'), /RUNNING|PENDING/);
  });
});
