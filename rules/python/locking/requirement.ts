// Parsing a PEP 508 requirement, and evaluating its marker for Linux.

import { canonicalName } from '../package-name.js';
import { normalVersion, satisfies } from './versions.js';

export interface Requirement {
  /** Normalised, as by `canonicalName`. */
  readonly name: string;
  readonly extras: readonly string[];
  /** Without spaces. Empty for any version. */
  readonly specifier: string;
  readonly marker: string;
}

const REQUIREMENT = /^([A-Za-z0-9][\w.-]*) ?(?:\[([^\]]*)\])? ?\(? ?([<>=!~][^;()]*)?\)? ?(?:;(.*))?$/s;
const TOKEN = /'[^']*'|"[^"]*"|[<>=!~]+|not\s+in\b|[\w.]+|[()]/g;
/** Limits the recursion over brackets. The longest markers that uv writes have a few hundred tokens. */
const MAX_TOKENS = 1000;

/** Undefined for an option, a URL, or anything else that is not a plain requirement. */
export function parseRequirement(line: string): Requirement | undefined {
  const [, name, extras = '', specifier = '', marker = ''] =
    REQUIREMENT.exec(line.trim().replace(/\s+/g, ' ')) ?? [];
  if (name === undefined) return undefined;
  return {
    name: canonicalName(name),
    extras: (extras.match(/[\w.-]+/g) ?? []).map(canonicalName),
    specifier: specifier.replaceAll(' ', ''),
    marker: marker.trim(),
  };
}

/** Whether the requirement's marker is true. `python` is a full version, such as `3.6.3`. */
export function markerApplies({ name, marker }: Requirement, python: string, extra = ''): boolean {
  const tokens: string[] = marker.match(TOKEN) ?? [];
  if (tokens.length > MAX_TOKENS) throw new Error(`the marker of ${name} is too long to read`);
  const variables = new Map(
    Object.entries({
      python_version: python.split('.').slice(0, 2).join('.'),
      python_full_version: python,
      implementation_version: python,
      os_name: 'posix',
      sys_platform: python.startsWith('2') ? 'linux2' : 'linux',
      platform_system: 'Linux',
      platform_machine: 'x86_64',
      platform_python_implementation: 'CPython',
      python_implementation: 'CPython',
      implementation_name: 'cpython',
      extra,
    }),
  );
  const value = (token = ''): string =>
    /^['"]/.test(token) ? token.slice(1, -1) : (variables.get(token.replaceAll('.', '_')) ?? '');
  const joined = (word: string, part: () => boolean): boolean[] => {
    const parts = [part()];
    while (tokens[0] === word && tokens.shift()) parts.push(part());
    return parts;
  };
  const expression = (): boolean => joined('or', () => joined('and', term).every(Boolean)).some(Boolean);
  const term = (): boolean => {
    if (tokens[0] === '(') {
      tokens.shift();
      const inner = expression();
      tokens.shift();
      return inner;
    }
    const [left, operator = '', right] = tokens.splice(0, 3);
    const normalise = left === 'extra' || right === 'extra' ? canonicalName : String;
    return compare(normalise(value(left)), operator, normalise(value(right)));
  };
  return tokens.length === 0 || expression();
}

function compare(left: string, operator: string, right: string): boolean {
  if (operator.endsWith('in')) return right.includes(left) === (operator === 'in');
  if (normalVersion(left) !== undefined && /^\d/.test(right)) return satisfies(left, operator + right);
  return operator === '!=' ? left !== right : operator.startsWith('==') && left === right;
}
