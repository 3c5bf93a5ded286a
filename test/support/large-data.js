// A data file that is too large to be sampled whole, and a pipeline that reads it.

import * as fs from 'node:fs';

const LARGE = 24 * 1024 * 1024;
/** No sample of the file covers this byte. */
const HIDDEN = 20_000;
export const large = (mark) => Buffer.alloc(LARGE).fill(mark, HIDDEN, HIDDEN + 1);
export const READ = `tail -c +${HIDDEN + 1} @{in.data}/x | head -c 1 > o || true`;
export const one = (run, more = '') => `vars: { path: ../a }
targets:
  t: { in: { data: { path: "@{vars.path}", version: v1 } }, out: [o], ${more} run: "${run}" }`;

export function overwrite(path, text) {
  const { atime, mtime } = fs.statSync(path);
  const fd = fs.openSync(path, 'r+');
  fs.writeSync(fd, text, HIDDEN);
  fs.closeSync(fd);
  fs.utimesSync(path, atime, mtime);
}
