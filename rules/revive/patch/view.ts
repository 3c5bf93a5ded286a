// The web view of revive.patch: its downloads, and the project's report.

import type { View } from '../../../src/index.js';
import { code, links } from '../../lib/views.js';
import { PATCH_FILE } from './rules.js';

export const patchView: View = async (result) => [
  ...links(
    [PATCH_FILE, ...result.paths.filter((path) => path.endsWith('.lock'))].map((path) =>
      result.download(path, path),
    ),
  ),
  code((await result.bytes('report.txt'))?.toString() ?? ''),
];
