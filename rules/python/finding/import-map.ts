// The map from import names to packages that the pipreqs project maintains. It is read from that package's
// wheel, and none of its code runs.

import type { Workspace } from '../../../src/index.js';
import { canonicalName } from '../package-name.js';
import { Releases } from '../releases/releases.js';
import { archiveToRead, fromArchive } from './release-files.js';

const MAP = { name: 'pipreqs', version: '0.6.0', path: 'pipreqs/mapping' };

/** None if the user's index does not have the map. */
export async function mappedPackages(module: string, workspace: Workspace): Promise<string[]> {
  const releases = await new Releases(workspace, 'index', undefined).listed(MAP.name);
  const release = releases?.find(({ version }) => version === MAP.version);
  const archive = release && archiveToRead(release);
  if (!archive) return [];
  const text = await fromArchive(MAP.name, archive, workspace, {
    question: { ask: 'the map from import names to Python packages' },
    wanted: (path) => path === MAP.path,
    answer: ({ texts }) => texts.get(MAP.path) ?? '',
  });
  return [...text.matchAll(/^(\w+):([\w.-]+)\r?$/gm)].flatMap(([, imported, name = '']) =>
    imported === module ? canonicalName(name) : [],
  );
}
