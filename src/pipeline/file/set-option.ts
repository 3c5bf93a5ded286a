// `--set path=value`, applied to the pipeline file's values.

import type { Value } from '../../api/value.js';
import { isRecord } from '../../api/value.js';
import { usageError } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { suggest } from '../../text/suggest.js';
import { Document, spelled } from './document.js';

type Fields = Readonly<Record<string, Value>>;

const TOP_FIELDS = 'vars llm budget environment runtime remote pools slurm targets default'.split(' ');

/** Gives the value for a text. `name` is for messages, and `before` is the value that it replaces. */
type Reader = (text: string, name: string, before: Value | undefined) => Value;

const readValue: Reader = (text, name) =>
  /^[[{]/.test(text) ? new Document(name, Buffer.from(text)).value : spelled(text);

export function applySet(root: Fields, assignment: string, read = readValue): Fields {
  const equals = assignment.indexOf('=');
  if (equals < 1) throw usageError(`--set ${assignment} has no value`, 'Write it as --set vars.NAME=VALUE.');
  const path = assignment.slice(0, equals).split('.');
  if (path.length > LIMITS.pipelineDepth)
    throw usageError(`--set ${path[0]}.… is nested more than ${LIMITS.pipelineDepth} deep, the limit`);
  const text = assignment.slice(equals + 1);
  const value = (before: Value | undefined): Value => read(text, `--set ${path.join('.')}`, before);

  const change = (node: Value | undefined, depth: number): Fields => {
    const fields = isRecord(node) ? node : {};
    const name = path[depth] ?? '';
    // A new variable or target must be a typing mistake, since nothing would read it.
    const known = depth === 0 ? TOP_FIELDS : Object.keys(fields);
    if (
      (depth === 0 || (depth === 1 && ['vars', 'targets'].includes(path[0] ?? ''))) &&
      !known.includes(name)
    ) {
      const isVariable = depth === 0 && isRecord(root.vars) && Object.hasOwn(root.vars, name);
      throw usageError(
        `--set ${path.join('.')}: the pipeline has no "${path.slice(0, depth + 1).join('.')}"`,
        isVariable ? `Did you mean "vars.${name}"?` : suggest(name, known),
      );
    }
    return {
      ...fields,
      [name]: depth === path.length - 1 ? value(fields[name]) : change(fields[name], depth + 1),
    };
  };
  return change(root, 0);
}
