// An input with `at`, whose files go where a script expects them.

import { PipelineError } from '../../../errors.js';
import { type Resolver, renderText } from '../../../pipeline/expressions/template.js';
import { join, leavesFolder, normalisePath } from '../../../pipeline/glob.js';
import type { Input } from '../../../pipeline/model.js';
import { bytewise } from '../../../text/order.js';
import { asArgument, type StepInput } from '../inputs.js';

/** One file takes that path, unless it ends in `/`. A folder, a glob or a list goes into it. */
export function placed(given: StepInput, { name, at, parts }: Input, resolve: Resolver): StepInput {
  if (!at || given.files.length === 0) return given;
  const written = renderText(at, resolve);
  const place = normalisePath(written);
  const refuse = (message: string, fix: string): never => {
    throw new PipelineError([{ message, fix, place: parts[0]?.where() }]);
  };
  if (leavesFolder(place) || place.startsWith('~/'))
    refuse(
      `"${written}" is outside the step's folder`,
      '`at` is a path from the folder that the command starts in.',
    );
  const isOneFile = typeof given.value === 'string' && asArgument(given.files[0]?.path ?? '') === given.value;
  const isRenamed = isOneFile && place !== '' && !written.endsWith('/');
  const files = given.files
    .map((file) => ({
      ...file,
      path: file.path.endsWith('/')
        ? `${join(place, file.name.slice(0, -1))}/`
        : isRenamed
          ? place
          : join(place, file.name),
    }))
    .filter(({ path }) => path !== '/')
    .sort((a, b) => bytewise(a.path, b.path));
  const twice = files.find(({ path }, index) => path === files[index - 1]?.path);
  if (twice)
    refuse(`two files of the input "${name}" would both be at ${twice.path}`, 'Give them separate inputs.');
  const paths = files.map(({ path }) => asArgument(path));
  const value = isOneFile
    ? (paths[0] ?? '')
    : typeof given.value === 'string'
      ? asArgument(place || '.')
      : paths;
  return { files, value, namesOnly: given.namesOnly };
}
