// Running uv, and installing it if the machine has none.

import os from 'node:os';
import { buffer } from 'node:stream/consumers';
import { Fault, type Finished, type Workspace, withoutLogins } from '../../../src/index.js';
import { zipMembers } from '../../lib/files/zip.js';
import { knownPackages } from '../packages.js';
import { addressOf, indexSettings } from '../releases/index-settings.js';

type Variables = Readonly<Record<string, string>>;

const VERSION = '0.13.15';
/** The user's index, proxy and certificate settings. None of them enters a key or a lock. */
const SETTINGS = ['UV_*', 'PIP_*', 'XDG_*', 'NETRC', 'OPENBLAS_*'];
const MOST_BUILD_RETRIES = 3;
const UNREACHABLE =
  /Failed to (fetch|download(?! and build))|Request failed|error sending request|dns error|Network connectivity is disabled|No space left|authentication credentials/i;

/** For work that runs no package's code. Paths in `args` must be absolute. */
export async function uv(
  workspace: Workspace,
  args: readonly string[],
  env: Variables = {},
): Promise<Finished> {
  // It runs from `/`, so that no pyproject.toml above the step's folder is read.
  return workspace.run({
    argv: [await findUv(workspace), '--directory', '/', ...args],
    env: { ...(await indexVariables(workspace)), ...(await certificateVariable(workspace)), ...env },
    passEnv: SETTINGS,
    onHost: true,
  });
}

/**
 * For work that builds packages from source, which runs their code. It gets the sandbox, and a
 * cache of its own that nothing else will trust. Paths in `args` are from the workspace's `build`.
 */
export async function sandboxedUv(
  workspace: Workspace,
  args: readonly string[],
  expose: readonly string[],
  env: Variables,
): Promise<Finished> {
  const extra: Record<string, string[]> = {};
  let finished = await runInSandbox(workspace, ['--no-config', ...args], expose, env);
  for (let retries = 0; finished.exitCode !== 0 && retries < MOST_BUILD_RETRIES; retries++) {
    const { name, needs } = undeclaredBuildNeed(finished.stderr) ?? {};
    if (name === undefined || needs === undefined || extra[name]?.includes(needs)) break;
    extra[name] = [...(extra[name] ?? []), needs];
    const entries = Object.entries(extra).map((entry) =>
      entry.map((part) => JSON.stringify(part)).join(' = '),
    );
    workspace.write('build/extra.toml', ['[extra-build-dependencies]', ...entries].join('\n'));
    const again = await runInSandbox(workspace, ['--config-file=extra.toml', ...args], expose, env);
    // An older uv does not have the setting.
    if (again.stderr.includes('extra.toml')) break;
    finished = again;
  }
  return finished;
}

/** An old setup.py may import what used to be installed anyway. Only a well-known package is supplied. */
function undeclaredBuildNeed(output: string): { name: string; needs: string | undefined } | undefined {
  const name = /Failed to (?:download and )?build `([a-z0-9][a-z0-9-]*)/.exec(output)?.[1];
  const module = [...output.matchAll(/No module named '(\w+)'/g)].at(-1)?.[1] ?? '';
  const needs = module === 'pkg_resources' ? 'setuptools<81' : knownPackages().packages.get(module);
  return name === undefined ? undefined : { name, needs };
}

async function runInSandbox(
  workspace: Workspace,
  args: readonly string[],
  expose: readonly string[],
  env: Variables,
): Promise<Finished> {
  const program = workspace.host.realPath(await findUv(workspace));
  return workspace.run({
    argv: [program, ...args],
    env: {
      ...(await sandboxIndexVariables(workspace)),
      ...(await certificateVariable(workspace)),
      ...env,
      UV_CACHE_DIR: 'uv-cache',
    },
    passEnv: ['UV_*INDEX*', 'UV_NATIVE_TLS', 'UV_SYSTEM_CERTS', 'UV_HTTP_*', 'OPENBLAS_*'],
    sandbox: {
      folder: 'build',
      network: true,
      expose: [
        program,
        ...workspace.host.certificateFiles(),
        ...(await pipCertificate(workspace)),
        ...expose,
      ],
    },
    onHost: true,
  });
}

/** uv's error message on one line. Throws a `Fault` instead if the network, the disk or a limit is the cause. */
export function uvErrorMessage({ stderr, stopped }: Finished): string {
  const text = withoutLogins(stderr.slice(Math.max(0, stderr.search(/^\s*(error|×)/m))))
    .replace(/[×╰─▶├│]/g, ' ')
    .replace(/\s+/g, ' ')
    .trim();
  if (stopped) throw new Fault(`uv was stopped at the ${stopped} limit`);
  if (UNREACHABLE.test(text))
    throw new Fault(`uv could not reach the package index, or write what it got: ${text.slice(0, 600)}`);
  return text.slice(0, 1000);
}

/**
 * The sandbox gets neither the user's files of settings nor UV_INDEX_NAME_PASSWORD. So each index is given by a
 * variable, with its login in its URL, which the engine then points at its credential gateway.
 */
export async function sandboxIndexVariables(workspace: Workspace): Promise<Variables> {
  const { main, extra, pip } = await indexSettings(workspace.host);
  const trusted = pip?.get('trusted-host');
  return {
    ...(await indexVariables(workspace)),
    ...(main && {
      UV_DEFAULT_INDEX: main,
      PIP_INDEX_URL: workspace.host.variable('PIP_INDEX_URL') || addressOf(main),
    }),
    ...(extra.length > 0 && { UV_INDEX: extra.join(' ') }),
    ...(trusted && { PIP_TRUSTED_HOST: trusted }),
  };
}

/** uv reads its own settings, and none of pip's. */
async function indexVariables({ offline, host }: Workspace): Promise<Variables> {
  const { main, pip } = await indexSettings(host);
  const trusted = host.variable('UV_INSECURE_HOST') ? undefined : pip?.get('trusted-host');
  return {
    NO_COLOR: '1',
    UV_NO_PROGRESS: '1',
    ...(offline && { UV_OFFLINE: '1' }),
    ...(pip && main && { UV_DEFAULT_INDEX: main }),
    ...(trusted && { UV_INSECURE_HOST: trusted }),
  };
}

async function certificateVariable(workspace: Workspace): Promise<Variables> {
  return Object.fromEntries((await pipCertificate(workspace)).map((path) => ['SSL_CERT_FILE', path]));
}

/** The bundle that pip trusts for its index, unless uv has been given one. */
async function pipCertificate({ host }: Workspace): Promise<string[]> {
  const path = host.variable('SSL_CERT_FILE') ? undefined : (await indexSettings(host)).pip?.get('cert');
  return path?.startsWith('/') && host.stat(path)?.kind === 'file' ? [path] : [];
}

export async function findUv(workspace: Workspace): Promise<string> {
  const found = workspace.host.which('uv');
  if (found) return found;
  const folder = await workspace.tool(`uv-${VERSION}`, async (into) => {
    if (workspace.offline) throw new Fault('uv is not installed, and --offline forbids fetching it');
    // pip knows the user's index and proxy, but not every Python comes with it.
    const argv = [
      'python3',
      '-m',
      'pip',
      'install',
      '--quiet',
      '--no-deps',
      '--only-binary=:all:',
      '--target',
      into,
      `uv==${VERSION}`,
    ];
    await workspace.run({ argv, passEnv: SETTINGS, onHost: true });
    if (!workspace.fs.stat(`${into}/bin/uv`)) await downloadUv(into, workspace);
  });
  return `${folder}/bin/uv`;
}

async function downloadUv(folder: string, workspace: Workspace): Promise<void> {
  try {
    const index = await import('../releases/package-index.js');
    const arm = os.arch() === 'arm64';
    const platform =
      os.platform() === 'darwin'
        ? `macosx.*${arm ? 'arm64' : 'x86_64'}`
        : `musllinux.*${arm ? 'aarch64' : 'x86_64'}`;
    const wheel = (await index.listFiles('uv', workspace))?.find(
      ({ filename }) =>
        filename.startsWith(`uv-${VERSION}-`) && new RegExp(`${platform}\\.whl$`).test(filename),
    );
    if (!wheel) throw new Error('the index has no build of it for this machine');
    if (wheel.sha256 === null) throw new Error('the index gives no digest to check it against');
    const path = `${folder}/uv.whl`;
    await index.download(wheel, path, workspace);
    let program: Buffer | undefined;
    for await (const member of zipMembers(workspace.fs, path))
      if (member.name.endsWith('/scripts/uv')) program = await buffer(await member.open());
    if (!program) throw new Error('its wheel holds no program');
    workspace.fs.remove(path);
    workspace.fs.write(`${folder}/bin/uv`, program, { executable: true });
  } catch (error) {
    throw new Fault(
      `cannot fetch uv (${error instanceof Error ? error.message : error}). Install it yourself, as with \`pipx install uv\``,
      { cause: error },
    );
  }
}
