// Runs a command on a cluster's node, with a gateway on that node's loopback.
// Usage: node on-node.js COMMAND..., with the gateway's state as JSON in CMBUILD_GATEWAY.

import { constants } from 'node:os';
import { execa } from 'execa';
import { errorCode } from '../../errors.js';
import { Gateway } from './gateway.js';

const { CMBUILD_GATEWAY: state = '{}', ...all } = process.env;
const { variables, ...served } = JSON.parse(state);
// The gateway itself uses the user's own settings, and the command uses those that it was given.
for (const [name, value] of Object.entries(variables)) {
  if (typeof value === 'string') process.env[name] = value;
  else delete process.env[name];
}
await new Gateway((text) => process.stderr.write(`${text}\n`), served).listen().catch((error) => {
  // The build or another of the step's commands is on this machine, and serves the same addresses.
  if (errorCode(error) !== 'EADDRINUSE') throw error;
});
const [program = '', ...words] = process.argv.slice(2);
// Slurm signals every process of the job, so the signal need not be forwarded.
process.on('SIGTERM', () => undefined);
const { exitCode, signal } = await execa(program, words, {
  env: all,
  extendEnv: false,
  stdio: 'inherit',
  cleanup: false,
  reject: false,
});
process.exit(exitCode ?? (signal ? 128 + constants.signals[signal] : 127));
