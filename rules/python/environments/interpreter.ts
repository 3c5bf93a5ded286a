// Finding the Python that a lock asks for.

import { Fault, type Workspace } from '../../../src/index.js';
import { minorOf } from '../history.js';
import { uv } from './uv.js';

export interface Interpreter {
  /** The real interpreter: not a virtual environment's, and not a pyenv shim. */
  readonly executable: string;
  /** The folders of its installation, which a sandbox has to expose. */
  readonly folders: readonly string[];
  readonly prefix: string;
  readonly version: string;
}

const DESCRIBE = `import os, sys
print(os.path.realpath(getattr(sys, "_base_executable", None) or sys.executable))
print(getattr(sys, "base_prefix", sys.prefix))
print("%d.%d.%d" % sys.version_info[:3])
sys.exit(sys.maxunicode < 0x10000)`;

const python3s = new WeakMap<Workspace, Promise<Interpreter | undefined>>();

export const CONDA_SETTINGS = ['CONDA_*', 'MAMBA_*', 'XDG_*'];

/** Python 3.7 and older, which uv does not support. */
export function isOldPython(version: string): boolean {
  return /^(2|3\.[0-7])(\.|$)/.test(version);
}

/** The version of the machine's `python3`, such as `3.11`. The answer is cached until --refresh. */
export function defaultPythonVersion(workspace: Workspace): Promise<string> {
  return workspace.ask({ ask: 'the version of python3' }, async () => {
    const found = await python3Of(workspace);
    if (!found) throw new Fault('there is no python3 on PATH. Install it, or name a version with `python:`');
    return minorOf(found.version);
  });
}

export async function findInterpreter(version: string, workspace: Workspace): Promise<Interpreter> {
  const defaultPython = await python3Of(workspace);
  if (defaultPython && `${defaultPython.version}.`.startsWith(`${version}.`)) return defaultPython;
  const find = async (): Promise<Interpreter | undefined> => {
    const { exitCode, stdout } = await uv(workspace, ['python', 'find', '--system', '--no-project', version]);
    return exitCode === 0 ? inspectInterpreter(stdout.trim(), workspace) : undefined;
  };
  // An old Python found on a machine is often incomplete, so conda-forge's is tried first.
  const conda = isOldPython(version) ? fromConda(version, workspace) : undefined;
  const found =
    (await (conda?.catch(() => inspectInterpreter(`python${version}`, workspace)) ?? find())) ??
    (await fromPyenv(version, workspace)) ??
    (await conda) ??
    (await inspectInterpreter(`python${version}`, workspace));
  if (found) return found;
  workspace.progress(`downloading Python ${version}`);
  const { stderr } = await uv(workspace, ['python', 'install', '--no-bin', version]);
  const installed = (await find()) ?? (await fromConda(version, workspace));
  if (installed) return installed;
  const why = /^error: (.*)/m.exec(stderr)?.[1] ?? 'no reason given';
  throw new Fault(
    `Python ${version} is not on this machine, and uv could not fetch it (${why.slice(0, 160)}). ` +
      `Install micromamba, with which cmbuild gets it from conda-forge, or put python${version} on PATH`,
  );
}

/** Through pyenv, starting it takes a tenth of a second. */
function python3Of(workspace: Workspace): Promise<Interpreter | undefined> {
  const found = python3s.get(workspace) ?? inspectInterpreter('python3', workspace);
  python3s.set(workspace, found);
  return found;
}

/** Undefined if this machine has no program to install it with. */
async function fromConda(version: string, workspace: Workspace): Promise<Interpreter | undefined> {
  const [installer] = ['micromamba', 'mamba', 'conda'].flatMap((name) => workspace.host.which(name) ?? []);
  if (installer === undefined) return undefined;
  const folder = await workspace.tool(`python-${version}`, async (into) => {
    workspace.progress(`downloading Python ${version}`);
    const { stderr } = await workspace.run({
      argv: [
        ...[installer, 'create', '--yes', '--quiet', '--prefix', `${into}/prefix`],
        ...['--override-channels', '--channel', 'conda-forge', ...(workspace.offline ? ['--offline'] : [])],
        `python=${version}`,
      ],
      passEnv: CONDA_SETTINGS,
      onHost: true,
    });
    if (!workspace.host.stat(`${into}/prefix/bin/python`))
      throw new Fault(
        `cannot get Python ${version} from conda-forge: ${stderr.replace(/\s+/g, ' ').trim().slice(-400)}`,
      );
  });
  return inspectInterpreter(`${folder}/prefix/bin/python`, workspace);
}

/** pyenv keeps versions that are not selected off PATH. */
async function fromPyenv(version: string, workspace: Workspace): Promise<Interpreter | undefined> {
  const { exitCode, stdout } = await workspace.run({
    argv: ['pyenv', 'prefix', version],
    passEnv: ['PYENV_ROOT'],
    onHost: true,
  });
  return exitCode === 0 ? inspectInterpreter(`${stdout.trim()}/bin/python`, workspace) : undefined;
}

/** Undefined if it does not run, or is a narrow-Unicode build of Python 2, for which few wheels exist. */
export async function inspectInterpreter(
  program: string,
  workspace: Workspace,
): Promise<Interpreter | undefined> {
  const { exitCode, stdout } = await workspace.run({
    argv: [program, '-E', '-S', '-c', DESCRIBE],
    cwd: 'empty',
    onHost: true,
    passEnv: ['PYENV_*'],
  });
  const [executable, prefix, version] = stdout.trim().split('\n');
  if (exitCode !== 0 || !executable || !prefix || !version) return undefined;
  // A shared prefix such as /usr or ~/.local holds far more than Python, so only parts of it are exposed.
  const system = prefix === '/usr' || prefix === '/usr/local';
  const parts = ['lib', 'include', 'compiler_compat']
    .map((name) => `${prefix}/${name}`)
    .filter((path) => workspace.host.stat(path));
  return { executable, prefix, version, folders: system ? [] : [executable, ...parts] };
}
