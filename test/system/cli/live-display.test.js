// The live progress display, on a real terminal.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { stripVTControlCharacters } from 'node:util';
import { CLI, isRunning, Project, uniqueSleep } from '../../rig.js';

/** Runs a command with standard input and error on a terminal. Once a text appears, it types the keys after it. */
const TERMINAL = `
import json, os, pty, sys
command, script = json.loads(sys.argv[1])
pid, terminal = pty.fork()
if pid == 0:
    os.dup2(os.open('../stdout', os.O_WRONLY | os.O_CREAT), 1)
    os.execv(command[0], command)
shown = b''
try:
    while data := os.read(terminal, 65536):
        shown += data
        if script and script[0][0].encode() in shown:
            os.write(terminal, script.pop(0)[1].encode())
except OSError:
    pass
sys.stdout.buffer.write(shown)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
`;
const [HIDE_CURSOR, SHOW_CURSOR, ERASE_LINE, LINE_UP] = ['?25l', '?25h', '2K', '1A'].map(
  (code) => `\x1b[${code}`,
);

function onTerminal(project, args, script) {
  const { status, stdout } = spawnSync(
    'python3',
    ['-c', TERMINAL, JSON.stringify([[process.execPath, CLI, ...args], script])],
    { cwd: project.dir, env: { ...process.env, TERM: 'xterm' }, encoding: 'utf8', timeout: 120_000 },
  );
  assert.ok(stdout.lastIndexOf(SHOW_CURSOR) > stdout.lastIndexOf(HIDE_CURSOR), 'the cursor is left visible');
  return { status, everShown: stripVTControlCharacters(stdout), screen: finalScreen(stdout) };
}

/** What is left once the erased lines are gone. */
function finalScreen(output) {
  const lines = [''];
  for (const part of output.split(
    new RegExp(`(\r\n|${[ERASE_LINE, LINE_UP].join('|').replaceAll('[', '\\[')})`),
  )) {
    if (part === '\r\n') lines.push('');
    else if (part === LINE_UP) lines.pop();
    else lines[lines.length - 1] = part === ERASE_LINE ? '' : lines.at(-1) + stripVTControlCharacters(part);
  }
  return lines.join('\n');
}

test('the display shows a window of the running steps, and Ctrl-C erases it and stops them', (t) => {
  const seconds = uniqueSleep();
  const project = new Project(t, {
    'pipeline.yaml': `
targets:
  bad: { run: "echo its last words; exit 3" }
  slow: { repeat: 40, run: "sleep ${seconds}" }`,
  });
  const script = [['1 failed, 12 running', '\x03']];
  const { status, everShown, screen } = onTerminal(project, ['-k', '-j', '12', '--json'], script);
  assert.equal(status, 130);
  const [lastFrame] = everShown.match(
    /1\/41 steps, 1 failed, 12 running.*\r\n.*slow +-+ +0\/40\r\n(.* slow:.*\r\n)+/,
  );
  assert.equal(lastFrame.match(/slow:/g).length, 8);
  assert.match(screen, /FAILED bad.*\n +\| its last words\n.*Interrupted: /s);
  assert.doesNotMatch(screen, /running|slow +-/);
  assert.equal(project.json('../stdout').interrupted, true);
  assert.equal(isRunning(seconds), false);
});

test('a question takes the place of the display until it is answered', (t) => {
  const project = new Project(t, {
    'pipeline.yaml': 'targets: { ask: { rule: ask } }',
    'rules/ask.js': `export default { out: ['o'], async run(step) {
      await step.prompt('Ready?');
      await new Promise((resolve) => setTimeout(resolve, 500));
      step.write('o', await step.prompt('Your name?'));
    } };`,
  });
  const script = [
    ['Ready?', 'yes\n'],
    ['Your name?', 'Ada\n'],
  ];
  const { status, screen } = onTerminal(project, [], script);
  assert.deepEqual([status, project.read('outputs/ask/o')], [0, 'Ada']);
  assert.match(screen, /^\nask\nReady\? yes\n\nask\nYour name\? Ada\n\[1\/1\] ran ask.*\n1 ran in .*\n$/);
});
