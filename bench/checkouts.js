// Checks out the notebooks of a list from the user's own clones.

import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parse } from 'csv-parse/sync';

const LARGEST_FILE = 100e6;

export function readList(list) {
  return parse(readFileSync(list), { columns: true });
}

/** A hash of its name decides whether a repository or a data set is for developing, or only for measuring. */
export function partOf(name) {
  return createHash('sha256').update(name).digest()[0] % 2 === 0 ? 'develop' : 'measure';
}

/** The list's rows, each with its `file` below `work`. `clones` holds each repository as OWNER/NAME. */
export function checkOutList(list, clones, work) {
  return readList(list).map((row) => ({ ...row, file: join(checkOut(row, clones, work), row.path) }));
}

/**
 * Copies the commit's files one by one, so that a clone may lack some, and gives the folder below `work`.
 * `place` gives a file's path in the checkout, or undefined to leave it out.
 */
export function checkOut({ repo, commit }, clones, work, place = (path) => path) {
  const name = `${repo.split('/')[1]}-${commit.slice(0, 7)}`;
  const clone = ['-C', resolve(clones, repo)];
  const options = { maxBuffer: 2 ** 28, env: { ...process.env, GIT_NO_LAZY_FETCH: '1' } };
  const git = (...args) => execFileSync('git', [...clone, ...args], options).toString();
  if (existsSync(join(work, name, '.git'))) return name;
  for (const line of git('ls-tree', '-r', '-z', commit).split('\0')) {
    const [, mode, object, inCommit] = /^100(\d+) blob (\w+)\t(.*)/s.exec(line) ?? [];
    const path = inCommit && place(inCommit);
    if (!path) continue;
    const { status, stdout } = spawnSync('git', [...clone, 'cat-file', 'blob', object], options);
    if (status !== 0 || stdout.length > LARGEST_FILE) continue;
    mkdirSync(dirname(join(work, name, path)), { recursive: true });
    writeFileSync(join(work, name, path), stdout, { mode: Number.parseInt(mode, 8) });
  }
  // The checkout shares the clone's history, from which revive reads each notebook's date.
  execFileSync('git', ['init', '--quiet', join(work, name)]);
  const objects = resolve(clones, repo, git('rev-parse', '--git-path', 'objects').trim());
  writeFileSync(join(work, name, '.git/objects/info/alternates'), `${objects}\n`);
  writeFileSync(join(work, name, '.git/HEAD'), git('rev-parse', commit));
  return name;
}
