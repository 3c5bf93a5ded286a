// Running uv, and installing it if the machine has none.

import os from 'node:os';
import { buffer } from 'node:stream/consumers';
import {
  addressText,
  Fault,
  type Finished,
  replaceAddresses,
  type Workspace,
  withoutLogins,
} from '../../../src/index.js';
import { zipMembers } from '../../lib/files/zip.js';

type Variables = Readonly<Record<string, string>>;

const VERSION = '0.13.15';
/** The user's index, proxy and certificate settings. None of them enters a key or a lock. */
const SETTINGS = ['UV_*', 'PIP_*', 'XDG_*', 'NETRC', 'OPENBLAS_*'];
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
    env: { ...indexVariables(workspace), ...env },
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
  const program = workspace.host.realPath(await findUv(workspace));
  return workspace.run({
    argv: [program, '--no-config', ...args],
    env: { ...sandboxIndexVariables(workspace), ...env, UV_CACHE_DIR: 'uv-cache' },
    passEnv: ['UV_*INDEX*', 'UV_NATIVE_TLS', 'UV_SYSTEM_CERTS', 'UV_HTTP_*', 'OPENBLAS_*'],
    sandbox: {
      folder: 'build',
      network: true,
      expose: [program, ...workspace.host.certificateFiles(), ...expose],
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
 * The sandbox does not get UV_INDEX_NAME_PASSWORD. So a named index's login is put in its URL, which the
 * engine then points at its credential gateway.
 */
export function sandboxIndexVariables(workspace: Workspace): Variables {
  const { variable } = workspace.host;
  const withLogin = (entry: string, name: string): string => {
    const stem = `UV_INDEX_${name.toUpperCase().replace(/[^A-Z\d]/g, '_')}`;
    const parts = [variable(`${stem}_USERNAME`) ?? '', variable(`${stem}_PASSWORD`) ?? ''];
    const login = parts.map(encodeURIComponent).join(':');
    return login === ':' ? entry : replaceAddresses(entry, (address) => addressText({ ...address, login }));
  };
  const named = ['UV_INDEX', 'UV_DEFAULT_INDEX'].flatMap((name) => {
    const value = variable(name)?.replace(/(?<!\S)([\w.-]+)=\S+/g, withLogin);
    return value ? [[name, value]] : [];
  });
  return { ...indexVariables(workspace), ...Object.fromEntries(named) };
}

function indexVariables({ offline, host }: Workspace): Variables {
  const pipIndex = host.variable('PIP_INDEX_URL');
  const hasUvIndex = host.variable('UV_INDEX_URL') || host.variable('UV_DEFAULT_INDEX');
  return {
    NO_COLOR: '1',
    UV_NO_PROGRESS: '1',
    ...(offline && { UV_OFFLINE: '1' }),
    ...(pipIndex && !hasUvIndex && { UV_DEFAULT_INDEX: pipIndex }),
  };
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
