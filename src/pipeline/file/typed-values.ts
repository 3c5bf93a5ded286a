// The pipeline's values with their YAML types. Elsewhere a scalar keeps its spelling, so 3.10 and "3.10" are both text.

import { unquoted, unquotedText } from '../../api/runner.js';
import { isList, isRecord, type Value } from '../../api/value.js';
import { fieldOf, Templates } from '../expressions/template.js';
import { Document, type Path, spelled } from './document.js';
import { applySet } from './set-option.js';
import { withVarsFromFiles } from './vars-files.js';

type Fields = Readonly<Record<string, Value>>;

/** The numbers and booleans of YAML 1.2. */
const NOT_TEXT =
  /^([-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?|0x[\da-fA-F]+|0o[0-7]+|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)|true|True|TRUE|false|False|FALSE)$/;

/** Its values are right only where they are `unquoted`. Pass them to `withTypes`. */
export class TypedValues {
  readonly templates: Templates;
  private readonly root: Fields;

  constructor(
    document: Document,
    sets: readonly string[],
    readFile: Parameters<typeof withVarsFromFiles>[2],
  ) {
    const typedValue = (file: Document): Value => file.mapScalars(typedScalar);
    const written = typedValue(document);
    this.root = sets.reduce(
      (root, set) => applySet(root, set, typedSetting),
      withVarsFromFiles(isRecord(written) ? written : {}, document, readFile, typedValue),
    );
    const vars: Record<string, Value> = {};
    this.templates = new Templates(document, vars);
    for (const [name, value] of Object.entries(isRecord(this.root.vars) ? this.root.vars : {}))
      vars[name] = this.templates.fill(value, ['vars', name]);
  }

  at(path: Path): Value {
    return path.map(String).reduce<Value | undefined>(fieldOf, this.root) ?? null;
  }
}

/** What text that has no quotes means. */
export function typedScalar(text: string): Value {
  const value = spelled(text);
  return typeof value === 'string' && NOT_TEXT.test(text) ? unquoted(text) : value;
}

/** `plain`, with the scalars that `typed` has as `unquoted`. */
export function withTypes(plain: Value, typed: Value | undefined): Value {
  if (isList(plain)) return plain.map((item, index) => withTypes(item, fieldOf(typed, String(index))));
  if (!isRecord(plain))
    return typeof plain === 'string' && unquotedText(typed) === plain ? unquoted(plain) : plain;
  return Object.fromEntries(
    Object.entries(plain).map(([name, item]) => [name, withTypes(item, fieldOf(typed, name))]),
  );
}

/** A shell has taken off any quotes, so what the file has as text stays text. */
function typedSetting(text: string, name: string, before: Value | undefined): Value {
  if (/^[[{]/.test(text)) return new Document(name, Buffer.from(text)).mapScalars(typedScalar);
  return typeof before === 'string' && !before.includes('${{') ? text : typedScalar(text);
}
