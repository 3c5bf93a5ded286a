// Installing exact versions of Python packages, in a virtual or a conda environment.

import { type Workspace, withoutLogins } from '../../../src/index.js';
import { minorOf } from '../history.js';
import type { Lock } from '../locking/lock-file.js';
import { causeOfFailedBuild, keepFailedBuilds } from './failed-builds.js';
import type { Interpreter } from './interpreter.js';
import { requirementsFile } from './requirements-file.js';
import { addToSitePackages } from './site-packages.js';
import { sandboxedUv, uv, uvErrorMessage } from './uv.js';

type Pins = Pick<Lock, 'lines' | 'lenient'>;

export interface InstallPlace {
  /** The environment's folder, which has `bin/python`. */
  readonly prefix: string;
  readonly interpreter: Interpreter;
}

export function sitePackagesOf({ prefix, interpreter }: InstallPlace): string {
  return `${prefix}/lib/python${minorOf(interpreter.version)}/site-packages`;
}

export async function installPackages(pins: Pins, place: InstallPlace, workspace: Workspace): Promise<void> {
  const failed = new Map<string, string>();
  for (const line of await installWheels(pins, place.prefix, workspace)) {
    const reason = await installFromSource(line, pins, place.interpreter, sitePackagesOf(place), workspace);
    if (reason !== undefined) failed.set(nameIn(line), reason);
  }
  keepFailedBuilds(failed, place.prefix, workspace);
}

/** Unpacking a wheel runs none of its code. Gives the pins that have no wheel for this machine. */
async function installWheels({ lines }: Pins, venv: string, workspace: Workspace): Promise<string[]> {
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

function nameIn(line: string): string {
  return line.split(/[= ]/, 1)[0] ?? line;
}

/** For a lenient lock, gives the reason if it does not build. */
async function installFromSource(
  line: string,
  lock: Pins,
  { executable, folders }: Interpreter,
  packages: string,
  workspace: Workspace,
): Promise<string | undefined> {
  const target = `built-${nameIn(line)}`;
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
    return causeOfFailedBuild(withoutLogins(finished.stderr));
  }
  addToSitePackages(workspace.fs, `build/${target}`, packages, 'copy');
  return undefined;
}
