// Collects the edits that a project's patch holds: those of the entries that run, and of their modules.

import { basename, join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { CommandHost } from '../../../src/index.js';
import { type Notebook, readNotebook } from '../../notebook/index.js';
import type { RevivedProject } from '../project/project-run.js';
import { isBroken, type Outcome } from '../report.js';
import { pytestSettingsEdit } from '../tests/pytest-settings.js';
import { isWithin } from '../visible/projects.js';
import { editedFile, type FileEdit } from './edited-file.js';

export interface PatchedFile {
  /** From the patch's root. */
  readonly name: string;
  readonly edit: FileEdit;
  readonly bytes: Buffer;
}

export interface ProjectEdits {
  readonly files: readonly PatchedFile[];
  /** The files whose repair the patch cannot hold, by absolute path. */
  readonly leftOut: readonly { readonly path: string; readonly reason: string }[];
}

/** A link is patched where it leads. `root` has no link in it. */
export function collectEdits(host: CommandHost, root: string, project: RevivedProject): ProjectEdits {
  const edits = new Map<string, () => FileEdit>();
  for (const outcome of project.outcomes)
    if (!isBroken(outcome) && outcome.fitsPatch && !outcome.runner && outcome.repair?.edits.length)
      edits.set(outcome.absolute, () => ownEdit(host, outcome));
  for (const [path, { text }] of project.modules) edits.set(path, () => ({ text }));
  const settings =
    project.outcomes.some(({ tests, pins }) => tests?.passed && !pins) && pytestSettingsEdit(host, root);
  if (settings) edits.set(settings.path, settings.edit);

  const files = new Map<string, PatchedFile>();
  const leftOut: ProjectEdits['leftOut'][number][] = [];
  for (const [path, makeEdit] of edits) {
    try {
      if (project.changed.has(path)) throw new Error('it was changed while revive ran');
      const real = host.realPath(path);
      const name = relative(root, real);
      if (!isWithin(real, root) || name.split('/').includes('.git')) throw new Error(`it is outside ${root}`);
      const [edit, original] = [makeEdit(), host.read(real)];
      const bytes = editedFile(original, edit);
      if (files.get(name)?.bytes.equals(bytes) === false)
        throw new Error(`it is a link to ${name}, which was repaired in another way`);
      if (!bytes.equals(original)) files.set(name, { name, edit, bytes });
    } catch (error) {
      leftOut.push({ path, reason: error instanceof Error ? error.message : String(error) });
    }
  }
  return { files: [...files.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), leftOut };
}

function ownEdit(host: CommandHost, { absolute, folder, repair }: Outcome): FileEdit {
  const repaired = join(folder, 'source', basename(absolute));
  if (/\.py$/i.test(absolute)) return { text: host.read(repaired).toString() };
  const read = (path: string): Notebook => {
    const reading = readNotebook(path, host.read(path));
    if ('unreadable' in reading) throw new Error(reading.unreadable);
    return reading.notebook;
  };
  const [before, after] = [read(absolute), read(repaired)];
  const cells = after.cells.map(({ source, id }, at) => {
    const origin = repair?.origins[at];
    const from = origin ? origin - 1 : null;
    if (from === null) return { from, source, ...(id && { id }) };
    return source === before.cells[from]?.source ? { from } : { from, source };
  });
  const changed = Object.entries(after.metadata).filter(
    ([name, value]) => !isDeepStrictEqual(value, before.metadata[name]),
  );
  return { cells, metadata: Object.fromEntries(changed) };
}
