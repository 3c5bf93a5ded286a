// The edit to a project's setup.cfg without which today's pytest does not start.

import { join } from 'node:path';
import type { CommandHost } from '../../../src/index.js';
import { decodePython } from '../../python/index.js';
import type { FileEdit } from '../patch/edited-file.js';

const OLD_SECTION = /^\[pytest\]/m;

/** Undefined if the project needs none. */
export function pytestSettingsEdit(
  host: CommandHost,
  project: string,
): { path: string; edit(): FileEdit } | undefined {
  const path = join(project, 'setup.cfg');
  if (host.stat(path)?.kind !== 'file' || !OLD_SECTION.test(host.read(path).toString('latin1')))
    return undefined;
  const text = (): string => decodePython(host.read(path)).replace(/\r\n?/g, '\n');
  return { path, edit: () => ({ text: text().replace(OLD_SECTION, '[tool:pytest]') }) };
}
