// Chooses which files of its project are copied into a notebook's sandbox. The notebook is untrusted,
// and may have been downloaded straight into someone's home folder.

import { basename, dirname, join, resolve } from 'node:path';
import type { Host } from '../../src/index.js';
import { escapeRegExp } from '../notebook/index.js';
import { declaresPackages } from '../python/index.js';
import { importedCode } from './visible/imported-code.js';
import { namedFiles, withPlainPaths } from './visible/named-files.js';
import { foldersUpFrom, isGeneralFolder, isWithin, type Projects } from './visible/projects.js';

/**
 * The notebook's folder is copied whole if it is within these limits. So are the other folders that it may
 * need, which share a second allowance. From a larger one, only the files that the code names are.
 */
const SMALL = { bytes: 256 * 1024 * 1024, files: 5000 };

interface VisibleFiles {
  /** The project's root, or a folder above it if some of `files` are there. */
  readonly root: string;
  /** Files and folders. */
  readonly files: readonly string[];
}

export async function visibleFiles(projects: Projects, notebook: string): Promise<VisibleFiles> {
  const { host } = projects;
  const home = dirname(notebook);
  const project = projects.rootOf(notebook);
  const highest = projects.highestFolderOf(notebook);
  const { sources, packages } = importedCode(projects, notebook);
  const code = [...sources.values()].join('\n');

  const beside = projects
    .namesIn(home)
    .map((name) => join(home, name))
    .filter((path) => !projects.excluded.includes(path) && host.stat(path));
  const whole = !isGeneralFolder(home) && isSmall(host, beside, { ...SMALL });
  const near = beside.filter((path) => whole || isNamed(basename(path), code));
  const upward = [...`${code}\n${withPlainPaths(code)}`.matchAll(/['"\s]((?:\.\.\/)+[^'"\n*%{]*)/g)];
  const above = upward.flatMap(([, path = '']) => {
    // Where the code builds the end of a name, as in f'../data/part{n}.csv', the whole folder is taken.
    const full = resolve(home, path.trim());
    const found = host.stat(full) ? full : path.endsWith('/') ? undefined : dirname(full);
    return found !== undefined && !isWithin(home, found) && projects.isAllowed(found, highest) ? found : [];
  });
  const packageLists = foldersUpFrom(home)
    .filter((folder) => isWithin(folder, project))
    .flatMap((folder) =>
      projects
        .namesIn(folder, 'file')
        .filter(declaresPackages)
        .map((name) => join(folder, name)),
    );
  const named = await namedFiles(projects, notebook, sources);

  const taken = new Set([...near, ...above, ...sources.keys(), ...packageLists, ...named.files]);
  const isCovered = (path: string): boolean =>
    path !== dirname(path) && (taken.has(dirname(path)) || isCovered(dirname(path)));
  let left = { ...SMALL };
  for (const group of [...packages.map((folder) => projects.filesUnder(folder)), ...named.groups]) {
    const added = group.filter((path) => !taken.has(path) && !isCovered(path) && !path.endsWith('.ipynb'));
    const after = { ...left };
    if (!isSmall(host, added, after)) continue;
    left = after;
    for (const path of added) taken.add(path);
  }

  const files = [...taken].filter((path) => path !== notebook && !isCovered(path)).sort();
  // A file that the notebook writes to `../results/` has to stay within its sandbox too.
  const reached = upward
    .map(([, path = '']) => resolve(home, /^(\.\.\/)+/.exec(path)?.[0] ?? '.'))
    .filter((folder) => isWithin(folder, highest));
  let root = project;
  while ([...files, ...reached].some((path) => !isWithin(path, root))) root = dirname(root);
  return { root, files };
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
