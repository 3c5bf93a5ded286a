// The format of requirements.lock, and the lines of a requirements file that a lock is made from.

import { withoutLogins } from '../../../src/index.js';
import { remedyForLine } from './frozen-lists.js';

export const LOCK_FILE = 'requirements.lock';
export const VERSION_SCHEMA = {
  type: 'string',
  title: 'Python 2.7, or 3.5 or later, such as "3.11"',
  pattern: '^(2\\.7|3\\.([5-9]|[1-9]\\d))(\\.\\d+)?$',
};

export interface Lock {
  readonly python: string;
  /** A package that does not build is skipped, instead of failing the installation. */
  readonly lenient: boolean;
  /** It is for one run, so compiling all its modules beforehand would cost more than it saves. */
  readonly uncompiled?: boolean;
  /** Lines of a requirements file. */
  readonly lines: readonly string[];
}

const HEADER = '# cmbuild lock 1';
const INDEX_OPTION = /^(-i|--index-url|--extra-index-url)[ =]|^(-f|--find-links)[ =]+https?:/;

export function isLock(text: string): boolean {
  return text.startsWith(HEADER);
}

export function parseLock(text: string): Lock {
  const python = /^# python: (\d(?:\.\d+){0,2})(?!\S)/m.exec(text)?.[1];
  if (!isLock(text) || !python)
    throw new Error(
      `${LOCK_FILE} must start with "${HEADER}" and "# python: VERSION", as python.lock writes it`,
    );
  return {
    python,
    lenient: /^# lenient$/m.test(text),
    uncompiled: /^# uncompiled$/m.test(text),
    lines: text.split(/\r?\n/).filter((line) => /^[^#\s]/.test(line)),
  };
}

export function lockText({ python, lenient, uncompiled, lines }: Lock): string {
  const options = [...(lenient ? ['# lenient'] : []), ...(uncompiled ? ['# uncompiled'] : [])];
  return `${[HEADER, `# python: ${python}`, ...options, ...lines].join('\n')}\n`;
}

/** A requirements file's lines, sorted, and without comments, hashes and logins. */
export function requirementLines(text: string): string[] {
  const lines = text
    .replace(/\r\n?/g, '\n')
    .replaceAll('\\\n', ' ')
    .split('\n')
    .map((line) =>
      line
        .replace(/(^|\s)#.*/, '')
        .replace(/\s--hash[= ]\S+/g, '')
        .trim(),
    )
    .filter((line) => line !== '');
  const local = lines.find(
    (line) =>
      (/^[-./~]|file:/.test(line) && !INDEX_OPTION.test(line)) || /^[^:@]*\.(whl|zip|tar\.gz)$/.test(line),
  );
  if (local !== undefined) {
    throw new Error(
      `the requirement "${withoutLogins(local)}" cannot be locked: ${remedyForLine(local) ?? 'only packages and indexes can. List your own code under `in`, and name several files with a glob'}`,
    );
  }
  return [
    ...lines.filter((line) => line.startsWith('-')),
    ...[...new Set(lines.filter((line) => !line.startsWith('-')))].sort(),
  ].map(withoutLogins);
}
