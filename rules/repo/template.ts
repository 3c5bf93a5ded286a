// The pipeline that `cmbuild init repo` writes, and `cmbuild init` where there is a papers_list.csv.

import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Starter, Template } from '../../src/index.js';
import { repositoryUrl } from '../lib/git.js';
import { asInput, refuseSource, withVars } from '../lib/pipelines/template-values.js';
import { CHECKLIST_FILE } from './scoring/checklist.js';

/** The files that a pipeline reads from its own folder. */
const PROJECT_FILES = ['.env', 'cache', 'checklist.yaml', 'cmbuild.lock', 'plans', 'rules'];

export const template: Template = (given, root, trusted, host) => {
  if (given.length === 0)
    refuseSource(
      'init repo needs an address, a folder or a papers_list.csv',
      'As in: cmbuild init repo https://github.com/openai/human-eval',
    );
  const tables = given.filter((source) => /\.[ct]sv$/i.test(source) && repositoryUrl(source) === undefined);
  const sources = given
    .filter((source) => !tables.includes(source))
    .map((source) => {
      const url = repositoryUrl(source);
      if (url === undefined) asInput(source, root, host);
      return url ?? source;
    });
  if (!trusted) refuseIfInsideSource(sources, root);
  return projectFiles(
    sources,
    tables.map((path) => asInput(path, root, host)),
  );
};

export const starter: Starter = (files) =>
  files.includes('papers_list.csv') ? projectFiles([], ['papers_list.csv']) : undefined;

/** A repository must not supply the checklist, plans or rules that score it. */
function refuseIfInsideSource(sources: readonly string[], root: string): void {
  const present = PROJECT_FILES.filter((name) => existsSync(resolve(root, name)));
  const source =
    present.length > 0 ? sources.find((each) => isInsideSource(each, realpathSync(root))) : undefined;
  if (source !== undefined)
    refuseSource(
      `this folder belongs to ${source}, and a pipeline here would score it by its own ${present.join(', ')}`,
      'Run this in an empty folder outside it. If it is your own, pass --trust-folder.',
    );
}

/** Whether the folder is within the source, or within a clone of it. */
function isInsideSource(source: string, folder: string): boolean {
  if (repositoryUrl(source) === undefined)
    return `${folder}/`.startsWith(`${realpathSync(resolve(folder, source))}/`);
  const normalise = (url: string): string | undefined =>
    repositoryUrl(url)
      ?.replace(/\.git$/, '')
      .toLowerCase();
  const config = `${folder}/.git/config`;
  if (!existsSync(`${folder}/.git`))
    return folder !== dirname(folder) && isInsideSource(source, dirname(folder));
  const text = existsSync(config) && statSync(config).isFile() ? readFileSync(config, 'utf8') : '';
  return [...text.matchAll(/^\s*url = (.+)/gm)].some(([, url = '']) => normalise(url) === normalise(source));
}

function projectFiles(sources: readonly string[], papers: readonly string[]): ReturnType<Template> {
  return {
    pipeline: withVars(new URL('./template.yaml', import.meta.url), { sources, papers }),
    files: { 'checklist.yaml': readFileSync(CHECKLIST_FILE, 'utf8') },
    summary: 'run `cmbuild quick` for the checklist alone, or `cmbuild` to run the code too',
  };
}
