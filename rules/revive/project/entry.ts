// An entry is a notebook, a script or a file of tests, with all that its steps are given.

import { basename, dirname, join, relative } from 'node:path';
import type { PeekedFile } from '../../../src/index.js';
import { isCode, withoutUnusedCode } from '../../notebook/index.js';
import { declaresPackages, portableSource } from '../../python/index.js';
import type { NotebookPath } from '../notebook-paths.js';
import { foldersUpFrom, isWithin, type Projects } from '../visible/projects.js';
import { visibleFiles } from '../visible-files.js';

export interface Entry extends NotebookPath {
  /** The folder that its step's folder stands for. */
  readonly root: string;
  /** The files and folders that it can see. */
  readonly files: readonly string[];
  /** For tests: the script that runs them. It is in no project, and takes this path in the step. */
  readonly runner?: { readonly absolute: string; readonly text: string };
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
      const more = name === 'conftest.py' ? (await visibleFiles(projects, join(folder, name))).files : [];
      for (const file of more) if (isWithin(file, root)) all.add(file);
    }
  const texts = [basename(absolute), relative(home, project) || '.'].map((text) => JSON.stringify(text));
  const source = await portableSource(new URL('./run_tests.py', import.meta.url));
  const runner = {
    absolute: join(home, `run-${basename(absolute)}`),
    // A step gets only the code that is named, and pytest loads these by itself.
    text: `${source}\nLOADED = ["conftest.py", "__init__.py"]\nrun_tests(${texts.join(', ')})\n`,
  };
  return { path, absolute, id, root, files: [...all].sort(), runner };
}

/** The modules, scripts and notebooks that are in its step's folder, besides itself. */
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
  return new Set(given.flatMap(({ name }) => (declaresPackages(name) ? [] : join(root, name))));
}

/** The lowest folder that holds all of these folders. */
export function commonFolder([first = '/', ...others]: readonly string[]): string {
  let common = first;
  while (others.some((folder) => !isWithin(folder, common))) common = dirname(common);
  return common;
}
