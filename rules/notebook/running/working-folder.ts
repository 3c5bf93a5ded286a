// The folders that a notebook runs in: Kaggle's, or its own files around it.

import {
  closeSync,
  createReadStream,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, posix } from 'node:path';
import { Zip, ZipPassThrough } from 'fflate';
import type { InputFile, RuleContext } from '../../../src/index.js';
import { placeOf } from '../reading/referenced-files.js';
import type { Placement } from './kernel.js';

interface Layout extends Placement {
  /** The folder, within the step's, whose new and changed files are the notebook's work. */
  readonly writable: string;
}

type Step = RuleContext<unknown>;

/** A table up to this size is always offered zipped too. A larger one is if the code names the zip. */
const ALWAYS_ZIPPED = 64 * 1024 * 1024;
/** The most that the plain zip format holds. */
const LARGEST_ZIP = { bytes: 0xf0000000, files: 0xffff };

/** `run` names a new folder within the step's. */
export async function besideItsFiles(step: Step, run: string, notebook: InputFile): Promise<Layout> {
  const files = new Map([...step.files('files'), notebook].map((file) => [placeOf(file), file]));
  for (const [path, file] of files) await file.copy(`${run}/${path}`);
  const cwd = posix.dirname(placeOf(notebook));
  return { cwd, writable: run, sandbox: { folder: run } };
}

/** Over the years Kaggle has put data in `input/` and in `input/<competition>/`, plain and zipped. */
export async function asOnKaggle(
  step: Step,
  run: string,
  competition: string | undefined,
  code: string,
): Promise<Layout> {
  const folders = competition ? ['input', `input/${competition}`] : ['input'];
  for (const folder of folders) mkdirSync(`${step.folder}/${run}/${folder}`, { recursive: true });
  for (const [names, files] of wantedZips(step.files('data'), code)) {
    await writeZip(step, 'archive.zip', files);
    for (const folder of folders)
      for (const name of names)
        linkSync(`${step.folder}/archive.zip`, `${step.folder}/${run}/${folder}/${name}`);
    rmSync(`${step.folder}/archive.zip`);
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
  // A folder has the first call on `train.zip`, before `train.csv`.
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

async function writeZip(step: Step, path: string, files: readonly InputFile[]): Promise<void> {
  const fd = openSync(`${step.folder}/${path}`, 'w');
  let failure: Error | undefined;
  try {
    const zip = new Zip((error, chunk) => {
      try {
        if (error) throw error;
        writeFileSync(fd, chunk);
      } catch (thrown) {
        failure ??= thrown instanceof Error ? thrown : new Error(String(thrown));
      }
    });
    for (const file of files) {
      const member = new ZipPassThrough(file.name);
      member.mtime = new Date(2000, 0, 1);
      zip.add(member);
      await file.copy('member');
      for await (const chunk of createReadStream(`${step.folder}/member`)) member.push(chunk);
      member.push(new Uint8Array(), true);
    }
    zip.end();
  } finally {
    closeSync(fd);
  }
  if (failure) throw failure;
}

/**
 * Each regular file below a folder, with a mark that changes when it is written. Follows no link.
 * A name that is not UTF-8 cannot be opened by its text, and is added to `unreadable`.
 */
export function survey(folder: string, unreadable: string[] = []): Map<string, string> {
  const found = new Map<string, string>();
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return found;
  const visit = (path: string): void => {
    for (const name of readdirSync(`${folder}/${path}`)) {
      const stats = lstatSync(`${folder}/${path}${name}`, { throwIfNoEntry: false });
      if (stats?.isFile()) found.set(path + name, `${stats.ino} ${stats.size} ${stats.mtimeMs}`);
      else if (stats?.isDirectory() && name !== '__pycache__') visit(`${path}${name}/`);
      else if (!stats) unreadable.push(path + name);
    }
  };
  visit('');
  return found;
}

/** Moves what was written since `before` into the folder `to`, and gives its paths. */
export function keepWritten(
  step: Step,
  { writable }: Layout,
  before: ReadonlyMap<string, string>,
  to: string,
): string[] {
  const unreadable: string[] = [];
  const written = [...survey(`${step.folder}/${writable}`, unreadable)]
    .filter(([path, mark]) => before.get(path) !== mark)
    .map(([path]) => path);
  for (const path of written) {
    mkdirSync(dirname(`${step.folder}/${to}/${path}`), { recursive: true });
    renameSync(`${step.folder}/${writable}/${path}`, `${step.folder}/${to}/${path}`);
  }
  return [...written, ...unreadable.map((path) => `${path} (not kept, since its name is not UTF-8)`)].sort();
}
