// An entry is a notebook, a script or a file of tests, with all that its steps are given.

import { basename, dirname, join, relative } from 'node:path';
import { decodeLossy, type PeekedFile } from '../../../src/index.js';
import { isCode, withoutUnusedCode } from '../../notebook/index.js';
import { declaresPackages, isTestFile } from '../../python/index.js';
import type { NotebookPath } from '../notebook-paths.js';
import { type Runner, runnerFor } from '../tests/runner.js';
import { foldersUpFrom, isWithin, type Projects } from '../visible/projects.js';
import { visibleFiles } from '../visible-files.js';

export interface Entry extends NotebookPath {
  /** The folder that its step's folder stands for. */
  readonly root: string;
  /** The files and folders that it can see. */
  readonly files: readonly string[];
  /** For tests. */
  readonly runner?: Runner;
  /** The lock that it shares with other entries, in place of its own. */
  readonly lock?: string | undefined;
  /** The setting `modules` of repair.notebook. */
  readonly modules?: string | undefined;
  /** What the entries before it left. A later folder takes priority. */
  readonly earlier?: readonly EarlierFolder[];
  /** The same for its reference run. */
  readonly earlierInReference?: readonly EarlierFolder[];
}

/** Both paths are absolute. */
export interface EarlierFolder {
  /** In `outputs/`. */
  readonly folder: string;
  /** Where its files belong in the project. */
  readonly place: string;
}

const TEST_SETTINGS = ['conftest.py', 'pytest.ini', 'tox.ini', '__init__.py'];

export async function entryFor(projects: Projects, notebook: NotebookPath, isTest = false): Promise<Entry> {
  const { path, absolute, id } = notebook;
  const { root, files } = await visibleFiles(projects, absolute);
  if (!isTest) return { path, absolute, id, root, files };

  const [home, project] = [dirname(absolute), projects.rootOf(absolute)];
  const all = new Set([...files, absolute]);
  for (const folder of foldersUpFrom(home).filter((each) => isWithin(each, project)))
    for (const name of projects.namesIn(folder, 'file').filter((each) => TEST_SETTINGS.includes(each))) {
      all.add(join(folder, name));
      const more = name.endsWith('.py') ? (await visibleFiles(projects, join(folder, name))).files : [];
      for (const file of more) if (isWithin(file, root)) all.add(file);
    }
  return { path, absolute, id, root, files: [...all].sort(), runner: await runnerFor(absolute, project) };
}

/** The modules, scripts and notebooks in its step's folder that it may load. Tests come with a package, but it loads none. */
export function codeGivenTo(projects: Projects, { absolute, root, files, runner }: Entry): Set<string> {
  const peeked = (file: string, peek = (): Buffer => projects.read(file)): PeekedFile => {
    const name = relative(root, file);
    return { path: `in/${name}`, name, size: projects.sizeOf(file), peek };
  };
  const all = files.flatMap((path) =>
    projects.host.stat(path)?.kind === 'folder' ? projects.filesUnder(path) : path,
  );
  const given = withoutUnusedCode(
    runner ? peeked(runner.absolute, () => Buffer.from(runner.text)) : peeked(absolute),
    all.map((path) => peeked(path)).filter(isCode),
  );
  const texts = new Map(
    given.flatMap(({ name, peek }) =>
      declaresPackages(name) ? [] : [[join(root, name), decodeLossy(peek())]],
    ),
  );
  const imports = [decodeLossy(projects.read(absolute)), ...texts.values()].flatMap((text) =>
    text.split('\n').filter((line) => /\bimport\b/.test(line)),
  );
  const isUnusedTest = ([path, text]: readonly [string, string]): boolean =>
    path !== absolute &&
    isTestFile(path, text) &&
    !imports.some((line) => line.includes(basename(path, '.py')));
  return new Set([...texts].filter((each) => !isUnusedTest(each)).map(([path]) => path));
}

/** The lowest folder that holds all of these folders. */
export function commonFolder([first = '/', ...others]: readonly string[]): string {
  let common = first;
  while (others.some((folder) => !isWithin(folder, common))) common = dirname(common);
  return common;
}
