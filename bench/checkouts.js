// Checks out the notebooks of a list from the user's own clones.

import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parse } from 'csv-parse/sync';

const LARGEST_FILE = 20e6;

/** The list's rows, each with its `file` below `work`. `clones` holds each repository as OWNER/NAME. */
export function checkOutList(list, clones, work) {
  return parse(readFileSync(list), { columns: true }).map((row) => ({
    ...row,
    file: join(checkOut(row, clones, work), row.path),
  }));
}

/** Copies the commit's files one by one, which also works in a partial clone. */
function checkOut({ repo, commit }, clones, work) {
  const name = `${repo.split('/')[1]}-${commit.slice(0, 7)}`;
  const git = (...args) =>
    execFileSync('git', ['-C', resolve(clones, repo), ...args], { maxBuffer: 2 ** 28 });
  if (existsSync(join(work, name))) return name;
  for (const line of git('ls-tree', '-r', '-l', '-z', commit).toString().split('\0')) {
    const [, object, size, path] = /^100\d+ blob (\w+) +(\d+)\t(.*)/s.exec(line) ?? [];
    if (!path || Number(size) > LARGEST_FILE) continue;
    mkdirSync(dirname(join(work, name, path)), { recursive: true });
    writeFileSync(join(work, name, path), git('cat-file', 'blob', object));
  }
  // The checkout shares the clone's history, from which revive reads each notebook's date.
  execFileSync('git', ['init', '--quiet', join(work, name)]);
  const objects = resolve(clones, repo, git('rev-parse', '--git-path', 'objects').toString().trim());
  writeFileSync(join(work, name, '.git/objects/info/alternates'), `${objects}\n`);
  writeFileSync(join(work, name, '.git/HEAD'), git('rev-parse', commit));
  return name;
}
