// `environment: { python, requirements }`: a virtual environment, installed from a lock.

import os from 'node:os';
import type { Activation, EnvironmentKind, Workspace } from '../../../src/index.js';
import { minorOf } from '../history.js';
import { lockFor } from '../locking/lock.js';
import { LOCK_FILE, type Lock, parseLock, requirementLines, VERSION_SCHEMA } from '../locking/lock-file.js';
import { DAY_SCHEMA } from '../locking/versions.js';
import { dockerfileFor, parsePackageList } from './dockerfile.js';
import { findInterpreter, type Interpreter, isOldPython } from './interpreter.js';
import { requirementsFile } from './requirements-file.js';
import { addToSitePackages } from './site-packages.js';
import { sandboxedUv, uv, uvErrorMessage } from './uv.js';

export const pythonEnvironment: EnvironmentKind = {
  fields: {
    python: VERSION_SCHEMA,
    requirements: { type: ['string', 'array'], items: { type: 'string' } },
    date: DAY_SCHEMA,
  },
  fileFields: ['requirements'],
  lockFile: LOCK_FILE,

  async lock({ python, requirements = '', date }, workspace) {
    const wanted = {
      python: python?.toString(),
      day: date?.toString(),
      lines: requirementLines([requirements].flat().join('\n')),
    };
    const find = async (): Promise<string> =>
      (await lockFor({ ...wanted, lenient: false, source: 'index' }, workspace)).lock;
    // A dated lock is computed from `bulk` answers, which cmbuild.lock does not save, so the lock itself is saved.
    const isDated = date !== undefined || isOldPython(wanted.python ?? '');
    return isDated
      ? workspace.ask(
          {
            ask: 'a lock for an old Python or day',
            python: python ?? null,
            date: date ?? null,
            lines: wanted.lines,
          },
          find,
        )
      : find();
  },

  dockerfile: (lock) => dockerfileFor(parsePackageList(lock)),

  async machineIdentity(text, workspace) {
    const { executable, version } = await findInterpreter(parseLock(text).python, workspace);
    return [executable, version, os.platform(), os.arch()].join(' ');
  },

  async install(text, folder, workspace) {
    const lock = parseLock(text);
    const interpreter = await findInterpreter(lock.python, workspace);
    const venv = `${folder}/venv`;
    const activation: Activation = {
      path: [`${venv}/bin`],
      env: { VIRTUAL_ENV: venv, PYTHONNOUSERSITE: '1' },
      passEnv: ['OPENBLAS_*'],
      expose: interpreter.folders,
    };
    if (isOldPython(lock.python)) {
      const { OldEnvironment } = await import('./old-environment.js');
      await new OldEnvironment(venv, interpreter, workspace).install(lock);
      return activation;
    }
    const created = await uv(workspace, ['venv', '--no-project', '--python', interpreter.executable, venv]);
    if (created.exitCode !== 0) throw new Error(uvErrorMessage(created));

    const packages = `${venv}/lib/python${minorOf(interpreter.version)}/site-packages`;
    for (const line of await installWheels(lock, venv, workspace))
      await installFromSource(line, lock, interpreter, packages, workspace);
    if (lock.uncompiled) return activation;
    // A sandbox cannot write bytecode, and would compile every import on every run. With -S the
    // interpreter reads no .pth file, so no package's code runs here.
    await workspace.run({
      argv: [
        interpreter.executable,
        '-I',
        '-S',
        '-W',
        'ignore',
        '-m',
        'compileall',
        '-qq',
        '-j',
        '0',
        '-x',
        '/site-packages/.*/tests?/',
        packages,
      ],
    });
    return activation;
  },
};

/** Unpacking a wheel runs none of its code. Gives the pins that have no wheel for this machine. */
async function installWheels({ lines }: Lock, venv: string, workspace: Workspace): Promise<string[]> {
  const sources = lines.filter((line) => /^\S+ @ (?!\S+\.whl)/.test(line));
  for (;;) {
    const wheels = lines.filter((line) => !sources.includes(line));
    if (wheels.every((line) => line.startsWith('-'))) return sources;
    const { text, env } = await requirementsFile(wheels, workspace);
    workspace.write('wheels.txt', text);
    const finished = await uv(
      workspace,
      [
        'pip',
        'install',
        '--python',
        `${venv}/bin/python`,
        '--no-deps',
        '--no-build',
        '-r',
        `${workspace.folder}/wheels.txt`,
      ],
      env,
    );
    if (finished.exitCode === 0) return sources;
    const reason = uvErrorMessage(finished);
    const name = /([\w.-]+?)(?:\{[^}]*\})?(?:==\S+)? has no (?:usable )?wheels/.exec(reason)?.[1];
    const withoutWheels = wheels.filter((line) => line.startsWith(`${name}==`));
    if (withoutWheels.length === 0) throw new Error(reason);
    sources.push(...withoutWheels);
  }
}

async function installFromSource(
  line: string,
  lock: Lock,
  { executable, folders }: Interpreter,
  packages: string,
  workspace: Workspace,
): Promise<void> {
  const target = `built-${line.split(/[= ]/, 1)[0]}`;
  const options = lock.lines.filter((each) => each.startsWith('-'));
  const { text, env } = await requirementsFile([...options, line], workspace);
  workspace.write('build/source.txt', text);
  const finished = await sandboxedUv(
    workspace,
    ['pip', 'install', '--python', executable, '--no-deps', '--target', target, '-r', 'source.txt'],
    folders,
    env,
  );
  if (finished.exitCode !== 0) {
    const reason = uvErrorMessage(finished);
    if (!lock.lenient) throw new Error(reason);
    return;
  }
  addToSitePackages(workspace.fs, `build/${target}`, packages, 'copy');
}
