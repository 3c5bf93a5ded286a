// An environment as a Jupyter kernel. Jupyter starts it through `cmbuild shell`, so it is in the sandbox too.

import { createHash } from 'node:crypto';
import { homedir, platform } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { type CommandCall, isRecord, type OpenEnvironment, printable } from '../../../src/index.js';
import { refuseSource } from '../../lib/pipelines/template-values.js';

const CHANNELS = ['shell', 'iopub', 'stdin', 'control', 'hb'];
/** The flags that decide which environment it is, and what it may do. */
const KEPT_FLAGS = ['file', 'cache-dir', 'set', 'network', 'unsandboxed', 'offline'];
const HAS_KERNEL = 'import sys\ntry:\n    import ipykernel\nexcept ImportError:\n    sys.exit(1)';
/** Writes the connection file where the kernel can read it. The file's key stays off the command line. */
const START = `import os, runpy, sys
name = os.path.join(os.environ["CMBUILD_SOCKETS"], "kernel.json")
sys.path[:] = filter(None, sys.path)
sys.argv[:] = ["ipykernel", "-f", name]
import json
with open(name, "w") as file:
    json.dump(dict(json.loads(os.environ.pop("CMBUILD_CONNECTION")), ip=name[:-5]), file)
runpy.run_module("ipykernel", run_name="__main__", alter_sys=True)`;

export async function registerKernel(
  call: CommandCall,
  word: string,
  environment: OpenEnvironment,
): Promise<number> {
  if ((await environment.run(['python', '-c', HAS_KERNEL], { network: false })) !== 0)
    refuseSource(`the environment of ${word} has no Jupyter kernel`, 'Add ipykernel to its requirements.');
  const path = resolve(call.directory, word);
  const label = call.host.stat(path) ? basename(path) : `${basename(call.directory)} ${word}`;
  const hash = createHash('sha256').update(path).digest('hex').slice(0, 6);
  const name = `cmbuild-${label
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 40)}-${hash}`;
  const flags = KEPT_FLAGS.flatMap((flag) =>
    [call.flags[flag] ?? []].flat().map((value) => (value === true ? `--${flag}` : `--${flag}=${value}`)),
  );
  const own = [
    'shell',
    `--directory=${call.directory}`,
    ...flags,
    '--connection-file={connection_file}',
    '--',
    word,
  ];
  const spec = {
    argv: [...call.program, ...own],
    display_name: `${label} (cmbuild)`,
    language: 'python',
    // A server that a desktop starts may lack the programs that cmbuild needs.
    env: { PATH: call.host.variable('PATH') ?? '' },
  };
  const file = join(jupyterFolder(call), 'kernels', name, 'kernel.json');
  call.writeFile(file, `${JSON.stringify(spec, null, 2)}\n`);
  const text = `Jupyter now has the kernel "${spec.display_name}". \`jupyter kernelspec remove ${name}\` removes it.\n`;
  call.print(call.flags.json ? `${JSON.stringify({ kernel: name, file })}\n` : printable(text));
  return 0;
}

/** The kernel listens on sockets in a folder, and cmbuild on Jupyter's ports, so the sandbox needs no network. */
export function runKernel(call: CommandCall, environment: OpenEnvironment, file: string): Promise<number> {
  const connection = readConnection(call, resolve(file));
  const address = String(connection.ip);
  const sockets = CHANNELS.map((channel) => Number(connection[`${channel}_port`])).map((port) => ({
    name: `kernel-${port}`,
    listen: connection.transport === 'ipc' ? { path: `${address}-${port}` } : { host: address, port },
  }));
  return environment.run(['python', '-c', START], {
    network: call.flags.network === true,
    env: { CMBUILD_CONNECTION: JSON.stringify({ ...connection, transport: 'ipc' }) },
    sockets,
  });
}

function readConnection({ host }: CommandCall, file: string) {
  try {
    const connection: unknown = JSON.parse(host.read(file).toString());
    if (isRecord(connection) && CHANNELS.every((channel) => Number.isInteger(connection[`${channel}_port`])))
      return connection;
  } catch {
    // The message below covers it.
  }
  return refuseSource(
    `${file} is not a connection file of Jupyter`,
    'Pass --kernel, and let Jupyter start it.',
  );
}

function jupyterFolder({ host }: CommandCall): string {
  const usual =
    platform() === 'darwin'
      ? join(homedir(), 'Library/Jupyter')
      : join(host.variable('XDG_DATA_HOME') || join(homedir(), '.local/share'), 'jupyter');
  return resolve(host.variable('JUPYTER_DATA_DIR') || usual);
}
