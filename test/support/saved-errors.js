// Notebooks that were saved with errors, and the example pipeline that collects them.

import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { ROOT } from '../rig.js';
import { notebook } from './notebooks.js';

export const PIPELINE = readFileSync(`${ROOT}/examples/notebook-errors/pipeline.yaml`, 'utf8');
export const green = (text) => `\x1b[0;32m${text}\x1b[0m`;
export const NEW = `Cell ${green('In[3], line 1')}\n----> 1 f()\n`;
export const failing = (...errors) =>
  notebook(
    errors.map(([ename, evalue, ...traceback]) => ({
      cell_type: 'code',
      source: 'f()',
      outputs: [{ output_type: 'error', ename, evalue, traceback }],
    })),
  );
export const rows = (project, path) => parse(project.read(`outputs/${path}`), { columns: true });
