// Which of the files around a notebook `revive` lets it see. It is a stranger's code, and may have
// been downloaded straight into someone's home folder.

import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { codeOf, LARGEST_NOTEBOOK, literally, readNotebook } from '../notebook/index.js';

/** A folder within these bounds is shown whole. Of a larger one, only what the code names is. */
const SMALL = { bytes: 256 * 1024 * 1024, files: 5000 };
/** How far `../` may lead, where there is no repository to bound it. */
const LEVELS_UP = 2;

interface Surroundings {
  /** The folder that holds the notebook and all of `files`. */
  readonly root: string;
  readonly files: readonly string[];
}

/** `own` are the folders that cmbuild writes to. */
export function surroundingsOf(notebook: string, own: readonly string[]): Surroundings {
  const home = dirname(notebook);
  const entries = readdirSync(home).filter(
    (name) => !name.startsWith('.') && !own.includes(join(home, name)),
  );
  const code = codeAround(notebook, entries);
  const bound = boundFor(home);
  const isOffered = (path: string): boolean => {
    const real = existsSync(path) ? relative(realpathSync(bound), realpathSync(path)) : '..';
    return (
      !real.split('/').some((part) => part.startsWith('.')) &&
      !own.some((folder) => `${path}/`.startsWith(`${folder}/`))
    );
  };

  const beside = entries
    .map((name) => join(home, name))
    .filter((path) => path !== notebook && existsSync(path));
  const whole = !isShared(home) && isSmall(beside, { ...SMALL });
  const near = beside.filter((path) => whole || isNamed(basename(path), code));
  const above = [...code.matchAll(/['"\s]((?:\.\.\/)+[^'"\n*%{]*)/g)].flatMap(([, path = '']) => {
    // A name that the code finishes itself stands for the folder that it is in.
    const full = resolve(home, path.trim());
    const found = existsSync(full) ? full : path.endsWith('/') ? undefined : dirname(full);
    return found !== undefined && !`${home}/`.startsWith(`${found}/`) && isOffered(found) ? found : [];
  });
  let root = home;
  while (above.some((path) => !path.startsWith(`${root}/`))) root = dirname(root);
  return { root, files: [...new Set([...near, ...above])].sort() };
}

/** The notebook's code, and that of the modules beside it that it names. */
function codeAround(notebook: string, entries: readonly string[]): string {
  const textOf = (path: string): string => {
    const stats = statSync(path, { throwIfNoEntry: false });
    const reading =
      stats?.isFile() && stats.size <= LARGEST_NOTEBOOK ? readNotebook(path, readFileSync(path)) : undefined;
    return reading && 'notebook' in reading ? codeOf(reading.notebook).join('\n') : '';
  };
  const code = textOf(notebook);
  const modules = entries.filter((name) => name.endsWith('.py') && isNamed(name, code));
  return [code, ...modules.map((name) => textOf(join(dirname(notebook), name)))].join('\n');
}

function isNamed(name: string, code: string): boolean {
  const asPath = new RegExp(`(['"]|^[ \\t]*[%!].*\\s)(\\./)?${literally(name)}(['"/\\s]|$)`, 'm');
  return (
    asPath.test(code) ||
    new RegExp(`^[ \\t]*(from|import|%run)\\s(.*,)?\\s*${literally(name.replace(/\.py$/, ''))}\\b`, 'm').test(
      code,
    )
  );
}

/** Places that hold much more than one project. */
function isShared(folder: string): boolean {
  const usual = ['Downloads', 'Desktop', 'Documents'].map((name) => join(homedir(), name));
  return `${homedir()}/`.startsWith(`${folder.replace(/\/$/, '')}/`) || [tmpdir(), ...usual].includes(folder);
}

function boundFor(home: string): string {
  const above: string[] = [];
  for (let folder = home; !isShared(folder); folder = dirname(folder)) above.push(folder);
  return (
    above.find((folder) => existsSync(join(folder, '.git'))) ?? above.slice(0, LEVELS_UP + 1).at(-1) ?? home
  );
}

/** Counts `left` down, and stops as soon as it runs out. */
function isSmall(paths: readonly string[], left: { bytes: number; files: number }): boolean {
  return paths.every((path) => {
    try {
      const stats = statSync(path);
      // Other notebooks are not shown unless they are named.
      left.bytes -= path.endsWith('.ipynb') ? 0 : stats.size;
      if (left.bytes < 0 || --left.files < 0) return false;
      const within = stats.isDirectory() ? readdirSync(path).filter((name) => !name.startsWith('.')) : [];
      return isSmall(
        within.map((name) => join(path, name)),
        left,
      );
    } catch {
      return false;
    }
  });
}
