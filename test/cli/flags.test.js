// Which command a command line names, and which flags that command takes.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import '../../dist/src/built-in-packs.js';
import { allCommands, findCommand } from '../../dist/src/cli/find-command.js';
import { parseArguments } from '../../dist/src/cli/parse-arguments.js';
import { Project } from '../rig.js';

async function parse(line) {
  const found = await findCommand(line.split(' '));
  const args = await parseArguments(found, () => {});
  return [found.name, args?.words, args?.flags];
}

test('flags may come before, between and after the words of a command', async () => {
  const cases = {
    'a b:x=1 -nk -j2': ['', ['a', 'b:x=1'], { 'dry-run': true, 'keep-going': true, jobs: '2' }],
    'a list': ['', ['a', 'list'], {}],
    'build list': ['build', ['list'], {}],
    '-C list list': ['list', [], { directory: 'list' }],
    '-f x.yaml init bugs p': ['init', ['bugs', 'p'], { file: 'x.yaml' }],
    '--max-age 1d cache -n gc': ['cache gc', [], { 'max-age': '1d', 'dry-run': true }],
    '--set a=1 why t --set=b=2': ['why', ['t'], { set: ['a=1', 'b=2'] }],
    '--remote=-n': ['', [], { remote: '-n' }],
    'log -- -t': ['log', ['-t'], {}],
    '-j 2 revive a --llm none --fix-drift': ['revive', ['a'], { jobs: '2', llm: 'none', 'fix-drift': true }],
    'serve --repo-host a --repo-host b': ['serve', [], { 'repo-host': ['a', 'b'] }],
  };
  for (const [line, expected] of Object.entries(cases)) assert.deepEqual(await parse(line), expected, line);
});

test('a wrong flag or operand is an error that says what to do', async () => {
  const cases = {
    'list --force': /^list does not take --force\n.*flag of: build, why.*cmbuild list --help/,
    '--port 1 t': /^build does not take --port\n.*flag of: serve\./,
    't --llm=none': /^build does not take --llm\n.*flag of: doctor, revive\./,
    'cache stats --fix': /^cache stats does not take --fix/,
    'cache push -n': /^cache push does not take -n\n.*what a build would restore/,
    'verify --force': /^verify does not take --force\n.*--rerun TARGET/,
    'verify -kn': /^verify does not take -n/,
    'serve --repo-hots a': /^there is no flag --repo-hots\n.*Did you mean "--repo-host"/,
    '--force=yes': /^--force takes no value/,
    '--remote -n': /^--remote needs a value, and is followed by -n/,
    't -j': /-j.*argument missing/,
    'cache psuh': /^there is no command "cache psuh"\n.*Did you mean "push"/,
    log: /^log: missing required argument.*\n.*Example: cmbuild log/,
    'adopt a b --from old': /^adopt: too many arguments/,
  };
  for (const [line, message] of Object.entries(cases))
    await assert.rejects(parse(line), { name: 'PipelineError', message }, line);
});

test("each command's example is accepted", async () => {
  for (const { command } of await allCommands())
    await parse(/cmbuild ([^|)]*[^|) ])/.exec(command.example)[1]);
});

test("another command's flag exits 2, with the error as JSON", async (t) => {
  const { ok, errors } = await new Project(t).build(['graph', '-j', '2'], { code: 2 });
  assert.deepEqual([ok, errors[0].message], [false, 'graph does not take -j']);
});
