// Fixer: gives Matplotlib's animations the FFmpeg that the package imageio-ffmpeg brings, where there is none.

import { stringValue } from '../../../python/index.js';
import { insertingBefore } from '../../data/path-edits.js';
import { withPackage } from '../../packages/missing-packages.js';
import { replacing } from '../../syntax/code.js';
import type { Failure, Fix } from '../fixer.js';

const NO_FFMPEG =
  /MovieWriter \((ffmpeg\w*|avconv|mencoder)\) not available|'(avconv|mencoder)' is not a valid value for writer|unknown file extension: \.(mp4|m4v|avi|mov|mkv|webm|mpe?g)|No such file or directory: 'ffmpeg'|__init__\(\) got an unexpected keyword argument 'extra_args'/;
const REASON = 'an animation needs FFmpeg, and there is none here';
const SETTING = [
  'import imageio_ffmpeg, matplotlib',
  "matplotlib.rcParams['animation.ffmpeg_path'] = imageio_ffmpeg.get_ffmpeg_exe()",
];

export async function* ffmpeg({
  code,
  cell,
  message,
  statements,
  project,
  probe,
}: Failure): AsyncIterable<Fix> {
  const outermost = statements.findLast((each) => each.cell === cell);
  if (code.path !== undefined || !outermost || !project.packages || !NO_FFMPEG.test(message)) return;
  if (!(await probe.libraryFailure()).libraries.includes('matplotlib')) return;
  // Within a function, the import would hide a `matplotlib` from outside.
  const node = outermost.node.ancestors.at(-2) ?? outermost.node;
  const writers = code
    .all('string')
    .filter((each) => /^(avconv|mencoder)$/.test(stringValue(each.node) ?? ''));
  const edited = code.edited([
    insertingBefore({ cell, node }, SETTING),
    ...writers.map((writer) => replacing(writer, "'ffmpeg'")),
  ]);
  const added = await withPackage(edited, { name: 'imageio-ffmpeg', reason: REASON }, project.packages);
  if (typeof added !== 'string') yield { code: added?.code ?? edited, reason: REASON };
}
