// Running micromamba: to solve, and to unpack exact packages. It runs none of their scripts.

import { Fault, type Finished, type Workspace } from '../../../src/index.js';
import { objectIn } from '../../lib/loose-values.js';
import { CONDA_SETTINGS } from '../environments/interpreter.js';
import { listAt, textAt } from '../project-files/documents.js';
import { publicAddress, thisPlatform } from './conda-lock.js';

const UNSOLVABLE = /Could not solve for environment specs/;
/** What the solver is told of a system that is not this one. */
const OTHER_SYSTEMS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  linux: { CONDA_OVERRIDE_GLIBC: '2.28', CONDA_OVERRIDE_LINUX: '4.18' },
  osx: { CONDA_OVERRIDE_OSX: '13.0' },
};

export async function solve(
  specs: readonly string[],
  channels: readonly string[],
  platform: string,
  workspace: Workspace,
): Promise<{ packages: string[] } | { conflict: string }> {
  const [system = ''] = platform.split('-');
  const others = thisPlatform().startsWith(system) ? [] : Object.entries(OTHER_SYSTEMS[system] ?? {});
  const finished = await create(
    `${workspace.folder}/unused`,
    [
      '--dry-run',
      '--json',
      `--platform=${platform}`,
      '--override-channels',
      ...channels.map((name) => `--channel=${name}`),
      ...specs,
    ],
    workspace,
    Object.fromEntries(others.filter(([name]) => !workspace.host.variable(name))),
  );
  const answer = objectIn(finished.stdout);
  if (finished.exitCode === 0 && answer) {
    const packages = listAt(answer, 'actions', 'LINK').map(
      (each) =>
        `${publicAddress(textAt(each, 'url') ?? '')}#${textAt(each, 'sha256') || textAt(each, 'md5') || ''}`,
    );
    return { packages: packages.sort() };
  }
  const logged = listAt(answer, 'log_history').flatMap((entry) => textAt(entry, 'message') ?? []);
  const said = [...logged, finished.stderr].map(publicAddress);
  const conflict = said.find((text) => UNSOLVABLE.test(text));
  if (conflict) return { conflict: conflict.slice(conflict.search(UNSOLVABLE)).trim() };
  throw new Fault(`micromamba could not solve it from ${channels.join(', ')}: ${lastWords(said.join('\n'))}`);
}

/** With `copies`, no file is a link into micromamba's cache, so changing one cannot harm the cache. */
export async function unpack(
  packages: readonly string[],
  prefix: string,
  workspace: Workspace,
  copies = false,
): Promise<void> {
  workspace.write(
    'packages.txt',
    `@EXPLICIT\n${packages.map((line) => line.replace(/#$/, '')).join('\n')}\n`,
  );
  const finished = await create(
    prefix,
    [
      ...['--quiet', '--no-pyc', '--skip-run-link-scripts', ...(copies ? ['--always-copy'] : [])],
      // The addresses are complete, so no channel is read.
      ...['--override-channels', '--channel=conda-forge', `--file=${workspace.folder}/packages.txt`],
    ],
    workspace,
  );
  if (finished.exitCode !== 0)
    throw new Fault(
      `micromamba could not install the packages: ${lastWords(publicAddress(finished.stderr))}`,
    );
}

async function create(
  prefix: string,
  args: readonly string[],
  workspace: Workspace,
  env: Readonly<Record<string, string>> = {},
): Promise<Finished> {
  return workspace.run({
    argv: [
      await findMicromamba(workspace),
      'create',
      '--yes',
      `--prefix=${prefix}`,
      ...(workspace.offline ? ['--offline'] : []),
      ...args,
    ],
    env,
    passEnv: [...CONDA_SETTINGS, 'CONDARC', 'MAMBARC', 'NETRC'],
    onHost: true,
  });
}

/** The machine's own, unless it is too old to leave out link scripts. Or else one that conda or mamba fetches. */
async function findMicromamba(workspace: Workspace): Promise<string> {
  const { host } = workspace;
  const programs = (names: readonly string[], variable: string): string[] =>
    [...names.map((name) => host.which(name)), host.variable(variable)].flatMap((path) => path || []);
  const own = programs(['micromamba'], 'MAMBA_EXE');
  for (const program of own) {
    const { stdout } = await workspace.run({ argv: [program, 'create', '--help'], onHost: true });
    if (stdout.includes('--skip-run-link-scripts')) return program;
  }
  const folder = await workspace.tool('micromamba-2', async (into) => {
    const [installer] = [...own, ...programs(['mamba', 'conda'], 'CONDA_EXE')];
    if (installer === undefined)
      throw new Fault(
        'a conda environment needs micromamba, mamba or conda on PATH. See https://mamba.readthedocs.io to install micromamba',
      );
    if (workspace.offline) throw new Fault('micromamba is not installed, and --offline forbids fetching it');
    const { stderr } = await workspace.run({
      argv: [
        installer,
        'create',
        '--yes',
        '--quiet',
        `--prefix=${into}/prefix`,
        '--override-channels',
        '--channel=conda-forge',
        'micromamba>=2.9',
      ],
      passEnv: CONDA_SETTINGS,
      onHost: true,
    });
    if (!host.stat(`${into}/prefix/bin/micromamba`))
      throw new Fault(`cannot get micromamba from conda-forge: ${lastWords(stderr)}`);
  });
  return `${folder}/prefix/bin/micromamba`;
}

function lastWords(text: string): string {
  return text.replace(/\s+/g, ' ').trim().slice(-600);
}
