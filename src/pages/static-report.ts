// The pages as files that need no server. They are scripts, since a page on disk may not fetch.

import { isFolderEntry } from '../store/digest.js';
import { ASSETS, policyFor, readAsset, shellOf } from './assets.js';
import { filePath } from './file-previews.js';
import type { Site } from './routes.js';

type Write = (path: string, data: string | Uint8Array) => void;

/** Pages are packed in order of their routes, so that 100,000 steps are not as many files. */
const SHARD_CHARACTERS = 1024 * 1024;

export async function writeStatic(site: Site, write: Write): Promise<void> {
  const firsts: string[] = [];
  let shard: string[] = [];
  let size = 0;
  const flush = (): void => {
    write(`pages/${firsts.length - 1}.js`, shard.join(''));
    [shard, size] = [[], 0];
  };
  for (const route of site.routes().sort()) {
    const line = `cmbuild.pages.set(${JSON.stringify(route)}, ${JSON.stringify(await site.page(route))});\n`;
    if (shard.length > 0 && size + line.length > SHARD_CHARACTERS) flush();
    if (shard.length === 0) firsts.push(route);
    shard.push(line);
    size += line.length;
  }
  flush();
  const index = JSON.stringify({ frame: site.frame(), firsts });
  write('pages/index.js', `window.cmbuild = { ...${index}, pages: new Map() };\n`);

  for (const name of Object.keys(ASSETS)) write(`assets/${name}`, readAsset(name));
  const policy = `<meta http-equiv="Content-Security-Policy" content="${policyFor("'self' file:")}">\n`;
  write('index.html', shellOf(`${policy}<script defer src="pages/index.js"></script>\n`));

  for (const target of site.ledger.targets)
    for (const step of target.steps) {
      const result = site.resultOf(step);
      for (const file of result?.files.filter(
        (each) => !isFolderEntry(each) && site.offers(target, result, each),
      ) ?? []) {
        const bytes = await site.shelf.blob(file.digest, file.size);
        if (!bytes)
          throw new Error(`${file.path} of ${step.id} is not in the store. Pass --force to make it again`);
        write(filePath(step.id, file, site.formats), bytes);
      }
    }
}
