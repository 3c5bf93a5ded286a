// A project in a temporary folder, and the ways to run cmbuild on it.

import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildInProcess, libraryOptions } from './support/in-process.js';

export const ROOT = join(import.meta.dirname, '..');
export const CLI = join(ROOT, 'dist/src/cli/start.cjs');
export const SHARED = join(ROOT, '../shared/data');

/** Lets a test write `@{each.x}` for `${{ each.x }}`, which is a syntax error in a template literal. */
export const yaml = (text) => text.replace(/@\{([^}]*)\}/g, '${{ $1 }}');

/** Root may write anywhere, which hides faults that users meet. In this namespace it is an ordinary user. */
const AS_USER = process.getuid() === 0 ? ['unshare', '--user', '--map-user=1000', '--map-group=1000'] : [];

/** scripts/test.js sets this for the quick tier. Starting the program costs more than most builds do. */
const IN_PROCESS = Boolean(process.env.CMBUILD_TEST_IN_PROCESS);

export class Project {
  /** `base` holds the project, and is a place for what must be outside it. */
  constructor(t, files = {}) {
    this.base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'cmbuild-test-')));
    this.dir = join(this.base, 'project');
    this.children = [];
    fs.mkdirSync(this.dir);
    t?.after(() => this.dispose());
    this.write(files);
  }

  dispose() {
    for (const child of this.children) child.kill('SIGKILL');
    fs.rmSync(this.base, { recursive: true, force: true, maxRetries: 10 });
  }

  path(name) {
    return join(this.dir, name);
  }

  write(files) {
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.path(name)), { recursive: true });
      const isYaml = name.endsWith('.yaml') && typeof content === 'string';
      fs.writeFileSync(this.path(name), isYaml ? yaml(content).replaceAll('$BASE', this.base) : content);
    }
    return this;
  }

  edit(name, from, to) {
    const text = this.read(name);
    assert.ok(text.includes(from), `${name} has no "${from}"`);
    fs.writeFileSync(
      this.path(name),
      text.replace(from, () => to),
    );
  }

  read(name) {
    return fs.readFileSync(this.path(name), 'utf8');
  }

  json(name) {
    return JSON.parse(this.read(name));
  }

  has(name) {
    return fs.existsSync(this.path(name));
  }

  remove(name) {
    fs.rmSync(this.path(name), { recursive: true });
  }

  /** The paths of the files below a folder, sorted. */
  files(folder) {
    if (!this.has(folder)) return [];
    const names = fs.readdirSync(this.path(folder), { recursive: true });
    // A running build may remove a file that was just listed.
    const statOf = (name) => fs.lstatSync(this.path(`${folder}/${name}`), { throwIfNoEntry: false });
    return names.filter((name) => statOf(name)?.isFile()).sort();
  }

  tree(folder = 'outputs') {
    return Object.fromEntries(this.files(folder).map((name) => [name, this.read(`${folder}/${name}`)]));
  }

  /** `prefix` is a command to run cmbuild under, and `input` is what the user types. */
  start(args = [], { env = {}, prefix = [], input } = {}) {
    // Node reads these certificates as it starts, which takes longer than most builds here.
    const pipeline = this.path('pipeline.yaml');
    const text =
      fs.statSync(pipeline, { throwIfNoEntry: false })?.isFile() && `${fs.readFileSync(pipeline)} ${args}`;
    const isLocal = text && !/environment|rule:|revive|doctor/.test(text);
    // Slurm and the Docker daemon know the user by the real id.
    const asUser = prefix.length > 0 || env.SLURM_CONF || env.DOCKER_HOST ? [] : AS_USER;
    const [program, ...rest] = [...asUser, ...prefix, process.execPath, CLI, ...args];
    const certificates = isLocal ? { NODE_EXTRA_CA_CERTS: undefined } : {};
    const child = spawn(program, rest, {
      cwd: this.dir,
      // No test reaches a Docker daemon but one that it names.
      env: { ...process.env, DOCKER_HOST: `unix://${this.base}/no-daemon`, ...certificates, ...env },
      stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    });
    child.stdin?.end(input);
    this.children.push(child);
    const run = { child, stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => {
      run.stdout += text;
    });
    child.stderr.setEncoding('utf8').on('data', (text) => {
      run.stderr += text;
    });
    run.ended = new Promise((resolve) => {
      child.on('close', (code) => resolve({ code, stdout: run.stdout, stderr: run.stderr }));
    });
    return run;
  }

  async run(args, options) {
    const result = await this.start(args, options).ended;
    assert.doesNotMatch(result.stderr, /\n\s+at .*:\d+:\d+\)?\n/, 'a stack trace reached the user');
    return result;
  }

  /**
   * Builds, checks the exit status, and gives the ids of the steps by status. In the quick tier it calls the
   * library, unless the arguments or options need a process. `cli: true` always starts the program.
   */
  async build(args = [], { code = 0, ...options } = {}) {
    const result = await this.#callOrRun([...args, '--json'], options);
    assert.equal(result.code, code, result.stderr);
    const report = JSON.parse(result.stdout);
    return { ...result, ...report, ...byStatus(report) };
  }

  /** Expects cmbuild to fail with this exit status, and gives its standard error. */
  async refusal(args = [], code = 2, options = {}) {
    const result = await this.#callOrRun(args, options);
    assert.equal(result.code, code, result.stderr);
    return result.stderr;
  }

  #callOrRun(args, options) {
    const parsed = IN_PROCESS && Object.keys(options).length === 0 && libraryOptions(args);
    return parsed ? buildInProcess(this, parsed) : this.run(args, options);
  }

  /** The files in the store that hold this text. */
  blobs(text) {
    return this.files('cache/blobs')
      .map((name) => `cache/blobs/${name}`)
      .filter((name) => this.read(name) === text);
  }
}

export function byStatus({ steps = [] }) {
  const ids = (status) =>
    steps
      .filter((step) => step.status === status)
      .map((step) => step.id)
      .sort();
  return {
    ran: ids('ran'),
    restored: ids('restored'),
    omitted: ids('omitted'),
    failed: ids('failed'),
    blocked: ids('blocked'),
    reason: (id) => steps.find((step) => step.id === id)?.reason,
  };
}

/** A shell command that appends to NAME.started, and then waits until the test writes NAME.open. */
export const gate = (name) =>
  `echo >> $BASE/${name}.started; until [ -e $BASE/${name}.open ]; do sleep 0.02; done`;

export async function until(condition, what = String(condition)) {
  for (const deadline = Date.now() + 120_000; !condition(); await sleep(10)) {
    assert.ok(Date.now() < deadline, `gave up waiting for ${what}`);
  }
}

/** Whether a process with this text in its command line is alive. */
export function isRunning(text) {
  const lines = spawnSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' }).stdout.split('\n');
  return lines.some((line) => line.includes(text));
}

/** A number of seconds to sleep that no other process has in its command line. */
export const uniqueSleep = () => `600.${process.pid}${Math.floor(Math.random() * 1e9)}`;

/** Options for a test that needs a program. .ci/run installs each, so in CI nothing is skipped. */
export function needs(program, ...args) {
  const works = spawnSync(program, args, { stdio: 'ignore' }).status === 0;
  return works || process.env.CI ? {} : { skip: `${program} does not run here` };
}

export const needsSandbox = () => needs('bwrap', '--unshare-all', '--ro-bind', '/', '/', 'true');

/** `options` gives what else the test needs. */
export const needsRoot = (options = () => ({})) =>
  process.getuid() === 0 ? options() : { skip: 'it needs root' };

/** Options for a test that reads files under `SHARED`, which are not in the repository. */
export function needsData(path) {
  return fs.existsSync(path) ? {} : { skip: `${relative(ROOT, path)} is absent` };
}

/** Numbers from 0 up to 1, the same for the same seed. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Options for a slow test that mostly repeats a quicker one. */
export const HEAVY = process.env.CMBUILD_TEST_HEAVY ? {} : { skip: 'CMBUILD_TEST_HEAVY is not set' };
