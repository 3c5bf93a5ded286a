// What the engine is told of Python: how it is started, what it imports, and what it opens.

import { fileURLToPath } from 'node:url';
import type { Language } from '../../../src/index.js';
import { MAY_START_PYTHON } from './commands.js';
import { importedFiles } from './imported-files.js';

const STARTUP_FOLDER = fileURLToPath(new URL('./startup', import.meta.url));

export const python: Language = {
  mayRun: (command) => MAY_START_PYTHON.test(command),
  importsOf: importedFiles,

  sourceOf(path) {
    const [, folder, name] = /^(.*?)__pycache__\/([^/.]+)\.[^/]*pyc$/.exec(path) ?? [];
    return name === undefined ? undefined : `${folder}${name}.py`;
  },

  missingModule(log) {
    const last = [
      ...log.matchAll(/No module named '?([\w.]+)|cannot import name '(\w+)' from '([\w.]+)'/g),
    ].at(-1);
    const path = last && (last[1] ?? `${last[3]}.${last[2]}`).replaceAll('.', '/');
    return path ? [`${path}.py`, `${path}/__init__.py`] : [];
  },

  isInstalled: (path) => /(^|\/)((site|dist)-packages|conda-meta|lib(64)?\/python\d[\d.]*)(\/|$)/.test(path),

  reportingVariables: ({ PYTHONPATH }, log, folder) => ({
    PYTHONPATH: PYTHONPATH ? `${STARTUP_FOLDER}:${PYTHONPATH}` : STARTUP_FOLDER,
    CMBUILD_OPENED_FILES: log,
    CMBUILD_STEP_FOLDER: folder,
  }),
};
