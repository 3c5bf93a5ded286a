// From conda's specs and pip's requirements to a lock.

import { type EnvironmentFiles, Fault, type LockedEnvironment, type Workspace } from '../../../src/index.js';
import { uvErrorMessage } from '../environments/uv.js';
import { isPlaceholder, linesAtFault } from '../locking/frozen-lists.js';
import { runResolver } from '../locking/lock.js';
import { sourcesOfAll } from '../project-files/local-project.js';
import { placeOf, type Requirements, type WrittenLine } from '../project-files/requirements.js';
import { condaLockText, type PlatformPackages, publicAddress, thisPlatform } from './conda-lock.js';
import { describeChanges, isExport, loosen, missingIn, packageName } from './exports.js';
import { condaInstaller, pythonIn } from './installer.js';
import { solve, unpack } from './micromamba.js';

export interface CondaRequest {
  readonly file: string;
  readonly channels: readonly string[];
  readonly specs: readonly WrittenLine[];
  readonly pip: Requirements;
  readonly variables: Readonly<Record<string, string>>;
  /** Those to solve for besides this machine's. */
  readonly platforms: readonly string[];
}

/** Clusters and CI have it, so a lock that is made elsewhere covers it too if it can. */
const USUAL_PLATFORM = 'linux-64';
const PLATFORMS_FOR_UV: Readonly<Record<string, string>> = {
  'linux-64': 'x86_64-manylinux_2_28',
  'linux-aarch64': 'aarch64-manylinux_2_28',
  'osx-64': 'x86_64-apple-darwin',
  'osx-arm64': 'aarch64-apple-darwin',
};

export async function lockConda(
  request: CondaRequest,
  project: EnvironmentFiles,
  workspace: Workspace,
): Promise<LockedEnvironment> {
  const { file, variables } = request;
  const { locals } = request.pip;
  const pip = request.pip.lines.filter((line) => !isPlaceholder(line));
  for (const address of [...request.channels, ...request.specs.map(({ text }) => text)])
    if (publicAddress(address) !== address || /\$\{?\w/.test(address))
      throw new Error(
        `${file} has a login or a variable in the address ${publicAddress(address)}. Take it out, and save a login with \`micromamba auth login\``,
      );
  const named = request.channels.filter((name) => name !== 'nodefaults');
  const channels = [
    ...new Set(
      named.length > 0 ? named.map((name) => (name === 'defaults' ? 'conda-forge' : name)) : ['conda-forge'],
    ),
  ];
  const listed = request.specs.map(({ text }) => normalSpec(text));
  const needsPython =
    (pip.length > 0 || locals.length > 0) && !listed.some((spec) => packageName(spec) === 'python');
  const specs = [...new Set([...listed, ...(needsPython ? ['python'] : [])])].sort();
  const platforms = [...new Set(request.platforms)].filter((name) => !name.startsWith('win')).sort();

  const question = { ask: 'the packages of a conda environment', channels, specs, pip, platforms };
  const solved = await workspace.ask(question, async () => {
    if (named.includes('defaults'))
      project.notify(`${file}: conda-forge is used in place of the channel "defaults"`);
    const found: Record<string, PlatformPackages> = {};
    for (const platform of new Set([
      thisPlatform(),
      ...(platforms.length > 0 ? platforms : [USUAL_PLATFORM]),
    ])) {
      try {
        const conda = await solveLoosely(request, specs, channels, platform, project, workspace);
        if (pip.length > 0 && platform === thisPlatform())
          await unpack(conda, `${workspace.folder}/conda`, workspace);
        found[platform] = { conda, pip: pip.length > 0 ? await pinPip(file, pip, platform, workspace) : [] };
      } catch (error) {
        if (error instanceof Fault || platform === thisPlatform() || platforms.includes(platform))
          throw error;
        project.notify(`${file} has no solution for ${platform}, so its steps cannot run there`);
      }
    }
    return found;
  });
  return {
    installer: condaInstaller,
    lock: condaLockText({ platforms: solved, variables, locals }),
    sources: sourcesOfAll(locals),
  };
}

function normalSpec(spec: string): string {
  return spec
    .replace(/^defaults(\/[\w-]+)?::/, '')
    .replace(/\s*([<>=!~,|]+)\s*/g, '$1')
    .replace(/\s+/g, ' ');
}

async function solveLoosely(
  { file, specs: lines }: CondaRequest,
  written: readonly string[],
  channels: readonly string[],
  platform: string,
  project: EnvironmentFiles,
  workspace: Workspace,
): Promise<string[]> {
  for (let specs = written; ; ) {
    const solved = await solve(specs, channels, platform, workspace);
    if ('packages' in solved) {
      const changes = describeChanges(written, specs, solved.packages);
      if (changes)
        project.notify(`${file} cannot be installed on ${platform} exactly as it is written. ${changes}`);
      return solved.packages;
    }
    const next = loosen(specs, solved.conflict, isExport(written));
    if (!next) {
      const missing = missingIn(solved.conflict);
      const absent = lines.filter(({ text }) => missing.has(packageName(text)));
      const places = absent.map(
        (line) => `${placeOf(line)}: "${line.text}" is not in ${channels.join(' or ')} for ${platform}\n`,
      );
      throw new Error(
        absent.length > 0
          ? `${places.join('')}Check the name, loosen the version, or name its channel in environment.yml`
          : `${file} has no solution for ${platform}. ${solved.conflict.slice(0, 3000)}`,
      );
    }
    specs = next;
  }
}

/** What pip would add. As under conda, a package that conda has installed stays if it meets the requirements. */
async function pinPip(
  file: string,
  lines: readonly string[],
  platform: string,
  workspace: Workspace,
): Promise<string[]> {
  const prefix = `${workspace.folder}/conda`;
  const { executable } = (await pythonIn(prefix, workspace)).interpreter;
  const other =
    platform === thisPlatform() ? [] : [`--python-platform=${PLATFORMS_FOR_UV[platform] ?? platform}`];
  const args = ['pip', 'install', '--dry-run', `--python=${executable}`, ...other];
  const { attempt, forLock } = await runResolver([...args, '-r'], lines, [prefix], workspace);
  if (attempt.exitCode !== 0) {
    const reason = uvErrorMessage(attempt);
    throw new Error(`the pip packages of ${file}: ${reason}${linesAtFault(reason, lines)}`);
  }
  const marked = (sign: string): string[] =>
    attempt.stderr.split('\n').flatMap((line) => (line.startsWith(` ${sign} `) ? line.slice(3).trim() : []));
  const present = marked('-').map((line) => line.replace(/ \(from .*/, ''));
  const pins = marked('+')
    .filter((line) => !present.includes(line))
    .map((line) => forLock(line.replace(/==\S+ \(from (.*)\)$/, ' @ $1')));
  return pins.length > 0 ? [...lines.filter((line) => line.startsWith('-')), ...pins] : [];
}
