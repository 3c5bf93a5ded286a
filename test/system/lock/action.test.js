// action.yml and its script. .ci/install runs the step that builds and installs the wheel.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { parse } from 'yaml';
import { CLI, needs, Project, ROOT } from '../../rig.js';

const ACTION = readFileSync(`${ROOT}/action.yml`, 'utf8');

/** Runs the action's steps as a fresh runner would, with a folder in place of GitHub's cache. */
function runJob(project, given = {}) {
  const { inputs: declared, runs } = parse(ACTION);
  const [temp, saved] = [`${project.base}/runner`, `${project.base}/saved`];
  rmSync(temp, { recursive: true, force: true });
  mkdirSync(`${temp}/cmbuild/bin`, { recursive: true });
  writeFileSync(`${temp}/cmbuild/bin/cmbuild`, `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`);
  chmodSync(`${temp}/cmbuild/bin/cmbuild`, 0o755);
  const files = {
    GITHUB_OUTPUT: `${temp}/out`,
    GITHUB_PATH: `${temp}/path`,
    GITHUB_STEP_SUMMARY: `${temp}/md`,
  };
  for (const path of Object.values(files)) writeFileSync(path, '');
  const read = (name) => readFileSync(files[name], 'utf8');
  const output = (name) => new RegExp(`^${name}=(.+)`, 'm').exec(read('GITHUB_OUTPUT'))[1];
  const fill = (text) =>
    text
      .replace(/\$\{\{ inputs\.(\w+) \}\}/g, (_all, name) => given[name] ?? declared[name].default)
      .replace(/\$\{\{ steps\.keys\.outputs\.([\w-]+) \}\}/g, (_all, name) => output(name));

  const caches = [];
  let last;
  for (const step of runs.steps) {
    if (step.uses) {
      const [path, copy] = [fill(step.with.path), `${saved}/${fill(step.with.key)}`];
      if (existsSync(copy)) cpSync(copy, path, { recursive: true });
      else caches.push([path, copy]);
      continue;
    }
    const env = {
      PATH: [...read('GITHUB_PATH').split('\n').filter(Boolean), process.env.PATH].join(':'),
      HOME: process.env.HOME,
      RUNNER_TEMP: temp,
      GITHUB_ACTION_PATH: ROOT,
      ...files,
      ...Object.fromEntries(Object.entries(step.env ?? {}).map(([name, value]) => [name, fill(value)])),
    };
    last = spawnSync('bash', ['-eo', 'pipefail', '-c', step.run], {
      cwd: project.dir,
      env,
      encoding: 'utf8',
    });
    if (last.status !== 0) break;
  }
  for (const [path, copy] of last.status === 0 ? caches : [])
    if (existsSync(path)) cpSync(path, copy, { recursive: true });
  return { ...last, summary: read('GITHUB_STEP_SUMMARY'), junit: output('junit') };
}

test('the action verifies, restores its cache in the next job, and puts a failure in the summary', async (t) => {
  const project = new Project(t, {
    'my paper/a.txt': '1\n',
    'my paper/pipeline.yaml':
      'targets: { t: { in: { a: a.txt }, out: [o], run: "echo >> $BASE/runs; cp a.txt o" } }',
  });
  const directory = 'my paper';
  const job = (args) => {
    rmSync(project.path('my paper/cache'), { recursive: true, force: true });
    return runJob(project, { directory, args });
  };
  const unlocked = job();
  assert.equal(unlocked.status, 2);
  assert.match(unlocked.summary, /Not verified.*\n {4}cmbuild: there is no cmbuild.lock/s);

  await project.build(['lock', '-C', directory]);
  const first = job();
  assert.equal(first.status, 0, first.stderr);
  assert.match(first.summary, /Verified.*\| t \| o \| recomputed \| identical/s);
  assert.match(first.stdout, /^Verified/m);
  assert.match(readFileSync(first.junit, 'utf8'), /tests="1" failures="0"/);

  const second = job();
  assert.equal(second.status, 0, second.stderr);
  assert.match(second.summary, /Nothing was recomputed.*\| t \| o \| restored \| identical/s);
  assert.equal(project.read('../runs'), '\n\n');

  project.write({ 'my paper/a.txt': '2\n' });
  const stale = job();
  assert.equal(stale.status, 1);
  assert.match(stale.summary, /Not verified.*is stale:\s+- t: a.txt changed.*\*\*differs\*\*/s);

  const odd = job('--rerun t\n$(touch made) *');
  assert.deepEqual([odd.status, project.has('made')], [2, false]);
  assert.match(odd.summary, /\$\(touch/);
});

test('the action, and workflows that use it, pass actionlint', needs('actionlint', '-version'), (t) => {
  const example = readFileSync(`${ROOT}/examples/paper/.github/workflows/verify.yml`, 'utf8');
  const local = (rest) => example.replace('OWNER/cmbuild@main', () => `./cmbuild\n${rest}`);
  const project = new Project(t, { '.git/HEAD': '', 'cmbuild/action.yml': ACTION });
  const lint = (workflow) => {
    project.write({ '.github/workflows/verify.yml': workflow });
    return spawnSync('actionlint', [], { cwd: project.dir, encoding: 'utf8' });
  };
  const inputs = '        id: it\n        with: { directory: paper, args: --rerun table }\n';
  const documented = /```yaml\n(on: push\n.*?)```/s.exec(readFileSync(`${ROOT}/docs/paper.md`, 'utf8'))[1];
  for (const workflow of [
    example,
    documented,
    local(`${inputs}      - run: echo "\${{ steps.it.outputs.junit }}"`),
  ]) {
    const { status, stdout, stderr } = lint(workflow);
    assert.equal(status, 0, stdout + stderr);
  }
  assert.match(lint(local('        with: { folder: paper }')).stdout, /input "folder" is not defined/);
});
