// Listing the packages and modules that one of the machine's own Pythons can import, with each one's version.

import type { PackageLister } from '../../../src/index.js';
import { canonicalName } from '../package-name.js';
import { DISTRIBUTION, packageIdentity, sourcesNamedBy, withoutCmbuild } from './active.js';

type Look = Parameters<PackageLister['list']>[0];

/** It runs on Python 2 as well. */
const PROBE = 'import sys; print("\\n".join([sys.version.split()[0]] + sys.path))';
/** The limit on the files listed for a package that was not installed from an index. */
const MAX_MODULES = 2000;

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
    // Relative entries are in the step's folder, whose files are in the key.
    const searched = PYTHONPATH.split(':').filter((folder) => folder.startsWith('/'));
    const printed = look.run(['-c', PROBE], { ...look.variables, PYTHONPATH: searched.join(':') });
    const [version = '', ...folders] = printed.trim().split('\n');
    // These decide which Python runs and where it looks. Looking at them records them, so a change is noticed.
    look.text(`${HOME}/.pyenv/version`);
    look.kind(`${HOME}/.local/lib/python${version.split('.', 2).join('.')}/site-packages`);

    const found = new Map([['version of Python', version]]);
    const add = (name: string, state: string): void => void (found.has(name) || found.set(name, state));
    for (const folder of folders.filter((each) => each.startsWith('/'))) {
      const names = withoutCmbuild(look, folder);
      if (names.includes('os.py') || folder.endsWith('/lib-dynload')) continue;
      const isInstalled = /\/(site|dist)-packages$/.test(folder);
      for (const name of names) {
        const [, project, release] = DISTRIBUTION.exec(name) ?? [];
        if (project && project !== 'pip')
          add(
            `Python package ${canonicalName(project)}`,
            packageIdentity(look, `${folder}/${name}`, '', release),
          );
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

/** An installed package only changes with its version, so unless `whole` is set, `__init__.py` is enough. */
function modulesAt(look: Look, path: string, whole: boolean): string[] {
  if (path.endsWith('.py')) return look.kind(path) === 'file' ? [path] : [];
  if (look.kind(`${path}/__init__.py`) !== 'file') return [];
  if (!whole) return [`${path}/__init__.py`];
  const [files, folders] = [[] as string[], [path]];
  for (const folder of folders) {
    for (const name of files.length + folders.length < MAX_MODULES ? look.names(folder) : []) {
      if (/\.(py|so)$/.test(name)) files.push(`${folder}/${name}`);
      else if (/^[a-z]\w*$|^_[a-z]\w*$/i.test(name) && look.kind(`${folder}/${name}`) === 'folder')
        folders.push(`${folder}/${name}`);
    }
  }
  return files;
}
