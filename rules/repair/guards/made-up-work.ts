// Guards against a model's edit that makes up data or output, or puts code where the other guards cannot read it.

import { calledName, type Syntax } from '../../python/index.js';
import type { Code } from '../syntax/code.js';
import { type EditEffects, quote, type StatementEffects } from './statement-effects.js';

const WRITER =
  /^(to_(csv|json|parquet|pickle|excel|hdf|feather|msgpack|stata|sql)|save(txt|z|z_compressed|mat)?|tofile|dump|write_(text|bytes)|touch|im(save|write))$/;
const SHELL_WRITER = /^\s*(%%(writefile|file)\b|!.*\b(echo|printf|cat|seq|yes)\b.*>|!\s*touch\b).*/gm;
const RUNS_TEXT = /^(exec|eval|execfile|run_cell|run_cell_magic|run_code|run_path)$/;

/** `modules` is the code beside the notebook. An edit may take over a write from there, since that cannot be edited. */
export function fakesFile(change: EditEffects, modules: string): string | undefined {
  const writes = (node: Syntax): boolean =>
    node.type === 'call' &&
    ((WRITER.test(calledName(node)) && !modules.includes(`${node.child('function')?.text}(`)) ||
      (calledName(node) === 'open' && /[(,=]\s*['"][wax][bt+]*['"]/.test(node.text)));
  const holdsData = (node: Syntax): boolean =>
    node.type === 'call' &&
    /^(String|Bytes)IO$/.test(calledName(node)) &&
    node.all('string_content').some(({ text }) => /\n|\\n/.test(text));
  const inShell = ({ cells }: Code): string[] => cells.flatMap((text) => text.match(SHELL_WRITER) ?? []);
  const [old = [], fresh = []] = [change.before, change.after].map(inShell);
  const command = fresh.length > old.length ? fresh.find((line) => !old.includes(line)) : undefined;
  const node = extraNode(change, writes) ?? extraNode(change, holdsData);
  const where = node ? quote(node) : command && `\`${command.trim().slice(0, 100)}\``;
  return where && `it makes up a file that the notebook did not write (${where})`;
}

/** Finds a line of the old output that is now printed from a string. `hardCodesResult` finds numbers. */
export function printsOldOutput({ before, added, savedOutput }: EditEffects): string | undefined {
  const words = (text: string): string => text.trim().replace(/\s+/g, ' ');
  const known = words(before.cells.join('\n'));
  const lines = new Set(savedOutput.split('\n').map(words));
  const isCopied = (line: string): boolean => line.includes(' ') && lines.has(line) && !known.includes(line);
  const copy = added.find(({ nodes }) =>
    nodes.some(
      ({ type, text }) =>
        type === 'string_content' &&
        text
          .split(/\n|\\n/)
          .map(words)
          .some(isCopied),
    ),
  );
  return copy && `it hard-codes a result (${quote(copy.node)}) where the notebook computed one`;
}

export function hidesCode(change: EditEffects): string | undefined {
  // `eval` is also a method of data frames and of networks.
  const runsText = (node: Syntax): boolean =>
    node.type === 'exec_statement' ||
    (node.type === 'call' && RUNS_TEXT.test(calledName(node)) && !/\.eval\s*\(/.test(node.text));
  const node = extraNode(change, runsText);
  return node && `it runs code from a string, which cannot be checked (${quote(node)})`;
}

/** A node of a kind that the new statements have more of than those that they replace. */
function extraNode({ removed, added }: EditEffects, test: (node: Syntax) => boolean): Syntax | undefined {
  const found = (statements: readonly StatementEffects[]): Syntax[] =>
    statements.flatMap(({ nodes }) => nodes.filter(test));
  const [old, fresh] = [found(removed), found(added)];
  return fresh.length > old.length
    ? fresh.find(({ text }) => !old.some((node) => node.text === text))
    : undefined;
}
