// The code of its project that a notebook imports or runs, directly or through other modules. It also finds
// a module that is not on the notebook's `sys.path`, so that a repair can put it there.

import { basename, dirname, join, resolve } from 'node:path';
import { codeOf, LARGEST_NOTEBOOK, readNotebook } from '../../notebook/index.js';
import { knownPackages, referencesInScript } from '../../python/index.js';
import { foldersUpFrom, isWithin, type Projects } from './projects.js';

export interface ImportedCode {
  /** The code of the notebook, and of each module, script and notebook that it needs, by path. */
  readonly sources: ReadonlyMap<string, string>;
  /** The folders of the packages among them. */
  readonly packages: readonly string[];
}

/** Where several modules of one name are all equally far from `sys.path`, this many are taken. */
const MOST_NAMESAKES = 8;
const MAGIC_IMPORT = /^[ \t]*%(?:aimport|load_ext|run[ \t]+-m)[ \t]+([\w.]+)/gm;
const MAGIC_RUN = /^[ \t]*[%!].*?[\s'"]([^\s'"]+\.(?:py|ipynb))\b/gm;

export function importedCode(projects: Projects, notebook: string): ImportedCode {
  const home = dirname(notebook);
  const highest = projects.highestFolderOf(notebook);
  const projectCode = projects.filesUnder(projects.rootOf(notebook)).filter((path) => path.endsWith('.py'));
  const above = foldersUpFrom(home).filter((folder) => isWithin(folder, highest));
  const usualFolders = above.flatMap((folder) => [folder, join(folder, 'src')]);
  const searchPath = new Set([home]);
  const sources = new Map([[notebook, codeIn(projects, notebook)]]);
  const packages = new Set<string>();

  const isFile = (path: string): boolean =>
    projects.host.stat(path)?.kind === 'file' && projects.isAllowed(path, highest);
  const add = (path: string): void => {
    if (!sources.has(path)) sources.set(path, codeIn(projects, path));
  };
  /** The file that importing the name from that folder loads first. A folder needs no `__init__.py`. */
  const moduleIn = (folder: string, name: string): string | undefined => {
    const parts = name.split('.');
    return parts
      .map((_, depth) => join(folder, ...parts.slice(0, depth + 1)))
      .flatMap((path) => [join(path, '__init__.py'), `${path}.py`])
      .find(isFile);
  };
  const modulesIn = (folders: Iterable<string>, name: string): string[] =>
    [...folders].flatMap((folder) => moduleIn(folder, name) ?? []);
  const find = (name: string, importer: string): string[] => {
    const level = name.search(/[^.]|$/);
    if (level > 0) {
      const folder = join(importer, '../'.repeat(level));
      return [join(folder, '__init__.py')].filter(isFile).concat(modulesIn([folder], name.slice(level)));
    }
    const onPath = modulesIn([dirname(importer), ...searchPath], name);
    const [top = ''] = name.split('.');
    const known = knownPackages();
    if (onPath.length > 0 || known.standard.has(top)) return onPath;
    const near = modulesIn(usualFolders, name);
    if (near.length > 0 || known.packages.has(top)) return near;
    const holders = projectCode.flatMap((path) => {
      const at = path.replace(/\.py$/, '/').lastIndexOf(`/${top}/`);
      return at < 0 ? [] : path.slice(0, at);
    });
    return modulesIn(new Set(holders), name).slice(0, MOST_NAMESAKES);
  };
  const addModule = (path: string): void => {
    add(path);
    const folder = dirname(path);
    if (basename(path) !== '__init__.py' || packages.has(folder)) return;
    // A package is taken whole, since it may load its own modules in any way.
    packages.add(folder);
    for (const file of projects.filesUnder(folder)) if (file.endsWith('.py')) add(file);
  };

  // A file that is read later can add a folder in which an earlier import is found.
  for (let known = 0; known < searchPath.size; ) {
    known = searchPath.size;
    for (const [path, code] of sources) {
      const { modules, scripts, searchFolders } = referencesInScript(code.replace(/^[ \t]*[!%].*/gm, ''));
      const inMagics = (pattern: RegExp): string[] =>
        [...code.matchAll(pattern)].map(([, name = '']) => name);
      for (const folder of searchFolders) searchPath.add(resolve(folder.fromFile ? path : home, folder.path));
      for (const name of new Set([...modules, ...inMagics(MAGIC_IMPORT)]))
        for (const module of find(name, path)) addModule(module);
      for (const script of [...scripts, ...inMagics(MAGIC_RUN)]) {
        const found = [home, dirname(path), ...above].map((folder) => resolve(folder, script)).find(isFile);
        if (found === undefined) continue;
        add(found);
        searchPath.add(dirname(found));
      }
    }
  }
  return { sources, packages: [...packages] };
}

function codeIn(projects: Projects, path: string): string {
  const reading =
    projects.sizeOf(path) <= LARGEST_NOTEBOOK ? readNotebook(path, projects.read(path)) : undefined;
  return reading && 'notebook' in reading ? codeOf(reading.notebook).join('\n') : '';
}
