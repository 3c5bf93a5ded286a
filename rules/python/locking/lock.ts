// From wanted packages to a lock: exact versions that are the same on every platform.

import { type Workspace, withoutLogins } from '../../../src/index.js';
import { findInterpreter, isOld, usualVersion } from '../environments/interpreter.js';
import { requirementsFile } from '../environments/requirements-file.js';
import { complaint, sandboxedUv, uv } from '../environments/uv.js';
import type { Wanted } from './dated-lock.js';

export const LOCK_FILE = 'requirements.lock';
export const VERSION_SCHEMA = {
  type: 'string',
  title: 'Python 2.7, or 3.5 or later, such as "3.11"',
  pattern: '^(2\\.7|3\\.([5-9]|[1-9]\\d))(\\.\\d+)?$',
};

export interface Lock {
  readonly python: string;
  /** A package that does not build is left out, where otherwise the installation would fail. */
  readonly lenient: boolean;
  /** Lines of a requirements file. */
  readonly lines: readonly string[];
}

type Resolution = {
  readonly lock: string;
  /** Packages that could not be had, with the reason. */
  readonly left_out: Readonly<Record<string, string>>;
};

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
    lines: text.split(/\r?\n/).filter((line) => /^[^#\s]/.test(line)),
  };
}

export function lockText({ python, lenient, lines }: Lock): string {
  return `${[HEADER, `# python: ${python}`, ...(lenient ? ['# lenient'] : []), ...lines].join('\n')}\n`;
}

/** A requirements file's lines, without what cannot change its meaning, such as a login. */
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
      `the requirement "${withoutLogins(local)}" cannot be locked: only packages and indexes can. List your own code under \`in\`, and name several files with a glob`,
    );
  }
  return [
    ...lines.filter((line) => line.startsWith('-')),
    ...[...new Set(lines.filter((line) => !line.startsWith('-')))].sort(),
  ].map(withoutLogins);
}

/** With no Python, a day chooses its own, and today takes this machine's. */
export async function lockFor(
  wanted: Omit<Wanted, 'python'> & { readonly python: string | undefined },
  workspace: Workspace,
): Promise<Resolution & { readonly notes: readonly string[] }> {
  const python = wanted.python ?? (wanted.day === undefined ? await usualVersion(workspace) : '3');
  if (wanted.day === undefined && !isOld(python))
    return { ...(await resolve({ ...wanted, python }, workspace)), notes: [] };
  return (await import('./dated-lock.js')).resolveDated({ ...wanted, python }, workspace);
}

/** Today's versions. The answer is kept, so the same request gives the same lock until --refresh. */
function resolve(wanted: Lock, workspace: Workspace): Promise<Resolution> {
  const { python, lenient, lines } = wanted;
  return workspace.ask({ ask: 'the versions of Python packages', python, lenient, lines }, async () => {
    const options = lines.filter((line) => line.startsWith('-'));
    const leftOut: Record<string, string> = {};
    let solved = await compile(lines, python, workspace);
    if ('failure' in solved && lenient) {
      const kept = [...options];
      solved = { pins: [] };
      for (const line of lines.filter((each) => !options.includes(each))) {
        const tried = await compile([...kept, line], python, workspace);
        if ('failure' in tried) leftOut[line] = tried.failure;
        else {
          kept.push(line);
          solved = tried;
        }
      }
    }
    if ('failure' in solved) throw new Error(solved.failure);
    return { lock: lockText({ python, lenient, lines: [...options, ...solved.pins] }), left_out: leftOut };
  });
}

async function compile(
  lines: readonly string[],
  python: string,
  workspace: Workspace,
): Promise<{ pins: string[] } | { failure: string }> {
  if (lines.length === 0) return { pins: [] };
  const { executable, folders } = await findInterpreter(python, workspace);
  const args = [
    'pip',
    'compile',
    '--universal',
    '--no-header',
    '--no-annotate',
    '--quiet',
    '--python',
    executable,
    '--python-version',
    python,
  ];
  const { text, env, forLock } = await requirementsFile(lines, workspace);
  workspace.write('build/wanted.txt', text);
  let tried = await uv(workspace, [...args, '--no-build', `${workspace.folder}/build/wanted.txt`], env);
  if (tried.exitCode !== 0 && /usable wheels|--no-build|building.*is disabled/i.test(complaint(tried))) {
    tried = await sandboxedUv(workspace, [...args, 'wanted.txt'], folders, env);
  }
  if (tried.exitCode !== 0) return { failure: complaint(tried) };
  return {
    pins: tried.stdout
      .split('\n')
      .filter((line) => /^\w/.test(line))
      .map(forLock),
  };
}
