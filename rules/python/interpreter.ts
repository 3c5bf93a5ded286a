// Finding the Python that a lock asks for.

import { Fault, type Workspace } from '../../src/index.js';
import { uv } from './uv.js';

export interface Interpreter {
  /** Outside any virtual environment, and no shim. */
  readonly executable: string;
  /** The folders of its installation, which a sandbox has to show. */
  readonly folders: readonly string[];
  readonly version: string;
}

const DESCRIBE = `import os, sys
print(os.path.realpath(getattr(sys, "_base_executable", None) or sys.executable))
print(sys.base_prefix)
print("%d.%d.%d" % sys.version_info[:3])`;

/** The machine's `python3` as `3.11`. It is an answer from outside, so it holds until --refresh. */
export function usualVersion(workspace: Workspace): Promise<string> {
  return workspace.ask({ ask: 'the version of python3' }, async () => {
    const found = await describe('python3', workspace);
    if (!found) throw new Fault('there is no python3 on PATH. Install it, or name a version with `python:`');
    return found.version.split('.').slice(0, 2).join('.');
  });
}

export async function findInterpreter(version: string, workspace: Workspace): Promise<Interpreter> {
  const usual = await describe('python3', workspace);
  if (usual && `${usual.version}.`.startsWith(`${version}.`)) return usual;
  const find = async (): Promise<Interpreter | undefined> => {
    const { exitCode, stdout } = await uv(workspace, ['python', 'find', '--system', '--no-project', version]);
    return exitCode === 0 ? describe(stdout.trim(), workspace) : undefined;
  };
  const found = (await find()) ?? (await fromPyenv(version, workspace));
  if (found) return found;
  const { stderr } = await uv(workspace, ['python', 'install', '--no-bin', version]);
  const installed = await find();
  if (installed) return installed;
  const why = /^error: (.*)/m.exec(stderr)?.[1] ?? 'no reason given';
  throw new Fault(
    `Python ${version} is not on this machine, and uv could not fetch it (${why.slice(0, 160)}). Put python${version} on PATH`,
  );
}

/** pyenv keeps versions that are not selected off PATH. */
async function fromPyenv(version: string, workspace: Workspace): Promise<Interpreter | undefined> {
  const { exitCode, stdout } = await workspace.run({
    argv: ['pyenv', 'prefix', version],
    passEnv: ['PYENV_ROOT'],
  });
  return exitCode === 0 ? describe(`${stdout.trim()}/bin/python3`, workspace) : undefined;
}

async function describe(program: string, workspace: Workspace): Promise<Interpreter | undefined> {
  const { exitCode, stdout } = await workspace.run({
    argv: [program, '-I', '-S', '-c', DESCRIBE],
    passEnv: ['PYENV_*'],
  });
  const [executable, prefix, version] = stdout.trim().split('\n');
  if (exitCode !== 0 || !executable || !prefix || !version) return undefined;
  // A shared prefix such as /usr or ~/.local holds far more than Python, so only parts are shown.
  const system = prefix === '/usr' || prefix === '/usr/local';
  return { executable, version, folders: system ? [] : [executable, `${prefix}/lib`] };
}
