// For `--write`: checks that a git work tree is clean, and says which of its files git could restore.

import { dirname, join, relative } from 'node:path';
import { type CommandCall, type CommandHost, plural } from '../../../src/index.js';
import { refuseSource } from '../../lib/pipelines/template-values.js';
import { safeGit } from '../git.js';
import { buildFolders } from '../notebook-paths.js';
import { isWithin } from '../visible/projects.js';

const MOST_NAMED = 5;
const WITHOUT_WRITE = 'Without --write, you get the patch to apply yourself.';

/** The top of the work tree that holds this folder, whose links have been resolved. */
export function workTreeOf(host: CommandHost, folder: string): string | undefined {
  if (host.stat(join(folder, '.git'))) return folder;
  return folder === dirname(folder) ? undefined : workTreeOf(host, dirname(folder));
}

/** Why the patch may not be written below `root`, with the remedy. Undefined if it may. */
export async function obstacleToWriting(
  call: CommandCall,
  root: string,
): Promise<[string, string] | undefined> {
  const { host } = call;
  if (workTreeOf(host, root) !== root)
    return [
      `--write needs a git work tree, so that it can be undone, and ${root} is not in one`,
      `Run \`git init\` there, and commit the files. ${WITHOUT_WRITE}`,
    ];
  const own = buildFolders(call)
    .filter((folder) => host.stat(dirname(folder)))
    .map((folder) => join(host.realPath(dirname(folder)), relative(dirname(folder), folder)))
    .filter((folder) => isWithin(folder, root) && folder !== root);
  const status = ['status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=all'];
  const paths = ['--', '.', ...own.map((folder) => `:(exclude,literal)${relative(root, folder)}`)];
  const [elsewhere, tracked] = [
    await gitIn(host, root, [...status, '--untracked-files=all', ...paths]),
    // The project may keep files of its own in outputs/ or cache/.
    await gitIn(host, root, [...status, '--untracked-files=no']),
  ];
  if (elsewhere === undefined || tracked === undefined)
    return [
      `--write needs a clean git work tree, and git cannot say whether ${root} is one`,
      `See what \`git status\` says there. ${WITHOUT_WRITE}`,
    ];
  const changed = [...new Set([...elsewhere, ...tracked].map((line) => line.slice(3)))];
  if (changed.length === 0) return undefined;
  const more = changed.length > MOST_NAMED ? ', …' : '';
  return [
    `--write needs a clean git work tree, and ${root} has ${plural(changed.length, 'uncommitted change')}: ${changed.slice(0, MOST_NAMED).join(', ')}${more}`,
    `Commit them, or run \`git stash --include-untracked\`. ${WITHOUT_WRITE}`,
  ];
}

export async function requireCleanWorkTree(call: CommandCall, root: string): Promise<void> {
  const obstacle = await obstacleToWriting(call, root);
  if (obstacle) refuseSource(...obstacle);
}

/** Not those that are ignored, in a submodule, or marked so that `git status` does not look at them. */
export async function trackedFiles(host: CommandHost, root: string): Promise<Set<string>> {
  const lines = (await gitIn(host, root, ['ls-files', '-v', '-z'])) ?? [];
  return new Set(lines.flatMap((line) => (line.startsWith('H ') ? line.slice(2) : [])));
}

/** Git would pass changed files through the filters that the repository's settings name, so each is turned off. */
async function gitIn(
  host: CommandHost,
  root: string,
  args: readonly string[],
): Promise<string[] | undefined> {
  const place = [`--git-dir=${join(root, '.git')}`, `--work-tree=${root}`];
  const settings = await safeGit(host, root, [...place, 'config', '--list', '--name-only', '-z']);
  const filters = (settings ?? '')
    .split('\0')
    .flatMap((name) => /^(filter\..*)\.\w+$/s.exec(name)?.[1] ?? []);
  // `-c` cannot name these.
  if (settings === undefined || filters.some((name) => /[=\ufffd]/.test(name))) return undefined;
  const off = [...new Set(filters)].flatMap((name) =>
    ['clean=', 'smudge=', 'process=', 'required=false'].flatMap((setting) => ['-c', `${name}.${setting}`]),
  );
  return (await safeGit(host, root, [...place, ...off, ...args]))?.split('\0').filter(Boolean);
}
