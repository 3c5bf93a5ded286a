// Decides which failures of a cell's shell commands count as an error of that cell.

import { isRecord, printable, type Value } from '../../../src/index.js';
import type { FailedCommand } from '../../compare/index.js';
import { objectsIn } from '../../lib/json.js';

export interface CommandEnd extends Omit<FailedCommand, 'cell'> {
  /** It was run by `!` or a magic. Code that calls `os.system` or `subprocess` may handle the failure itself. */
  readonly isMagic: boolean;
}

export const COMMANDS_FILE = new URL('./commands.py', import.meta.url);
export const COMMAND_ERROR = 'CommandFailed';

/** These install, download, list, search or tidy up. If the notebook needed what they do, a later cell fails. */
export const HARMLESS =
  /^(sudo +)?(\S*\/)?((python[\d.]* +-m +)?pip[\d.]*|(python[\d.]* +-m +)?(spacy +download|nltk\.downloader)|(uv|conda|mamba)(?! +run)|apt|apt-get|brew|wget|curl|gdown|kaggle|git +clone|nvidia-smi|nvcc|jupyter(?!.*execute)|ls|dir|tree|which|type|[ef]?grep|diff|cmp|test|mkdir|rm|rmdir|ln|open|say|clear)(\s|$)/;
const QUOTED_LINES = 12;

/** `payload` is that of the kernel's reply, to which commands.py adds. */
export function commandsIn(payload: Value | undefined): CommandEnd[] {
  return objectsIn(payload)
    .filter((each) => isRecord(each) && each.source === 'cmbuild')
    .slice(0, 100)
    .map((each) => {
      const command = printable(String(each.command)).trim().slice(0, 300);
      const is_harmless = command
        .split(/&&|;|\n/)
        .every((part) => HARMLESS.test(part.trim()) || /^\s*(cd\s|$)/.test(part));
      return { command, status: Number(each.status), is_harmless, isMagic: each.is_magic === true };
    });
}

/** `output` is what the cell has printed. Its last line comes first, since that usually names the cause. */
export function errorOf(
  commands: readonly CommandEnd[],
  output: string,
): { type: string; message: string } | undefined {
  const failed = commands.find(({ isMagic, is_harmless }) => isMagic && !is_harmless);
  const lines = printable(output)
    .split(/[\r\n]+/)
    .filter((line) => line.trim() !== '')
    .slice(-QUOTED_LINES);
  const first = `\`${failed?.command}\` ended with exit status ${failed?.status}${lines.length > 0 ? `: ${lines.at(-1)}` : ''}`;
  return failed && { type: COMMAND_ERROR, message: [first, ...(lines.length > 1 ? lines : [])].join('\n') };
}

/** Whether the saved output of a cell shows the same failure as this error's message. */
export function showsFailure(saved: string, message: string): boolean {
  const [, line = ''] = /^`.*` ended with exit status -?\d+: (.*)/.exec(message) ?? [];
  const cause = line.slice(line.lastIndexOf(': ') + 1).trim();
  return (
    /error|not found|no such|denied|cannot|fail|usage/i.test(line) &&
    cause.length > 3 &&
    saved.includes(cause)
  );
}
