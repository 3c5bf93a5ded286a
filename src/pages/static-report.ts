// Writes the pages as files that need no server. They are scripts, since a file: page may not call `fetch`.

import { isFolderEntry } from '../store/digest.js';
import { formatSize } from '../text/units.js';
import { ASSETS, contentSecurityPolicy, indexHtml, readAsset } from './assets.js';
import { fileAddress } from './file-previews.js';
import type { ProjectData } from './project-data.js';
import { allRoutes, frameOf, pageAt } from './routes.js';

type Write = (path: string, data: string | Uint8Array) => void;

/** Pages are sorted by route and packed into files of this size, so that 100,000 steps need few files. */
const SHARD_CHARACTERS = 1024 * 1024;

export function leftOutOfReport(fileBytes: number): ProjectData['whyLeftOut'] {
  return ({ withheld }, { marks }, { size }) => {
    if (withheld) return 'the report does not name its target';
    if (marks.private) return 'it is private';
    return size > fileBytes ? `it is larger than the report's limit of ${formatSize(fileBytes)}` : undefined;
  };
}

export async function writeStaticReport(project: ProjectData, write: Write): Promise<void> {
  const firsts: string[] = [];
  let shard: string[] = [];
  let size = 0;
  const flush = (): void => {
    write(`pages/${firsts.length - 1}.js`, shard.join(''));
    [shard, size] = [[], 0];
  };
  for (const route of (await allRoutes(project)).sort()) {
    const line = `cmbuild.pages.set(${JSON.stringify(route)}, ${JSON.stringify(await pageAt(project, route))});\n`;
    if (shard.length > 0 && size + line.length > SHARD_CHARACTERS) flush();
    if (shard.length === 0) firsts.push(route);
    shard.push(line);
    size += line.length;
  }
  flush();
  const index = JSON.stringify({ frame: frameOf(project), firsts });
  write('pages/index.js', `window.cmbuild = { ...${index}, pages: new Map(), files: new Map() };\n`);

  for (const name of Object.keys(ASSETS)) write(`assets/${name}`, readAsset(name));
  const policy = `<meta http-equiv="Content-Security-Policy" content="${contentSecurityPolicy("'self' file:")}">\n`;
  write('index.html', indexHtml(`${policy}<script defer src="pages/index.js"></script>\n`));

  for (const target of project.status.targets)
    for (const step of target.steps) {
      const result = project.resultOf(step);
      for (const file of result?.files.filter(
        (each) => !isFolderEntry(each) && project.isDownloadable(target, result, each),
      ) ?? []) {
        const bytes = await project.reader.blob(file.digest, file.size);
        if (!bytes)
          throw new Error(`${file.path} of ${step.id} is not in the store. Pass --force to make it again`);
        const address = fileAddress(step.id, file);
        // From disk, a browser opens a linked file or ignores its name. As a script, it is also never run as a page.
        write(`${address}.js`, `cmbuild.files.set("${address}", "${bytes.toString('base64')}");\n`);
      }
    }
}
