// Notebooks and pipelines for the tests of the rules.

import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { host } from '../../dist/src/runtime/host.js';
import { needsSandbox } from '../rig.js';

/** A cell is its code, or a whole cell. */
export function notebook(cells, metadata = {}) {
  const whole = (cell) =>
    typeof cell === 'string'
      ? { cell_type: 'code', source: cell, metadata: {}, outputs: [], execution_count: null }
      : cell;
  return JSON.stringify({ cells: cells.map(whole), metadata, nbformat: 4, nbformat_minor: 4 }, null, 1);
}

/**
 * Flags for a store that the tests of one run share, so that an environment is installed once.
 * Results are shared too, so each test's notebooks must differ from the others'.
 */
export const SHARED_STORE = [
  '--cache-dir',
  process.env.CMBUILD_TEST_STORE ?? join(tmpdir(), `cmbuild-test-store-${process.pid}`),
];

export const SMALLER_LIBRARIES = [
  'xgboost-cpu',
  'lightgbm',
  'plotly',
  'nbformat',
  'pydot',
  'nltk',
  'opencv-python-headless',
];

/** The one large environment of the tests. Installing another would take longer than most of them. */
export const LIBRARIES =
  'ipykernel numpy pandas scipy scikit-learn matplotlib seaborn statsmodels ipywidgets jinja2 networkx'.split(
    ' ',
  );
export const WITH_LIBRARIES = ['--set', `vars.base=[${LIBRARIES}]`];

/** Runs each notebook in nb/ with nothing but a kernel. `fields` are added to the target. */
export const executing = (fields = '') => `
targets:
  execute:
    rule: notebook.execute
    environment: { requirements: [ipykernel] }
    each: { notebook: "nb/*.{ipynb,py}" }
    ${fields.includes('in:') ? '' : 'in: { notebook: "@{each.notebook}" }'}
    ${fields.trim().replaceAll('\n', '\n    ')}
`;

/** What the cells of an executed notebook printed. */
export function printed(project, item) {
  const { cells } = project.json(`outputs/execute/${item}/executed.ipynb`);
  return cells.map((cell) =>
    (cell.outputs ?? [])
      .map((output) => output.text ?? '')
      .join('')
      .trim(),
  );
}

/** Options for a test that runs real old interpreters from conda-forge. */
export function needsOldPython() {
  return host.which('micromamba') && process.arch === 'x64'
    ? needsSandbox()
    : { skip: 'it needs micromamba, on x86-64' };
}
