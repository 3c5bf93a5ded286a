// What a traced command took from the project and left in it.

import { readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, relative } from 'node:path';
import type { Language } from '../../api/language.js';
import { isUsersFile } from '../../engine/keys/derived/opened-files.js';
import { isClutter, join, leavesFolder } from '../../pipeline/glob.js';
import { statIfAny } from '../../store/disk/signature.js';
import type { Project } from '../../store/project.js';
import { bytewise } from '../../text/order.js';
import { listSome } from '../../text/units.js';
import type { Trace, Use } from './trace-command.js';

/** Paths are from the project's folder, and sorted. */
export interface UsedFiles {
  readonly read: readonly string[];
  readonly written: readonly string[];
  /** The folders whose names it listed. */
  readonly listed: ReadonlySet<string>;
  /** The user's files that it read outside the project, by their absolute paths. */
  readonly outside: readonly string[];
  readonly notes: readonly string[];
  /** Why a step would not give what this run gave, if it would not. */
  readonly obstacle: string | undefined;
}

const NAMES_SHOWN = 3;

export function usedFiles(trace: Trace, project: Project, languages: readonly Language[]): UsedFiles {
  const { root } = project;
  const [read, written, listed] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const found = {
    outside: [],
    writtenOutside: [],
    above: [],
    appended: [],
    edited: [],
    secrets: [],
  } as Record<'outside' | 'writtenOutside' | 'above' | 'appended' | 'edited' | 'secrets', string[]>;
  const sourced = [...trace.uses].map(([path, use]): [string, Use] => [
    (use === 'read' && languages.map((each) => each.sourceOf(path)).find(Boolean)) || path,
    use,
  ]);

  for (const [full, use] of sourced) {
    const path = relative(root, full);
    const stats = statIfAny(full);
    const isChanged =
      trace.written.has(full) && !!stats && (use === 'replaced' || stats.ctimeMs >= trace.began);
    if (leavesFolder(path)) {
      if (!stats?.isFile() || use === 'checked' || !isUsersFile(full, languages) || isInstalled(full, '/'))
        continue;
      if (trace.reachedUp.has(full)) found.above.push(path);
      else if (!isChanged) found.outside.push(full);
      else if (!full.startsWith(`${tmpdir()}/`)) found.writtenOutside.push(full);
    } else if (path === '.env' && use === 'read') found.secrets.push(path);
    else if (isLeftOut(full, project, languages)) continue;
    else if (!stats) {
      if (use === 'read') found.edited.push(path);
    } else if (stats.isDirectory()) {
      if (use === 'listed') listed.add(path);
      if (use === 'replaced') for (const file of filesBelow(root, path)) written.add(file);
    } else if (!stats.isFile()) continue;
    else if (!isChanged) {
      // Listing a folder looks at every file in it.
      if (use !== 'checked' || trace.uses.get(dirname(full)) !== 'listed') read.add(path);
    } else if (use === 'replaced' || (use !== 'read' && stats.birthtimeMs >= trace.began)) written.add(path);
    else if (use === 'appended') found.appended.push(path);
    else {
      found.edited.push(path);
      read.add(path);
      written.add(path);
    }
  }

  const about = (paths: readonly string[], text: (names: string) => string): string[] =>
    paths.length > 0 ? [text(listSome(paths, NAMES_SHOWN))] : [];
  return {
    read: [...read].filter((path) => !written.has(path) || found.edited.includes(path)).sort(bytewise),
    written: [...written].sort(bytewise),
    listed,
    outside: found.outside,
    notes: [
      ...about(
        found.appended,
        (names) =>
          `it added to ${names}, which was there before and so is not among its outputs. A step starts without it`,
      ),
      ...about(
        found.writtenOutside,
        (names) => `it wrote ${names}, outside the project. That is not stored, and so is not restored`,
      ),
      ...about(
        [...written].filter((path) => path.startsWith('outputs/')),
        (names) =>
          `it wrote ${names} in outputs/, which is cmbuild's folder too. Builds leave that as it is, and put the new files under the target's own folder there`,
      ),
      ...about(
        found.secrets,
        () => 'it read .env, which a step is not given. List the variables that it needs under `secrets`',
      ),
    ],
    obstacle: [
      ...about(
        found.edited,
        (names) => `it changed or removed ${names} after reading it, so what it read is gone`,
      ),
      ...about(
        found.above,
        (names) =>
          `it used ${names}, and a step has nothing above its own folder. Put the pipeline file in a folder that holds it, and record \`cd FOLDER && COMMAND\``,
      ),
    ][0],
  };
}

/** Its files, without those that no input or output takes. */
export function filesBelow(root: string, folder: string, atAnyDepth = true): string[] {
  return readdirSync(`${root}/${folder}`, { withFileTypes: true })
    .filter(({ name }) => !isClutter(name))
    .flatMap((entry) =>
      atAnyDepth && entry.isDirectory()
        ? filesBelow(root, join(folder, entry.name))
        : join(folder, entry.name),
    );
}

function isLeftOut(full: string, { root, index }: Project, languages: readonly Language[]): boolean {
  return (
    relative(root, full).split('/').some(isClutter) ||
    `${full}/`.startsWith(`${dirname(index)}/`) ||
    languages.some((each) => each.isInstalled(relative(root, full))) ||
    isInstalled(full, root)
  );
}

const environments = new Map<string, boolean>();

/** Whether it is in an environment that is installed below `top`. */
function isInstalled(full: string, top: string): boolean {
  const folder = dirname(full);
  if (folder.length <= top.length) return false;
  const known = environments.get(folder) ?? (holdsEnvironment(folder) || isInstalled(folder, top));
  environments.set(folder, known);
  return known;
}

function holdsEnvironment(folder: string): boolean {
  return ['pyvenv.cfg', 'conda-meta'].some((name) => statIfAny(`${folder}/${name}`));
}
