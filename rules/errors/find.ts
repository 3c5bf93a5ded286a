// The rule `errors.find`: lists the errors saved in the notebooks of a folder or a git repository.

import { defineRule, type RuleContext } from '../../src/index.js';
import { fileSignatures } from '../lib/files/file-signatures.js';
import { checkOut, headOf, repositoryUrl, Unavailable } from '../lib/git.js';
import { writeJson } from '../lib/json.js';
import { type NotebookErrors, readSavedErrors, writeErrorTables } from './saved-errors.js';

interface Settings {
  readonly repository?: string;
  readonly megabytes: number;
}

export const find = defineRule<Settings>({
  description: 'Lists the errors that notebooks were saved with',
  revision: 2,
  settings: {
    repository: { description: 'The address of a git repository whose notebooks are read.', type: 'string' },
    megabytes: {
      description: 'A repository that is larger than this is skipped.',
      type: 'number',
      exclusiveMinimum: 0,
      default: 2000,
    },
  },
  inputs: { notebooks: { description: 'Give it notebooks, or folders of them.', optional: true } },
  out: ['errors.csv', 'notebooks.csv', 'found.json'],

  narrow({ notebooks = [] }) {
    // Where cmbuild has run, outputs/ holds its own copies of the notebooks.
    const homes = new Set(notebooks.flatMap(({ name }) => /^(.*\/|)cache\/index\//s.exec(name)?.[1] ?? []));
    const own = [...homes].flatMap((home) => [`${home}outputs/`, `${home}cache/`]);
    const isTheirs = (name: string): boolean => !own.some((folder) => name.startsWith(folder));
    return { notebooks: notebooks.filter(({ name }) => isNotebook(name) && isTheirs(name)) };
  },

  async run(step) {
    const { repository } = step.settings;
    if (repository === undefined && step.files('notebooks').length === 0)
      throw new Error(
        'there is no notebook to read. Give it the input "notebooks", or the setting `repository`',
      );
    const notebooks: NotebookErrors[] = [];
    for (const file of step.files('notebooks')) notebooks.push(await readSavedErrors(file, '', ''));
    if (repository !== undefined) notebooks.push(...(await readRepository(step, repository)));
    writeJson(step, 'found.json', { notebooks });
    writeErrorTables(step, notebooks);
  },
});

function isNotebook(path: string): boolean {
  return /\.ipynb$/i.test(path) && !/(^|\/)\.ipynb_checkpoints\//.test(path);
}

async function readRepository(step: RuleContext<Settings>, written: string): Promise<NotebookErrors[]> {
  const url = repositoryUrl(written);
  try {
    if (url === undefined) throw new Unavailable('it is not the address of a repository');
    const commit = await headOf(step, url);
    await checkOut(step, 'clone', { url, commit, megabytes: step.settings.megabytes, only: '*.ipynb' });
    const found: NotebookErrors[] = [];
    for (const name of [...fileSignatures(step.fs, 'clone').keys()].filter(isNotebook).sort()) {
      const path = `clone/${name}`;
      const file = { name, size: step.fs.stat(path)?.size ?? 0, bytes: async () => step.fs.read(path) };
      found.push(await readSavedErrors(file, url, commit));
    }
    return found;
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error;
    return [{ notebook: '', repository: url ?? written, commit: '', errors: [], unreadable: error.message }];
  }
}
