// The rule `repo.papers`: lists the repositories to score, each with a unique id.

import { posix } from 'node:path';
import { defineRule, type InputFile, parseSheet } from '../../src/index.js';
import { plainId, tableWith } from '../lib/files/user-files.js';
import { repositoryUrl } from '../lib/git.js';

interface PaperRow {
  readonly id: string;
  readonly title: string;
  readonly source: string;
  /** A clone to read in place of the address. */
  readonly path: string;
}

const COLUMNS = {
  id: ['paper_id', 'id'],
  title: ['title', 'paper_title'],
  source: ['github_url', 'url', 'repo_url', 'repository', 'repo'],
  path: ['path', 'folder'],
};
/** A path that does not exist, for a row with no folder. An input cannot be an empty string. */
const NO_FOLDER = '.cmbuild-no-folder';

export const papers = defineRule<{ sources: string | readonly string[] }>({
  description: 'Lists the repositories to score',
  revision: 2,
  settings: {
    sources: {
      description: 'Git addresses and folders to score.',
      type: ['array', 'string'],
      items: { type: 'string' },
      default: [],
    },
  },
  inputs: {
    papers: {
      description: 'Give it tables with the column github_url or path, and perhaps paper_id and title.',
      optional: true,
    },
  },
  out: ['papers.jsonl'],

  async run(step) {
    let listed: PaperRow[] = [step.settings.sources]
      .flat()
      .map((source) => ({ id: '', title: '', source, path: '' }));
    for (const file of step.files('papers')) listed = listed.concat(await readPaperList(file));
    if (listed.length === 0)
      throw new Error('there is nothing to score. Give it the input "papers", or the setting `sources`');
    /** Each id in use, with the next suffix to try for a duplicate of it. */
    const ids = new Map<string, number>();
    const rows = listed.map(({ id: given, title, source, path }) => {
      const url = repositoryUrl(source);
      const folder = path || (url === undefined && !/^\w[\w+]*:/.test(source) ? source : '');
      const named = given || posix.basename(url ?? folder).replace(/\.git$|^\.+$/, '') || 'repository';
      const plain = plainId(named);
      let id = plain;
      let number = ids.get(plain) ?? 2;
      while (ids.has(id)) id = `${plain}-${number++}`;
      ids.set(id, 2).set(plain, number);
      return { id, title, url: url ?? '', folder: folder.replace(/(?<!\/)\/+$/, '') || NO_FOLDER, source };
    });
    step.write('papers.jsonl', rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  },
});

export async function readPaperList(file: InputFile): Promise<PaperRow[]> {
  const table = await tableWith(file, [...COLUMNS.source, ...COLUMNS.path], parseSheet);
  return table.rows.map((cells) => {
    const cell = (field: keyof PaperRow): string =>
      cells[COLUMNS[field].map(table.find).find((at) => at >= 0) ?? -1]?.trim() ?? '';
    return { id: cell('id'), title: cell('title'), source: cell('source'), path: cell('path') };
  });
}
