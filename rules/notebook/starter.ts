// What `cmbuild init` writes for a folder of notebooks.

import type { Starter } from '../../src/index.js';
import { fillTemplate } from '../lib/pipelines/template-values.js';

export const starter: Starter = (files) => {
  const notebooks = files.filter((path) => path.endsWith('.ipynb'));
  const found = notebooks.length > 0 ? notebooks : files.filter((path) => path.endsWith('.py'));
  if (found.length === 0) return undefined;
  const environments = files.filter((path) => path.endsWith('/')).map((path) => `!${path.slice(0, -1)}`);
  const pipeline = fillTemplate(new URL('./starter.yaml', import.meta.url), {
    NOTEBOOKS: [notebooks.length > 0 ? '**/*.ipynb' : '**/*.py', ...environments],
    FILES: ['.', '!pipeline.yaml', '!.*', '!README*', ...environments],
  });
  const noun = notebooks.length > 0 ? 'notebook' : 'script';
  return {
    pipeline,
    summary: `${found.length} ${noun}${found.length === 1 ? '' : 's'}. Run \`cmbuild scores\` to learn which still run`,
  };
};
