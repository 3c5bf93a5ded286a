// cmbuild at a prompt: help, completion in real shells, and colour.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { test } from 'node:test';
import '../../../dist/src/built-in-packs.js';
import { allCommands } from '../../../dist/src/cli/find-command.js';
import { helpFor } from '../../../dist/src/cli/parse-arguments.js';
import { CLI, needs, Project } from '../../rig.js';

const FILES = {
  'pipeline.yaml': `
targets:
  train: { each: { table: ["a b", "$(touch ran)"] }, run: "echo @{each.table}" }
  own: { rule: own }
`,
  'rules/own.js':
    'import { writeFileSync } from "node:fs"; writeFileSync("loaded", ""); export default { run() {} };',
};

/** Types at a real terminal, a line at a time, and gives all that was shown. */
const TYPIST = `
import os, pty, sys
pid, terminal = pty.fork()
if pid == 0:
    os.execvp(sys.argv[1], sys.argv[1].split() + sys.argv[2].split())
shown = b''
for number, line in enumerate(sys.argv[3:]):
    os.write(terminal, (line + '; echo done-$((%d))\\n' % number).encode())
    while b'done-%d' % number not in shown:
        shown += os.read(terminal, 4096)
os.kill(pid, 9)
sys.stdout.buffer.write(shown)
`;

async function atPrompt(t) {
  const project = new Project(t, FILES);
  await project.build(['train']);
  project.remove('loaded');
  symlinkSync(CLI, `${project.base}/cmbuild`);
  const env = { PATH: `${project.base}:${process.env.PATH}`, HOME: project.base, TERM: 'xterm' };
  const run = (program, ...args) =>
    spawnSync(program, args, { cwd: project.dir, env, encoding: 'utf8', timeout: 120_000 }).stdout;
  return { project, run };
}

test('each command has help with an example of itself', async () => {
  for (const { name, command } of await allCommands())
    assert.match(
      await helpFor({ name, command }),
      new RegExp(`^Usage: cmbuild ${name}\\b.*\\nExample: .*cmbuild .*${name}`, 's'),
    );
});

test('completion offers what fits the place, and runs no rule', async (t) => {
  const project = new Project(t, { ...FILES, 'sub/other.yaml': 'targets: { far: { run: "true" } }' });
  const cases = [
    [['w'], 'why watch'],
    [['re'], 'record revive'],
    [['why', ''], 'train own'],
    [['-C', 'sub', '-f', 'other.yaml', 'f'], 'far'],
    [['cache', 'p'], 'push pull'],
    [['serve', '--re'], '--remote --read-only --repo-host'],
    [['--re'], '--remote --read-only --retry --require-cache --refresh'],
    [['cache', 'gc', '--m'], '--max-size --max-age'],
    [['cache', 'export', ''], ''],
    [['cache', 'export', 'a.tgz', 't'], 'train'],
    [['verify', '--rerun', 'o'], 'own'],
    [['completion', 'z'], 'zsh'],
    [['revive', '--str'], '--strategy'],
    [['revive', ''], ''],
    [['-f', ''], ''],
  ];
  for (const [words, expected] of cases)
    assert.equal((await project.run(['--complete', ...words])).stdout.trim().replaceAll('\n', ' '), expected);
  assert.equal(project.has('loaded'), false);
});

for (const [shell, flags] of [
  ['bash', '--norc'],
  ['zsh', '-f'],
])
  test(`Tab completes in ${shell}, and an item stays text`, needs(shell, '--version'), async (t) => {
    const { project, run } = await atPrompt(t);
    const typed = [
      `eval "$(cmbuild completion ${shell})"`,
      'cmbuild lis\t tr\t',
      'cmbuild why train:a\t',
      'cmbuild why train:\\$\t',
    ];
    const shown = run('python3', '-c', TYPIST, shell, flags, ...typed);
    assert.match(shown, /train:a b +fresh.*train:a b is fresh.*train:\$\(touch ran\) is fresh/s);
    assert.equal(project.has('ran'), false);
  });

test('Tab completes in fish', needs('fish', '--version'), async (t) => {
  const { run } = await atPrompt(t);
  const script =
    'cmbuild completion fish | source; complete -C "cmbuild why train:a"; complete -C "cmbuild revive pipe"';
  assert.equal(run('fish', '--no-config', '-c', script).replace(/\t.*/g, ''), 'train:a b\npipeline.yaml\n');
});

test('a target named completion takes priority over the command', async (t) => {
  const project = new Project(t, { 'pipeline.yaml': 'targets: { completion: { run: "true" } }' });
  assert.deepEqual((await project.build(['completion'])).ran, ['completion']);
  assert.match((await project.run(['completion', 'bash'])).stdout, /^complete .*cmbuild$/m);
});

test('a terminal gets colour unless NO_COLOR is set, and a pipe never does', async (t) => {
  const { run } = await atPrompt(t);
  const builds = [
    'NO_COLOR= cmbuild train --force',
    'NO_COLOR=1 cmbuild train --force',
    'cmbuild train --force 2>&1 | cat',
  ];
  const parts = run('python3', '-c', TYPIST, 'sh', '', ...builds)
    .split(/done-\d/)
    .slice(0, 3);
  assert.deepEqual(
    parts.map((part) => [/2 ran/.test(part), /\[\d+m/.test(part)]),
    [
      [true, true],
      [true, false],
      [true, false],
    ],
  );
});
