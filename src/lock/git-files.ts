// What git would do to a project's files on their way to a clone.

import { spawnSync } from 'node:child_process';
import { dirname, relative, resolve } from 'node:path';
import { realPathOf } from '../store/project.js';

/** Why a clone would lack a file, or have other bytes. */
export type CloneProblem = 'ignored' | 'outside' | 'line endings';

/** Asks about a path from `root`. Undefined if that is not in a git repository, or there is no git. */
export function cloneProblems(root: string): ((path: string) => CloneProblem | undefined) | undefined {
  const top = git(root, ['rev-parse', '--show-toplevel'])?.replace(/\n$/, '');
  if (!top) return undefined;
  const listed = (...flags: string[]): string[] => git(top, ['ls-files', '-z', ...flags])?.split('\0') ?? [];
  const ignored = new Set(listed('--others', '--ignored', '--exclude-standard', '--directory'));
  const realRoot = realPathOf(root);
  const fromTop = (path: string): string => relative(top, resolve(realRoot, path));
  // The project may be a scratch folder inside some other repository.
  if (isWithin(ignored, `${fromTop('.')}/pipeline`)) return undefined;
  const converted = new Set(
    listed('--eol', '--', `:(literal)${fromTop('.') || '.'}`).flatMap(
      (line) => /^i\/lf +w\/(?:crlf|mixed) [^\t]*\t(.*)/s.exec(line)?.[1] ?? [],
    ),
  );
  return (path) => {
    const real = fromTop(realPathOf(resolve(root, path)));
    if (real.startsWith('../')) return 'outside';
    if (isWithin(ignored, real) || isWithin(ignored, fromTop(path))) return 'ignored';
    return converted.has(real) ? 'line endings' : undefined;
  };
}

/** Whether git would ignore a path that does not exist, as a file or as a folder. */
export function gitIgnores(root: string, path: string): boolean {
  return path !== '' && git(root, ['check-ignore', '--', `./${path}`, `./${path}/`]) !== undefined;
}

/** git lists a folder with a trailing slash, and a link to one without. */
function isWithin(listed: ReadonlySet<string>, path: string): boolean {
  for (let at = path; at !== '.' && at !== '/'; at = dirname(at))
    if (listed.has(at) || listed.has(`${at}/`)) return true;
  return false;
}

function git(cwd: string, args: readonly string[]): string | undefined {
  const { status, stdout } = spawnSync('git', ['-c', 'core.fsmonitor=false', ...args], {
    cwd,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  return status === 0 ? stdout : undefined;
}
