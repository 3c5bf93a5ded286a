// The Slurm runtime, against a real cluster of one node.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { gate, needsSandbox, Project, until } from '../../rig.js';
import { notebook, SHARED_STORE } from '../../support/notebooks.js';
import { assertNoLogin, servePrivateIndex } from '../../support/private-index.js';
import { needsSlurm, startSlurm } from './cluster.js';

/** More than one array can hold. */
const STEPS = process.env.CMBUILD_TEST_HEAVY ? 200 : 70;

const lines = (path) => (existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : []);

describe('the Slurm runtime', needsSlurm(), () => {
  let slurm;
  before(async () => {
    slurm = await startSlurm();
  });
  after(() => slurm?.stop());
  const started = (project, name, times = 1) =>
    until(() => lines(`${project.base}/${name}.started`).length >= times, name);

  test('untrusted code on a node reads a private index, and sees no login', needsSandbox(), async (t) => {
    const index = await servePrivateIndex(t);
    const project = new Project(t, {
      'pipeline.yaml': `targets:
  t: { runtime: slurm, trusted: false, network: true, pass_env: [INDEX], out: [o], run: "curl -s $INDEX/plain/ > o; cat /proc/*/environ >> o" }`,
    });
    await project.build([], { env: { ...slurm.env, INDEX: index.at('simple') } });
    assert.match(project.read('outputs/t/o'), /plain-1.0.*INDEX=/s);
    assert.doesNotMatch(project.read('outputs/t/o'), /CMBUILD_GATEWAY/);
    assertNoLogin(project, ['cache', 'outputs']);
  });

  test(`${STEPS} steps go through it, cmbuild is killed half way, and no step runs twice`, async (t) => {
    const project = new Project(t, {
      'pipeline.yaml': `targets:
  work:
    runtime: slurm
    each: { n: [${Array.from({ length: STEPS }, (_item, index) => index)}] }
    out: [o]
    run: echo @{each.n} $SLURM_ARRAY_JOB_ID >> $BASE/runs; if [ $(wc -l < $BASE/runs) -gt ${STEPS / 2} ]; then ${gate('rest')}; fi; echo @{each.n} > o
  all: { gather: { each: ":work/o" }, out: [o], run: "cat @{in.each} | sort -nu | wc -l > o" }`,
    });
    const { child, ended } = project.start([], { env: slurm.env });
    await started(project, 'rest');
    child.kill('SIGKILL');
    await ended;
    assert.ok(slurm.queued() > STEPS / 4);
    writeFileSync(`${project.base}/rest.open`, '');
    const { stderr } = await project.build([], { env: slurm.env });
    assert.match(stderr, /picking up/);
    const runs = lines(`${project.base}/runs`).map((line) => line.split(' '));
    assert.deepEqual(
      [runs.length, new Set(runs.map(([n]) => n)).size, project.read('outputs/all/o')],
      [STEPS, STEPS, `${STEPS}\n`],
    );
    assert.ok(new Set(runs.map(([, array]) => array)).size < STEPS / 5, 'they went as arrays');
    assert.deepEqual(
      project.files('cache/work').filter((name) => name.endsWith('job.sh')),
      [],
    );
  });

  test('resources are mapped, secrets are written nowhere, and each way of ending stays distinct', async (t) => {
    const project = new Project(t, {
      'pipeline.yaml': `runtime: slurm
slurm: { comment: "it's $(here)" }
targets:
  mapped:
    resources: { cpus: 3, memory: 200M }
    timeout: 10m
    secrets: TOKEN
    env: { MODE: "a 'b'" }
    out: [o]
    run: |
      echo $SLURM_CPUS_PER_TASK $SLURM_MEM_PER_NODE $MODE \${#TOKEN} \${STRAY-unset} $(squeue -h -j $SLURM_JOB_ID -o '%l %k') > o
      ! grep -r "$TOKEN" .. && echo "$TOKEN"
  exits: { run: "echo the cause; exit 3" }
  slow: { timeout: 1s, run: sleep 60 }
  greedy: { resources: { memory: 50M }, run: "python3 -c 'import time; x = b\\"x\\" * 300_000_000; time.sleep(60)'" }
  impossible: { resources: { gpus: 1 }, run: "true && true" }`,
    });
    const { reason, stderr } = await project.build(['-k'], {
      env: { ...slurm.env, TOKEN: 'hush-hush', STRAY: '1' },
      code: 1,
    });
    assert.equal(project.read('outputs/mapped/o'), "3 200 a 'b' 9 unset 11:00 it's $(here)\n");
    assert.match((await project.run(['log', 'mapped'])).stdout, /^\*\*\*$/m);
    assert.deepEqual(['exits', 'slow', 'greedy'].map(reason), [
      'exit status 3',
      'timed out after 1s',
      'stopped at its memory limit of 50 MiB',
    ]);
    assert.match(stderr, /\| the cause/);
    assert.match(reason('impossible'), /Slurm did not take its job.*gres/i);
  });

  test("the user's way of asking for memory replaces cmbuild's", async (t) => {
    const project = new Project(t, {
      'pipeline.yaml': `targets:
  t: { runtime: slurm, resources: { memory: 200M }, slurm: { mem_per_cpu: 300M }, out: [o], run: "echo $SLURM_MEM_PER_CPU > o" }`,
    });
    await project.build([], { env: slurm.env });
    assert.equal(project.read('outputs/t/o'), '300\n');
  });

  test("the sandbox does not get the user's login to Slurm", needsSandbox(), async (t) => {
    const project = new Project(t, {
      'pipeline.yaml': `targets: { t: { runtime: slurm, trusted: false, out: [o], run: "env > o" } }`,
      // This cluster takes no tokens, so the variable is given to the job alone.
      'bin/sbatch': '#!/bin/sh\nPATH=${PATH#*:}; exec sbatch "$@" --export=ALL,SLURM_JWT=made-up\n',
    });
    chmodSync(project.path('bin/sbatch'), 0o755);
    await project.build([], { env: { ...slurm.env, PATH: `${project.path('bin')}:${process.env.PATH}` } });
    assert.match(project.read('outputs/t/o'), /^SLURM_JOB_ID=/m);
    assert.doesNotMatch(project.read('outputs/t/o'), /^SLURM_JWT=/m);
  });

  // Limits need an accounting database, so a script gives Slurm's refusal for as long as the file `refusal` exists.
  for (const [program, target] of [
    ['sbatch', 'out: [o], run: "touch o"'],
    ['srun', 'rule: talk'],
  ]) {
    test(`${program} waits for a full queue, and not for a refusal that cannot change`, async (t) => {
      const project = new Project(t, {
        'pipeline.yaml': `targets: { t: { runtime: slurm, ${target} } }`,
        'rules/talk.js': `export default { out: ['o'], async run(step) {
  step.write('o', await (await step.session({ argv: ['echo', 'hello'] })).receive());
} };`,
      });
      project.write({
        [`bin/${program}`]: `#!/bin/sh
cd ${project.base}; words=$(cat refusal 2>/dev/null) || { PATH=\${PATH#*:}; exec ${program} "$@"; }
echo >> tries; echo "$words" | sed 's/^/${program}: error: /' >&2; exit 1\n`,
      });
      chmodSync(project.path(`bin/${program}`), 0o755);
      const env = { ...slurm.env, PATH: `${project.path('bin')}:${process.env.PATH}` };
      const tries = () => lines(`${project.base}/tries`).length;
      const refuse = (limit) =>
        project.write({
          '../tries': '',
          '../refusal': `${limit}Batch job submission failed: Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)\n`,
        });

      await until(() => slurm.queued() === 0);
      refuse('');
      assert.match((await project.build([], { env, code: 1 })).reason('t'), /Slurm did not.*QOS policy/);

      const other = slurm.run('sbatch', '--parsable', '--hold', '--output=/dev/null', '--wrap=true').trim();
      t.after(() => slurm.run('scancel', other));
      refuse('QOSMaxWallDurationPerJobLimit\n');
      assert.match((await project.build([], { env, code: 1 })).reason('t'), /QOSMaxWallDuration/);
      assert.equal(tries(), 1);

      refuse('QOSMaxSubmitJobPerUserLimit\n');
      const build = project.start([], { env });
      await until(() => tries() > 3, 'more tries than an empty queue gets');
      project.remove('../refusal');
      const { code, stderr } = await build.ended;
      assert.equal(code, 0, stderr);
      assert.match(stderr, /takes no more of your jobs for now/);
    });
  }

  test('Ctrl-C cancels the jobs', async (t) => {
    const project = new Project(t, {
      'pipeline.yaml': `targets: { t: { runtime: slurm, repeat: 20, run: "${gate('t')}" } }`,
    });
    const { child, ended } = project.start([], { env: slurm.env });
    await started(project, 't');
    child.kill('SIGINT');
    assert.equal((await ended).code, 130);
    await until(() => slurm.queued() === 0);
  });

  test('a job that is pre-empted, or whose node fails, goes on from its checkpoint', async (t) => {
    const project = new Project(t, {
      'pipeline.yaml': `targets:
  t: { runtime: slurm, checkpoint: epochs, out: [epochs], run: "echo x >> epochs; ${gate('t')}" }`,
    });
    const build = project.start([], { env: slurm.env });
    await started(project, 't');
    slurm.run('sbatch', '--partition=urgent', '--cpus-per-task=16', '--output=/dev/null', '--wrap=true');
    await started(project, 't', 2);
    slurm.run('scontrol', 'update', 'nodename=node', 'state=down', 'reason=test');
    await until(() => /node failed/.test(build.stderr), 'the failure to be seen');
    // It may have come back by itself, and Slurm then refuses this.
    spawnSync('scontrol', ['update', 'nodename=node', 'state=resume'], {
      env: { ...process.env, ...slurm.env },
    });
    await started(project, 't', 3);
    writeFileSync(`${project.base}/t.open`, '');
    const { code, stderr } = await build.ended;
    assert.deepEqual([code, project.read('outputs/t/epochs')], [0, 'x\nx\nx\n'], stderr);
    assert.match(stderr, /pre-empted, so it is sent again/);
  });

  test(
    "a rule's kernel runs on a node, in the sandbox, and its wait in the queue is not its time",
    needsSandbox(),
    async (t) => {
      const project = new Project(t, {
        'nb/good.ipynb': notebook([
          'import os, socket; print(os.environ["SLURM_JOB_NAME"], socket.gethostname())',
        ]),
        'nb/greedy.ipynb': notebook(['import time; on_slurm = b"x" * 900_000_000; time.sleep(60)']),
        'pipeline.yaml': `targets:
  execute:
    rule: notebook.execute
    runtime: slurm
    environment: { requirements: [ipykernel] }
    each: { notebook: "nb/*" }
    in: { notebook: "@{each.notebook}" }
    resources: { memory: 400M }
  waits: { runtime: slurm, trusted: false, timeout: 3s, slurm: { begin: now+5 }, run: "true" }`,
      });
      await project.build(SHARED_STORE, { env: slurm.env });
      assert.match(project.read('outputs/execute/good/log.txt'), /^execute sandbox$/m);
      assert.equal(project.json('outputs/execute/greedy/run.json').status, 'out_of_memory');
    },
  );
});
