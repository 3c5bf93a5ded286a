// The pipeline that `cmbuild init bugs` writes.

import type { Template } from '../../src/index.js';
import { asInput, refuseSource, withVars } from '../lib/pipelines/template-values.js';
import { postIdForUrl } from './reading/fetch-post.js';

export const template: Template = (sources, root, _trusted, host) => {
  if (sources.length === 0)
    refuseSource(
      'init bugs needs a post',
      'As in: cmbuild init bugs https://stackoverflow.com/questions/14808945',
    );
  const urls = sources.filter((source) => /^https?:/i.test(source));
  const unsupported = urls.find((url) => postIdForUrl(url) === undefined);
  if (unsupported !== undefined)
    refuseSource(
      `${unsupported} is not a Stack Exchange post or a GitHub issue`,
      'Save its text in a file, and name that.',
    );
  const posts = sources.filter((source) => !urls.includes(source)).map((path) => asInput(path, root, host));
  return {
    pipeline: withVars(new URL('./template.yaml', import.meta.url), {
      urls: urls.map((url) => url.replace(/[?#{].*/, '')),
      posts,
    }),
    summary: 'name your model under `llm`, and run `cmbuild`. Each pair appears in outputs/pair/',
  };
};
