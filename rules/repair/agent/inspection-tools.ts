// The agent's tools that inspect the kernel: run, describe, lookup and files. Each works on a throwaway copy of it.

import type { OpenKernel } from '../../notebook/index.js';
import { NotebookPass } from '../../notebook/index.js';
import { normaliseOutput } from '../llm/exception-text.js';
import type { RepairSession } from '../repair-session.js';
import type { Call } from './tool-calls.js';

export const INSPECTION_FILE = new URL('./inspection_tools.py', import.meta.url);
const NAME = /^[\p{L}_][\p{L}\p{N}_]*(\.[\p{L}_][\p{L}\p{N}_]*)*$/u;

/** Gives what the tool printed, or a string that tells the model why there is no output. */
export async function inspectKernel(
  { kernel }: RepairSession,
  { tool, args }: Call,
  seconds: number,
): Promise<{ printed: string } | string> {
  const { code = '', part = 'signature' } = args;
  const name = args.name?.trim().replace(/\(\)$/, '');
  // An expression would run any code, for an agent that may not have been given `run`.
  if (name !== undefined && !NAME.test(name)) return 'Give a name, with nothing in it but words and dots.';
  const sourceFor = ({ kernel }: OpenKernel): string => {
    const values = name === undefined ? [kernel.root] : tool === 'lookup' ? [name, part] : [name];
    const json = JSON.stringify(JSON.stringify(values));
    return tool === 'run' ? code : `__cmbuild_look__("${tool}", __import__("json").loads(${json}))`;
  };
  let printed = '';
  const end = await kernel.runAndUndo((opened) => {
    const pass = new NotebookPass(
      [{ cell_type: 'code', source: sourceFor(opened), metadata: {} }],
      (text) => {
        printed += text;
      },
    );
    return pass.run((text, onOutput) => opened.runCell(text, onOutput, seconds));
  });
  if (end?.kind === 'cell_timeout') return `It was stopped after ${seconds} s.`;
  if (end) return 'It ended the kernel, which has been put back as it was.';
  const text = normaliseOutput(printed.replace(/^--- cell 1\n/, '')).replace(
    /Cell In ?\[\d+\]|<ipython-input-[\w-]+>/g,
    'Cell',
  );
  return text === '' ? 'It printed nothing.' : { printed: text };
}
