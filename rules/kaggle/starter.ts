// The pipeline that `cmbuild init` writes for a folder that has Kaggle notebooks and MLE-bench's data.

import { posix } from 'node:path';
import type { Starter } from '../../src/index.js';
import { fillTemplate } from '../lib/pipelines/template-values.js';

export const starter: Starter = (files) => {
  const answers = files
    .map(
      (path) => /^(?:(?<data>.*)\/)?(?<competition>[^/]+)\/prepared\/private\/[^/]+\.csv$/.exec(path)?.groups,
    )
    .filter((groups) => groups !== undefined);
  const competitions = new Set(answers.map(({ competition }) => competition));
  const [first] = files.filter(
    (path) => /\.(ipynb|py)$/.test(path) && competitions.has(posix.basename(path).split('_', 1)[0]),
  );
  if (first === undefined) return undefined;
  const info = files.find((path) => /(^|\/|_)(study|info)\.(json|csv)$/.test(path));
  const pipeline = fillTemplate(new URL('./starter.yaml', import.meta.url), {
    NOTEBOOKS: posix.dirname(first),
    INFO: info ?? 'info.json?',
    DATA: answers[0]?.data ?? '.',
  });
  const advice = info ? '' : ' Put reported scores in info.json to have them compared.';
  return {
    pipeline,
    summary: `the Kaggle notebooks in ${posix.dirname(first)}/.${advice} Run \`cmbuild scores\` to grade them`,
  };
};
