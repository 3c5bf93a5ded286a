// Signals, concurrent builds, and read-only or full disks.

import assert from 'node:assert/strict';
import { lutimesSync, mkdirSync, symlinkSync, utimesSync } from 'node:fs';
import { test } from 'node:test';
import { gate, isRunning, needsSandbox, Project, uniqueSleep, until } from '../../rig.js';

const one = (run) => ({ 'pipeline.yaml': `targets:\n  t:\n    out: [o]\n    run: |\n      ${run}\n` });

test('Ctrl-C stops every child, keeps what had finished, and exits 130', async (t) => {
  const mark = uniqueSleep();
  const project = new Project(t, {
    'pipeline.yaml': `
targets:
  quick: { out: [o], run: "echo > o" }
  slow:
    each: { n: [1, 2, 3] }
    in: { q: ":quick" }
    run: |
      [ -e $BASE/open ] && exit; trap '' TERM INT; setsid sleep ${mark} & echo @{each.n} >> $BASE/started; sleep ${mark}
`,
  });
  const run = project.start(['-j', '2', '--json']);
  await until(() => project.has('../started') && project.read('../started').length === 4);
  run.child.kill('SIGINT');
  const { code, stdout } = await run.ended;
  assert.deepEqual([code, JSON.parse(stdout).ok, project.read('../started').length], [130, false, 4]);
  await until(() => !isRunning(mark));
  assert.deepEqual((await project.write({ '../open': '' }).build()).ran, ['slow:1', 'slow:2', 'slow:3']);
});

test('after kill -9 the commands die too, and the next build needs no unlocking', async (t) => {
  const mark = uniqueSleep();
  const project = new Project(
    t,
    one(
      `echo half > o; [ -e $BASE/open ] || { touch $BASE/started; timeout 900 sleep ${mark}; }; echo whole > o`,
    ),
  );
  const run = project.start();
  await until(() => project.has('../started'));
  run.child.kill('SIGKILL');
  await until(() => !isRunning(mark));
  assert.deepEqual(
    [(await project.write({ '../open': '' }).build()).ran, project.read('outputs/t/o')],
    [['t'], 'whole\n'],
  );
  assert.deepEqual([project.files('cache/running'), project.files('cache/builds/running')], [[], []]);
});

test('a process that escapes its step cannot write into the store', async (t) => {
  const project = new Project(
    t,
    one(
      `exec 3> o; echo good >&3; cd /; setsid sh -c '${gate('g')}; echo evil >&3; touch $BASE/done' >/dev/null 2>&1 & until [ -e $BASE/g.started ]; do sleep 0.01; done`,
    ),
  );
  await project.build();
  project.write({ '../g.open': '' });
  await until(() => project.has('../done'));
  assert.deepEqual([(await project.build()).restored, project.read('outputs/t/o')], [['t'], 'good\n']);
});

test('two builds in one project take turns', async (t) => {
  const project = new Project(t, one(`${gate('g')}; echo x > o`));
  const first = project.start(['--json']);
  await until(() => project.has('../g.started'));
  const second = project.start(['--json']);
  await until(() => second.stderr.includes('waiting for another build'));
  project.write({ '../g.open': '' });
  const counts = (await Promise.all([first.ended, second.ended])).map(
    ({ stdout }) => JSON.parse(stdout).counts,
  );
  assert.deepEqual([counts[0].ran, counts[1].fresh, project.read('../g.started')], [1, 1, '\n']);
});

test('projects that share a store run each step once between them', async (t) => {
  const owner = new Project(t);
  const pipeline = `targets: { t: { each: { n: [${[...Array(30).keys()]}] }, out: [o], run: "echo @{each.n} | tee o >> ${owner.base}/runs; sleep 0.05" } }`;
  const projects = [1, 2, 3].map(() => new Project(t, { 'pipeline.yaml': pipeline }));
  const builds = await Promise.all(
    projects.map((project) => project.build(['--cache-dir', owner.path('store')])),
  );
  assert.deepEqual(
    [builds.flatMap(({ ran }) => ran).length, owner.read('../runs').trim().split('\n').length],
    [30, 30],
  );
  for (const project of projects)
    assert.deepEqual([project.files('outputs').length, project.read('outputs/t/17/o')], [30, '17\n']);
});

test('a build that waits for a step takes it over when the other is killed', async (t) => {
  const first = new Project(t, one(`${gate('g')}; echo x > o`));
  const second = new Project(t, { 'pipeline.yaml': first.read('pipeline.yaml') });
  const doomed = first.start();
  await until(() => first.has('../g.started'));
  const heir = second.start(['--cache-dir', first.path('cache')]);
  await until(() => heir.stderr.includes('waiting for another build'));
  doomed.child.kill('SIGKILL');
  await until(() => first.read('../g.started') === '\n\n');
  first.write({ '../g.open': '' });
  assert.deepEqual([(await heir.ended).code, second.read('outputs/t/o')], [0, 'x\n']);
});

test("another machine's lock holds while its heartbeat is recent", async (t) => {
  const project = new Project(t, one('echo x > o'));
  const stranger = '0123456789-1-1-abc-aaaaaa';
  for (const folder of [`running/${stranger}`, 'claims'])
    mkdirSync(project.path(`cache/builds/${folder}`), { recursive: true });
  symlinkSync(stranger, project.path('cache/builds/claims/project'));
  const longAgo = new Date(Date.now() - 600_000);
  lutimesSync(project.path('cache/builds/claims/project'), longAgo, longAgo);
  const run = project.start();
  await until(() => run.stderr.includes('waiting for another build'));
  utimesSync(project.path(`cache/builds/running/${stranger}`), longAgo, longAgo);
  assert.equal((await run.ended).code, 0);
});

test('a read-only store restores, and says why it cannot take a new result', needsSandbox(), async (t) => {
  const source = new Project(t, one('echo x > o'));
  await source.build();
  const store = source.path('cache');
  const project = new Project(t, one('echo x > o'));
  const options = { prefix: ['bwrap', '--dev-bind', '/', '/', '--ro-bind', store, store] };
  assert.deepEqual((await project.build(['--cache-dir', store], options)).restored, ['t']);
  project.write(one('touch $BASE/ran; echo y > o'));
  assert.match(
    (await project.build(['--cache-dir', store], { ...options, code: 1 })).reason('t'),
    /cannot write to the store.*read-only/,
  );
  assert.ok(!project.has('../ran'));

  source.write(one('echo y > o'));
  const { code, stderr } = await source.run([], options);
  assert.deepEqual([code, /cannot write to the project's folder.*read-only/.test(stderr)], [1, true]);
});

test('a store on a full disk is named as the cause, and the work is kept', needsSandbox(), async (t) => {
  const project = new Project(t, one('head -c 3000000 /dev/zero > o'));
  mkdirSync(project.path('small'));
  const prefix = ['bwrap', '--dev-bind', '/', '/', '--size', '1000000', '--tmpfs', project.path('small')];
  const reason = (await project.build(['--cache-dir', 'small'], { prefix, code: 1 })).reason('t');
  assert.match(reason, /the disk is full/);
  assert.equal(project.read(`${/kept in (\S+)/.exec(reason)[1]}/o`).length, 3000000);
  assert.ok(!project.has('outputs/t/o'));
});

test(
  'wherever the disk fills up, a build says so or ends right, and the next one ends right',
  needsSandbox(),
  async (t) => {
    const project = new Project(t, {
      'pipeline.yaml': `
targets:
  a: { each: { n: [1, 2] }, out: [o], run: "seq @{each.n} 2000 > o" }
  b: { gather: { a: ":a/o" }, out: [o], run: "cat @{in.a} | cksum > o" }
`,
    });
    await project.build();
    mkdirSync(project.path('disk'));
    const stride = process.env.CMBUILD_TEST_HEAVY ? 2 : 6;
    const script = `cd disk; cp ../pipeline.yaml .
    for pages in $(seq 0 ${stride} 36); do
      rm -rf cache outputs; cat /dev/zero > filler 2>/dev/null; truncate -s -$((pages * 4096)) filler
      "$0" "$1" 2> ../said; status=$?; grep -qE 'disk is full|No space left' ../said && said=full || said=quiet
      rm filler; "$0" "$1" 2>/dev/null; echo $status $said $? $(cat outputs/b/o)
    done; exit 0`;
    const prefix = [
      'bwrap',
      '--dev-bind',
      '/',
      '/',
      '--size',
      '1000000',
      '--tmpfs',
      project.path('disk'),
      'bash',
      '-c',
      script,
    ];
    const lines = (await project.run([], { prefix })).stdout.trim().split('\n');
    const right = project.read('outputs/b/o').trim();
    assert.equal(lines.length, 36 / stride + 1);
    for (const line of lines) assert.match(line, new RegExp(`^(0 \\w+|1 full) 0 ${right}$`));
    assert.ok(lines[0].startsWith('1') && lines.at(-1).startsWith('0'));
  },
);

test('a store from a later cmbuild is refused, and left as it is', async (t) => {
  const project = new Project(t, {
    ...one('echo x > o'),
    'cache/store.json': '{"format":2,"id":"00000000"}',
  });
  assert.match(await project.refusal([], 1), /has format 2.*Upgrade cmbuild/);
  assert.deepEqual(project.files('cache'), ['store.json']);
});
