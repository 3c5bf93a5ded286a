// The pipeline that `cmbuild init repo` writes, and `cmbuild init` where there is a papers_list.csv.

import { dirname, resolve } from 'node:path';
import { parse as parseIni } from 'ini';
import { type Host, isRecord, readPackFile, type Starter, type Template } from '../../src/index.js';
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
  if (!trusted) refuseIfInsideSource(sources, root, host);
  return projectFiles(
    sources,
    tables.map((path) => asInput(path, root, host)),
  );
};

export const starter: Starter = (files) =>
  files.includes('papers_list.csv') ? projectFiles([], ['papers_list.csv']) : undefined;

/** A repository must not supply the checklist, plans or rules that score it. */
function refuseIfInsideSource(sources: readonly string[], root: string, host: Host): void {
  const present = PROJECT_FILES.filter((name) => host.stat(resolve(root, name)));
  const source =
    present.length > 0 ? sources.find((each) => isInsideSource(each, host.realPath(root), host)) : undefined;
  if (source !== undefined)
    refuseSource(
      `this folder belongs to ${source}, and a pipeline here would score it by its own ${present.join(', ')}`,
      'Run this in an empty folder outside it. If it is your own, pass --trust-folder.',
    );
}

/** Whether the folder is within the source, or within a clone of it. */
function isInsideSource(source: string, folder: string, host: Host): boolean {
  if (repositoryUrl(source) === undefined)
    return `${folder}/`.startsWith(`${host.realPath(resolve(folder, source))}/`);
  const normalise = (url: string): string | undefined =>
    repositoryUrl(url)
      ?.replace(/\.git$/, '')
      .toLowerCase();
  const config = `${folder}/.git/config`;
  if (!host.stat(`${folder}/.git`))
    return folder !== dirname(folder) && isInsideSource(source, dirname(folder), host);
  if (host.stat(config)?.kind !== 'file') return false;
  // Without `bracketedArray`, a key that is repeated keeps all its values.
  const settings = parseIni(host.read(config).toString(), { bracketedArray: false });
  return urlsIn(settings).some((url) => normalise(url) === normalise(source));
}

/** Searches every level, since `ini` nests a section at each dot in its name. */
function urlsIn(section: unknown): string[] {
  return Object.entries(isRecord(section) ? section : {}).flatMap(([key, value]) =>
    key === 'url' ? [value].flat().map(String) : urlsIn(value),
  );
}

function projectFiles(sources: readonly string[], papers: readonly string[]): ReturnType<Template> {
  return {
    pipeline: withVars(new URL('./template.yaml', import.meta.url), { sources, papers }),
    files: { 'checklist.yaml': readPackFile(CHECKLIST_FILE) },
    summary: 'run `cmbuild quick` for the checklist alone, or `cmbuild` to run the code too',
  };
}
