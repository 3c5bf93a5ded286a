// Fetches the Python files of a release from the package index. They are only read, and never run.

import { randomUUID } from 'node:crypto';
import { text as readText } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { Fault, type Workspace } from '../../../src/index.js';
import { zipMembers } from '../../lib/files/zip.js';
import { compareVersions } from '../locking/versions.js';
import { readFilename } from './archives.js';
import { download, type IndexFile, listFiles } from './package-index.js';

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
      if (workspace.offline) throw new Fault(`--offline, and ${name} ${version} has to be fetched`);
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
  const path = `download-${randomUUID()}`;
  const taken = new Set<string>();
  let bytes = 0;
  const wanted = (name: string, size = 0): boolean => {
    if (taken.has(name)) return true;
    if (!/\.pyi?$/.test(name) || NOT_API.test(name)) return false;
    if (size > MAX_FILE_BYTES || bytes + size > MAX_SOURCE_BYTES) return false;
    bytes += size;
    taken.add(name);
    return true;
  };
  let found = new Map<string, string>();
  try {
    await download(file, path, workspace);
    if (/\.(whl|zip)$/.test(file.filename)) {
      for await (const { name, size, open } of zipMembers(workspace.fs, path))
        if (wanted(name, size)) found.set(name, await readText(await open()));
    } else {
      const { readTarMembers } = await import('./tar-members.js');
      found = await readTarMembers(workspace.fs.readStream(path), wanted);
    }
  } catch (error) {
    if (error instanceof Fault || workspace.signal.aborted) throw error;
    throw new Fault(`cannot read ${file.filename}: ${error instanceof Error ? error.message : error}`);
  } finally {
    workspace.fs.remove(path);
  }
  const root = file.filename.endsWith('.whl')
    ? /^[^/]+\.data\/(pure|plat)lib\//
    : /^[^/]+\/((src|lib|python)\/)?/;
  return Object.fromEntries(
    [...found].map(([name, text]) => [name.replace(root, ''), text.replace(/\r\n?/g, '\n')]),
  );
}
