// Setting up the folder that a notebook runs in, and collecting the files that it wrote.

import { posix } from 'node:path';
import type { InputFile, RuleContext } from '../../../src/index.js';
import { fileSignatures } from '../../lib/files/file-signatures.js';
import { writeZip } from '../../lib/files/zip.js';
import { projectPathOf } from '../reading/referenced-files.js';
import type { Placement } from './kernel.js';

interface Layout extends Placement {
  /** The folder, within the step's, whose new and changed files count as the notebook's output. */
  readonly writable: string;
}

type Step = RuleContext<unknown>;

/** A table up to this size is always offered zipped too. A larger one is if the code names the zip. */
const ALWAYS_ZIPPED = 64 * 1024 * 1024;
/** The limits of the zip format without its Zip64 extension. */
const LARGEST_ZIP = { bytes: 0xf0000000, files: 0xffff };

/** `run` names a new folder within the step's. */
export async function setUpOwnFolder(step: Step, run: string, notebook: InputFile): Promise<Layout> {
  const files = new Map([...step.files('files'), notebook].map((file) => [projectPathOf(file), file]));
  for (const [path, file] of files) await file.copy(`${run}/${path}`);
  const cwd = posix.dirname(projectPathOf(notebook));
  return { cwd, writable: run, sandbox: { folder: run } };
}

/** Puts the files that other notebooks wrote in place of any that are there. */
export async function addEarlierFiles(
  step: Step,
  { writable }: Layout,
  places: readonly { readonly from: string; readonly to: string }[] = [{ from: '.', to: '.' }],
): Promise<void> {
  for (const { from, to } of places)
    for (const file of step.files('earlier')) {
      const within = posix.relative(`/${from}`, `/${file.name}`);
      if (within.startsWith('../')) continue;
      const path = posix.join(writable, posix.join('/', to, within));
      step.fs.remove(path);
      await file.copy(path);
    }
}

/** Over the years Kaggle has put data in `input/` and in `input/<competition>/`, plain and zipped. */
export async function setUpKaggleFolder(
  step: Step,
  run: string,
  competition: string | undefined,
  code: string,
): Promise<Layout> {
  const folders = competition ? ['input', `input/${competition}`] : ['input'];
  for (const folder of folders) step.fs.makeFolder(`${run}/${folder}`);
  for (const [names, files] of wantedZips(step.files('data'), code)) {
    await writeZip(step.fs, 'archive.zip', files);
    for (const folder of folders)
      for (const name of names) step.fs.link('archive.zip', `${run}/${folder}/${name}`);
    step.fs.remove('archive.zip');
  }
  for (const file of step.files('files')) await file.copy(`${run}/working/${file.name}`);
  const mounts = folders.map((to) => ({ input: 'data', to }));
  return {
    cwd: 'working',
    writable: `${run}/working`,
    sandbox: { folder: run, at: '/kaggle', mounts, readOnly: ['input'] },
  };
}

function wantedZips(data: readonly InputFile[], code: string): [names: string[], files: InputFile[]][] {
  const entries = new Map<string, InputFile[]>();
  for (const file of data) {
    const top = file.name.split('/', 1)[0] ?? '';
    if (!entries.get(top)?.push(file)) entries.set(top, [file]);
  }
  const taken = new Set(entries.keys());
  // A folder `train` takes priority over `train.csv` for the name `train.zip`.
  return [...entries]
    .sort(([a], [b]) => a.length - b.length)
    .flatMap(([top, files]) => {
      const table = /\.(csv|tsv|json)$/.exec(top);
      const size = files.reduce((sum, file) => sum + file.size, 0);
      const free = [`${top}.zip`, ...(table ? [`${top.slice(0, table.index)}.zip`] : [])].filter(
        (name) => !taken.has(name),
      );
      for (const name of free) taken.add(name);
      const names = free.filter((name) => code.includes(name) || (table && size <= ALWAYS_ZIPPED));
      return names.length > 0 && size <= LARGEST_ZIP.bytes && files.length <= LARGEST_ZIP.files
        ? [[names, files]]
        : [];
    });
}

/** Moves what was written since `before` into the folder `to`, and gives its paths. */
export function keepWritten(
  step: Step,
  { writable }: Layout,
  before: ReadonlyMap<string, string>,
  to: string,
): string[] {
  const unreadable: string[] = [];
  const written = [...fileSignatures(step.fs, writable, unreadable)]
    .filter(([path, signature]) => before.get(path) !== signature)
    .map(([path]) => path);
  for (const path of written) step.fs.move(`${writable}/${path}`, `${to}/${path}`);
  return [...written, ...unreadable.map((path) => `${path} (not kept, since its name is not UTF-8)`)].sort();
}
