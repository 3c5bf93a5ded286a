// Fetches the Python files of a release from the package index. They are only read, and never run.

import { gunzipSync, gzipSync } from 'node:zlib';
import { Fault, type Workspace } from '../../../src/index.js';
import { compareVersions } from '../locking/versions.js';
import { readArchive, UnreadableArchive } from './archive-contents.js';
import { readFilename } from './archives.js';
import { type IndexFile, listFiles } from './package-index.js';

/** The text of a release's Python files, by paths such as `skimage/draw/__init__.py`. */
export type Sources = Readonly<Record<string, string>>;

const MAX_ARCHIVE_BYTES = 120 * 1024 ** 2;
const MAX_FILE_BYTES = 2 * 1024 ** 2;
const MAX_SOURCE_BYTES = 96 * 1024 ** 2;
const NOT_API = /(^|\/)(tests?|_?vendor\w*|benchmarks|examples|docs?)\/|(^|\/)(setup|conftest)\.py$/;

/** Empty if the release has no archive that can be read, or only very large ones. */
export async function sourcesOf(name: string, version: string, workspace: Workspace): Promise<Sources> {
  const packed = await workspace.ask(
    { ask: 'the sources of a Python release', name, version },
    async () => {
      const file = chooseArchive(name, version, (await listFiles(name, workspace)) ?? []);
      const sources = file ? await readSources(file, workspace) : {};
      return gzipSync(JSON.stringify(sources), { level: 1 }).toString('base64');
    },
    'bulk',
  );
  return JSON.parse(gunzipSync(Buffer.from(packed, 'base64')).toString());
}

/** The wheels of all platforms have the same Python files, so the smallest is taken, unless it is only a placeholder. */
function chooseArchive(name: string, version: string, files: readonly IndexFile[]): IndexFile | undefined {
  const sizeOf = ({ size }: IndexFile): number => size ?? 0;
  const own = files
    .filter(({ filename }) => compareVersions(readFilename(name, filename)?.version ?? '', version) === 0)
    .sort((a, b) => sizeOf(a) - sizeOf(b));
  const wheels = own.filter(({ filename }) => filename.endsWith('.whl'));
  const largest = Math.max(0, ...wheels.map(sizeOf));
  return [
    ...wheels.filter((wheel) => sizeOf(wheel) >= largest / 50),
    ...own.filter(({ filename }) => /\.(zip|tar\.gz|tgz)$/.test(filename)),
  ].find((file) => sizeOf(file) <= MAX_ARCHIVE_BYTES);
}

async function readSources(file: IndexFile, workspace: Workspace): Promise<Sources> {
  let bytes = 0;
  const wanted = (name: string, size: number): boolean => {
    if (!/\.pyi?$/.test(name) || NOT_API.test(name)) return false;
    if (size > MAX_FILE_BYTES || bytes + size > MAX_SOURCE_BYTES) return false;
    bytes += size;
    return true;
  };
  const { texts: found } = await readArchive(file, wanted, workspace).catch((error) => {
    throw error instanceof UnreadableArchive && !workspace.signal.aborted ? new Fault(error.message) : error;
  });
  const root = file.filename.endsWith('.whl')
    ? /^[^/]+\.data\/(pure|plat)lib\//
    : /^[^/]+\/((src|lib|python)\/)?/;
  return Object.fromEntries(
    [...found].map(([name, text]) => [name.replace(root, ''), text.replace(/\r\n?/g, '\n')]),
  );
}
