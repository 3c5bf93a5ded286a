// What a Python of the machine's own can import, and the version or state of each.

import type { PackageLister } from '../../../src/index.js';
import { canonicalName } from '../packages.js';
import { DISTRIBUTION, describe, sourcesNamedBy } from './active.js';

type Look = Parameters<PackageLister['list']>[0];

/** It runs on Python 2 as well. */
const PROBE = 'import sys; print("\\n".join([sys.version.split()[0]] + sys.path))';
/** The most modules of a package that is not installed from an index. */
const MOST_MODULES = 2000;

export const installedPackages: PackageLister = {
  isInterpreter: (name) => /^(python|pypy)[\d.]*t?$/.test(name),
  variables: [
    'PATH',
    'HOME',
    'LD_LIBRARY_PATH',
    'PYTHONPATH',
    'PYTHONHOME',
    'PYTHONUSERBASE',
    'PYTHONNOUSERSITE',
    'PYENV_VERSION',
  ],

  list(look) {
    const { PYTHONPATH = '', HOME = '' } = look.variables;
    // The rest of it lies in the step's folder, and is in the key.
    const searched = PYTHONPATH.split(':').filter((folder) => folder.startsWith('/'));
    const printed = look.run(['-c', PROBE], { ...look.variables, PYTHONPATH: searched.join(':') });
    const [version = '', ...folders] = printed.trim().split('\n');
    // These decide which Python it is and where it looks, so a build has to notice when they change.
    look.text(`${HOME}/.pyenv/version`);
    look.kind(`${HOME}/.local/lib/python${version.split('.', 2).join('.')}/site-packages`);

    const found = new Map([['version of Python', version]]);
    const add = (name: string, state: string): void => void (found.has(name) || found.set(name, state));
    for (const folder of folders.filter((each) => each.startsWith('/'))) {
      const names = look.names(folder);
      if (names.includes('os.py') || folder.endsWith('/lib-dynload')) continue;
      const isInstalled = /\/(site|dist)-packages$/.test(folder);
      for (const name of names) {
        const [, project, release] = DISTRIBUTION.exec(name) ?? [];
        if (project && project !== 'pip')
          add(`Python package ${canonicalName(project)}`, describe(look, `${folder}/${name}`, '', release));
        const sources = name.startsWith('__editable__') ? sourcesNamedBy(look, folder, name) : [];
        for (const path of [`${folder}/${name}`, ...sources]) {
          const module = /\/(\w+)(\.py)?$/.exec(path)?.[1];
          const files =
            module && module !== 'pip' ? modulesAt(look, path, !isInstalled || sources.includes(path)) : [];
          if (files.length > 0) add(`Python module ${module}`, files.map(look.state).join());
        }
      }
    }
    return Object.fromEntries(found);
  },
};

/** An installed package changes with its version, so its first file is enough. */
function modulesAt(look: Look, path: string, whole: boolean): string[] {
  if (path.endsWith('.py')) return look.kind(path) === 'file' ? [path] : [];
  if (look.kind(`${path}/__init__.py`) !== 'file') return [];
  if (!whole) return [`${path}/__init__.py`];
  const [files, folders] = [[] as string[], [path]];
  for (const folder of folders) {
    for (const name of files.length + folders.length < MOST_MODULES ? look.names(folder) : []) {
      if (/\.(py|so)$/.test(name)) files.push(`${folder}/${name}`);
      else if (/^[a-z]\w*$|^_[a-z]\w*$/i.test(name) && look.kind(`${folder}/${name}`) === 'folder')
        folders.push(`${folder}/${name}`);
    }
  }
  return files;
}
