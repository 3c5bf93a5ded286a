// `cmbuild shell PATH`: a shell, a command or a Jupyter kernel in the environment of a revived path or a target.

import type { PackCommand } from '../../../src/index.js';
import { refuseSource } from '../../lib/pipelines/template-values.js';
import { registerKernel, runKernel } from './kernel.js';

export const shell: PackCommand = {
  description:
    "Opens a shell in the environment that `cmbuild revive PATH` ended with, old or new, or in that of a target. It runs the command after `--` instead, if there is one. A revived project's packages are a stranger's, so they run in the sandbox: they can change the project's files, but see no hidden file at its top, no home folder and no network.",
  operands: ['<path|target[:item]>', '[command...]'],
  flags: {
    kernel: { help: 'register the environment with Jupyter as a kernel, and open no shell' },
    network: { help: 'let the sandbox use the network' },
    'connection-file': { value: 'FILE', help: 'run the kernel. Jupyter passes this' },
  },
  yieldsToTarget: true,
  notes: 'Exit status: that of the shell or the command.',
  example: 'cmbuild shell old.ipynb -- python -V',

  async run(call) {
    const [name = '', ...command] = call.words;
    const { kernel, network, 'connection-file': connectionFile } = call.flags;
    if (call.flags['dry-run'])
      refuseSource('shell does not take -n', '`cmbuild why` says what would be built.');
    if (kernel && command.length > 0) refuseSource('--kernel runs no command', 'Pass one of them.');
    const environment = await call.environmentOf(name);
    if (kernel) return registerKernel(call, name, environment);
    if (typeof connectionFile === 'string') return runKernel(call, environment, connectionFile);
    return environment.run(command, { network: network === true });
  },
};
