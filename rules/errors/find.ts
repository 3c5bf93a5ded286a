import { readFileSync, statSync } from 'node:fs';
import { defineRule, printable, type RuleContext } from '../../src/index.js';
import { checkOut, headOf, repositoryUrl, Unavailable } from '../lib/git.js';
import { writeJson } from '../lib/json.js';
import { toCsv } from '../lib/tables.js';
import { joined, openNotebook, survey } from '../notebook/index.js';
import { type Source, sourceOf } from './traceback.js';

interface SavedError extends Source {
  /** Counted from 1, over all cells. */
  readonly cell: number;
  readonly type: string;
  readonly message: string;
}

export interface Examined {
  readonly notebook: string;
  /** Empty for one from a folder. */
  readonly repository: string;
  readonly commit: string;
  readonly errors: readonly SavedError[];
  readonly unreadable: string | null;
}

interface Settings {
  readonly repository?: string;
  readonly megabytes: number;
}

type File = Parameters<typeof openNotebook>[0];

const LONGEST_MESSAGE = 2000;

export const find = defineRule<Settings>({
  description: 'Lists the errors that notebooks were saved with',
  revision: 2,
  settings: {
    repository: { description: 'The address of a git repository whose notebooks are read.', type: 'string' },
    megabytes: {
      description: 'The size at which the download of a repository is given up.',
      type: 'number',
      exclusiveMinimum: 0,
      default: 2000,
    },
  },
  inputs: { notebooks: { description: 'Give it notebooks, or folders of them.', optional: true } },
  out: ['errors.csv', 'notebooks.csv', 'found.json'],

  narrow: ({ notebooks = [] }) => ({ notebooks: notebooks.filter(({ name }) => isNotebook(name)) }),

  async run(step) {
    const { repository } = step.settings;
    if (repository === undefined && step.files('notebooks').length === 0)
      throw new Error(
        'there is no notebook to read. Give it the input "notebooks", or the setting `repository`',
      );
    const notebooks: Examined[] = [];
    for (const file of step.files('notebooks')) notebooks.push(await examine(file, '', ''));
    if (repository !== undefined) notebooks.push(...(await inRepository(step, repository)));
    writeJson(step, 'found.json', { notebooks });
    writeTables(step, notebooks);
  },
});

export function writeTables(step: RuleContext<unknown>, notebooks: readonly Examined[]): void {
  const rows = notebooks.flatMap(({ errors, ...rest }) => errors.map((error) => ({ ...rest, ...error })));
  const counted = notebooks.map((each) => ({ ...each, errors: each.errors.length }));
  step.write(
    'errors.csv',
    toCsv(['notebook', 'cell', 'type', 'message', 'origin', 'package', 'repository', 'commit'], rows),
  );
  step.write('notebooks.csv', toCsv(['notebook', 'errors', 'unreadable', 'repository', 'commit'], counted));
}

function isNotebook(path: string): boolean {
  return /\.ipynb$/i.test(path) && !/(^|\/)\.ipynb_checkpoints\//.test(path);
}

async function inRepository(step: RuleContext<Settings>, written: string): Promise<Examined[]> {
  const url = repositoryUrl(written);
  try {
    if (url === undefined) throw new Unavailable('it is not the address of a repository');
    const commit = await headOf(step, url);
    await checkOut(step, 'clone', { url, commit, megabytes: step.settings.megabytes, only: '*.ipynb' });
    const found: Examined[] = [];
    for (const name of [...survey(`${step.folder}/clone`).keys()].filter(isNotebook).sort()) {
      const path = `${step.folder}/clone/${name}`;
      found.push(
        await examine(
          { name, size: statSync(path).size, bytes: async () => readFileSync(path) },
          url,
          commit,
        ),
      );
    }
    return found;
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error;
    return [{ notebook: '', repository: url ?? written, commit: '', errors: [], unreadable: error.message }];
  }
}

export async function examine(file: File, repository: string, commit: string): Promise<Examined> {
  const reading = await openNotebook(file);
  const where = { notebook: file.name, repository, commit };
  if ('unreadable' in reading) return { ...where, errors: [], unreadable: reading.unreadable };
  const errors = reading.notebook.cells.flatMap(({ outputs = [] }, index) =>
    outputs.flatMap(({ output_type, ename, evalue, traceback = [] }) => {
      if (output_type !== 'error') return [];
      const entries = [traceback].flat().map(String);
      const last = /^([\w.]+): ?(.*)/s.exec(printable(entries.at(-1) ?? ''));
      // Colab saves the word "ignored" in place of the message.
      const message = evalue === 'ignored' && last ? (last[2] ?? '') : joined(evalue);
      const type = printable(joined(ename)).trim() || last?.[1] || 'unnamed';
      return {
        cell: index + 1,
        type,
        message: printable(message).trim().slice(0, LONGEST_MESSAGE),
        ...sourceOf(type, entries),
      };
    }),
  );
  return { ...where, errors, unreadable: null };
}
