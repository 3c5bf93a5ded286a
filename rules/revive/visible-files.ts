// Chooses which of the files around a notebook are copied into its sandbox. The notebook is untrusted,
// and may have been downloaded straight into someone's home folder.

import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Host } from '../../src/index.js';
import { codeOf, escapeRegExp, LARGEST_NOTEBOOK, readNotebook } from '../notebook/index.js';

/** A folder within these limits is copied whole. From a larger one, only the files that the code names are. */
const SMALL = { bytes: 256 * 1024 * 1024, files: 5000 };
/** How far `../` may lead, outside a git repository. */
const LEVELS_UP = 2;

interface VisibleFiles {
  /** The folder that holds the notebook and all of `files`. */
  readonly root: string;
  readonly files: readonly string[];
}

/** `excluded` are folders that are never visible. */
export function visibleFiles(host: Host, notebook: string, excluded: readonly string[]): VisibleFiles {
  const notebookFolder = dirname(notebook);
  const entries = host
    .list(notebookFolder)
    .filter((name) => !name.startsWith('.') && !excluded.includes(join(notebookFolder, name)));
  const code = codeWithModules(host, notebook, entries);
  const highest = highestFolder(host, notebookFolder);
  const isAllowed = (path: string): boolean => {
    const real = host.stat(path) ? relative(host.realPath(highest), host.realPath(path)) : '..';
    return (
      !real.split('/').some((part) => part.startsWith('.')) &&
      !excluded.some((folder) => `${path}/`.startsWith(`${folder}/`))
    );
  };

  const beside = entries
    .map((name) => join(notebookFolder, name))
    .filter((path) => path !== notebook && host.stat(path));
  const whole = !isGeneralFolder(notebookFolder) && isSmall(host, beside, { ...SMALL });
  const near = beside.filter((path) => whole || isNamed(basename(path), code));
  const above = [...code.matchAll(/['"\s]((?:\.\.\/)+[^'"\n*%{]*)/g)].flatMap(([, path = '']) => {
    // Where the code builds the end of a name, as in f'../data/part{n}.csv', the whole folder is taken.
    const full = resolve(notebookFolder, path.trim());
    const found = host.stat(full) ? full : path.endsWith('/') ? undefined : dirname(full);
    return found !== undefined && !`${notebookFolder}/`.startsWith(`${found}/`) && isAllowed(found)
      ? found
      : [];
  });
  let root = notebookFolder;
  while (above.some((path) => !path.startsWith(`${root}/`))) root = dirname(root);
  return { root, files: [...new Set([...near, ...above])].sort() };
}

/** The notebook's code, and that of the modules beside it that it names. */
function codeWithModules(host: Host, notebook: string, entries: readonly string[]): string {
  const textOf = (path: string): string => {
    const stats = host.stat(path);
    const reading =
      stats?.kind === 'file' && stats.size <= LARGEST_NOTEBOOK
        ? readNotebook(path, host.read(path))
        : undefined;
    return reading && 'notebook' in reading ? codeOf(reading.notebook).join('\n') : '';
  };
  const code = textOf(notebook);
  const modules = entries.filter((name) => name.endsWith('.py') && isNamed(name, code));
  return [code, ...modules.map((name) => textOf(join(dirname(notebook), name)))].join('\n');
}

function isNamed(name: string, code: string): boolean {
  const asPath = new RegExp(`(['"]|^[ \\t]*[%!].*\\s)(\\./)?${escapeRegExp(name)}(['"/\\s]|$)`, 'm');
  return (
    asPath.test(code) ||
    new RegExp(
      `^[ \\t]*(from|import|%run)\\s(.*,)?\\s*${escapeRegExp(name.replace(/\.py$/, ''))}\\b`,
      'm',
    ).test(code)
  );
}

/** Whether it holds much more than one project, as the home folder or Downloads does. */
function isGeneralFolder(folder: string): boolean {
  const usual = ['Downloads', 'Desktop', 'Documents'].map((name) => join(homedir(), name));
  return `${homedir()}/`.startsWith(`${folder.replace(/\/$/, '')}/`) || [tmpdir(), ...usual].includes(folder);
}

/** The highest folder that a path with `../` may reach. */
function highestFolder(host: Host, notebookFolder: string): string {
  const above: string[] = [];
  for (let folder = notebookFolder; !isGeneralFolder(folder); folder = dirname(folder)) above.push(folder);
  return (
    above.find((folder) => host.stat(join(folder, '.git'))) ??
    above.slice(0, LEVELS_UP + 1).at(-1) ??
    notebookFolder
  );
}

/** Subtracts each file from `left`, and stops as soon as that is used up. */
function isSmall(host: Host, paths: readonly string[], left: { bytes: number; files: number }): boolean {
  return paths.every((path) => {
    try {
      const stats = host.stat(path);
      if (!stats) return false;
      // Other notebooks are copied only if the code names them.
      left.bytes -= path.endsWith('.ipynb') ? 0 : stats.size;
      if (left.bytes < 0 || --left.files < 0) return false;
      const within = stats.kind === 'folder' ? host.list(path).filter((name) => !name.startsWith('.')) : [];
      return isSmall(
        host,
        within.map((name) => join(path, name)),
        left,
      );
    } catch {
      return false;
    }
  });
}
