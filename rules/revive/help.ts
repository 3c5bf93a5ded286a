// The operands and flags of `cmbuild revive`, with their help.

import type { PackCommand } from '../../src/index.js';

export const help: Omit<PackCommand, 'run'> = {
  description: `Makes old notebooks run again, and says whether their results still hold. A path is a notebook, a script, or a project's folder, whose notebooks, scripts and tests are run and whose modules are repaired too. It leaves one patch, a locked environment and a report. Without --write, the originals are never changed.`,
  operands: ['<path...>'],
  flags: {
    write: { help: 'apply the patch. The files have to be in a clean git work tree' },
    strategy: {
      value: 'NAME',
      help: "upgrade edits the code for today's libraries. downgrade uses the Python and libraries of the notebook's date. auto takes the first that works. The default is like auto, but tries old libraries only where they can help, and with no model",
    },
    compare: {
      help: 'also compare variables with those of the original on its old libraries, and name the first cell after which they differ',
    },
    'no-reference': {
      help: 'never run the original on its old libraries: compare only with the saved outputs and committed files',
    },
    repair: {
      value: 'METHOD',
      help: 'catalogue uses no model; file and cell show a model the exception; agent lets it look into the kernel. The default, auto, is catalogue, and then cell if there is a model',
    },
    llm: {
      value: 'NAME',
      help: "a model's name, or none. OPENAI_BASE_URL names a server other than OpenAI's. `cmbuild doctor --llm` lists its models. Default: none",
    },
    'trust-folder': {
      help: 'this folder is your own: use its .env, cmbuild.lock, rules/ and cache/, and the profiles of its pipeline.yaml, which --llm then names. -f FILE says the same',
    },
    interactive: { help: "accept or reject each of the agent's edits, or answer it with a hint" },
    reviewer: { value: 'NAME', help: "a second model, which has to accept the agent's repair" },
    tools: {
      value: 'LIST',
      help: "the agent's tools, from run,describe,lookup,files,read,edit,insert,move,undo",
    },
    calling: {
      value: 'FORM',
      help: 'native, or text for a model that cannot call tools. The default, auto, tries both',
    },
    catalogue: {
      value: 'FILE',
      multiple: true,
      help: 'your own entries, which are tried before the built-in ones',
    },
    'fix-drift': {
      help: 'fix code that silently does something else now, even if the notebook may be newer than the change',
    },
    date: { value: 'YYYY-MM-DD', help: 'when the notebooks last ran, if not as they or git say' },
    releases: { value: 'FILE', help: 'a table of release dates, for a package index that gives none' },
    network: { help: 'let the notebooks use the network, and record what they download for later runs' },
    set: {
      value: 'vars.NAME=VALUE',
      multiple: true,
      help: 'change timeout (1h), memory (8G), rounds (10), steps (30), tolerance (0.00001), checkpoints (true), base, packages or dates',
    },
  },
  notes: 'Exit status: 1 if any notebook stays broken, and otherwise 3 if any result differs, or else 0.',
  example: 'cmbuild revive old.ipynb',
};
