// What `cmbuild init repo` writes.

import { readFileSync } from 'node:fs';
import type { Starter, Template } from '../../src/index.js';
import { repositoryUrl } from '../outside/git.js';
import { asInput, refuseSource, withVars } from '../outside/sources.js';
import { CHECKLIST_FILE } from './checklist.js';

export const template: Template = (given, root) => {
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
      if (url === undefined) asInput(source, root);
      return url ?? source;
    });
  return written(
    sources,
    tables.map((path) => asInput(path, root)),
  );
};

export const starter: Starter = (files) =>
  files.includes('papers_list.csv') ? written([], ['papers_list.csv']) : undefined;

function written(sources: readonly string[], papers: readonly string[]): ReturnType<Template> {
  return {
    pipeline: withVars(new URL('./template.yaml', import.meta.url), { sources, papers }),
    files: { 'checklist.yaml': readFileSync(CHECKLIST_FILE, 'utf8') },
    summary: 'run `cmbuild quick` for the checklist alone, or `cmbuild` to run the code too',
  };
}
