// `copy_to`: outputs put where LaTeX or git wants them, only when they differ and never over an edit.

import { renameSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { PipelineError } from '../errors.js';
import { leavesFolder, tidy } from '../pipeline/glob.js';
import { renderText } from '../pipeline/template.js';
import { copyChecked } from '../store/blobs.js';
import { digestFile, type FileEntry, isFolderEntry } from '../store/digest.js';
import { makeFolder } from '../store/files.js';
import { Journal } from '../store/journal.js';
import { statIfAny } from '../store/signature.js';
import { suggest } from '../text/suggest.js';
import type { Build } from './context.js';
import { lost, outputPath } from './made-files.js';
import { idOf, lookUp, type Step } from './step.js';

export interface Copy {
  readonly step: Step;
  readonly file: FileEntry;
  /** From the project's folder, or absolute. */
  readonly to: string;
}

export function copiesOf(steps: readonly Step[], root: string): Copy[] {
  const copies = new Map<string, Copy>();
  for (const step of steps) {
    for (const { from, to, where } of step.target.copies) {
      const files = step.outcome?.files?.filter((file) => !isFolderEntry(file));
      const render = (template: typeof from): string =>
        renderText(template, (lookup) => lookUp(step.values, lookup));
      const [source, destination] = [tidy(render(from)), render(to)];
      const refuse = (message: string, fix: string): never => {
        throw new PipelineError([{ message, fix, place: where() }]);
      };
      const chosen = files?.filter(({ path }) => `${path}/`.startsWith(`${source}/`)) ?? [];
      if (files && chosen.length === 0 && !step.target.out.some(({ optional }) => optional))
        refuse(
          `${idOf(step)} left no ${source} to copy`,
          suggest(
            source,
            files.map(({ path }) => path),
          ),
        );
      for (const file of chosen) {
        const within =
          file.path === source && destination.endsWith('/')
            ? `/${source.split('/').at(-1)}`
            : file.path.slice(source.length);
        const joined = tidy(destination + within);
        const path = leavesFolder(joined) ? resolve(root, joined) : joined;
        const other = copies.get(path);
        if (/^(outputs|cache)\//.test(path))
          refuse(`${path} is in a folder of cmbuild's own`, 'Copy it elsewhere.');
        if (other && other.file.digest !== file.digest)
          refuse(
            `${idOf(other.step)} and ${idOf(step)} would both be copied to ${path}`,
            'Put ${{ each.NAME }} in the path.',
          );
        copies.set(path, { step, file, to: path });
      }
    }
  }
  return [...copies.values()];
}

/** False if an edit stood in the way of one. */
export async function placeCopies(build: Build, steps: readonly Step[]): Promise<boolean> {
  const { project, sources, store, signal } = build;
  const copies = copiesOf(steps, project.root);
  if (copies.length === 0) return true;
  const journal = new Journal(`${project.index}/copies.log`);
  let all = true;
  try {
    for (const { step, file, to } of copies) {
      const path = resolve(project.root, to);
      const stats = statIfAny(path);
      const held =
        stats && (stats.isFile() ? (await digestFile(path, undefined, signal)).digest : 'not a file');
      if (
        held !== undefined &&
        held !== file.digest &&
        held !== journal.get(JSON.stringify(to)) &&
        !isResult(build, held)
      ) {
        build.notify(
          `${to} is not what cmbuild put there, so it was left alone. Remove it to get that of ${idOf(step)}`,
        );
        all = false;
        continue;
      }
      if (held !== file.digest) {
        const draft = `${dirname(path)}/.cmbuild-draft`;
        makeFolder(dirname(path));
        const copy = (from: string): Promise<boolean> => copyChecked(from, draft, file);
        if (
          !(await copy(store.pathOf('blobs', file.digest))) &&
          !(await copy(outputPath(build, step, file.path)))
        )
          throw lost(step, file.path);
        renameSync(draft, path);
        if (sources.observations.has(to)) sources.forget(to);
      }
      if (journal.get(JSON.stringify(to)) !== file.digest) journal.set(JSON.stringify(to), file.digest);
      // So that the next build notices if it is edited or removed.
      sources.sizeOf(to);
      await sources.hash(to, signal);
    }
  } finally {
    journal.close();
  }
  return all;
}

/** In a fresh clone, a committed copy is known by the lock. */
function isResult({ store, lockFile }: Build, digest: string): boolean {
  const locked = Object.values(lockFile.read()?.steps ?? {}).flatMap(({ files }) => Object.values(files));
  return (
    statIfAny(store.pathOf('blobs', digest)) !== undefined || locked.some((file) => file.sha256 === digest)
  );
}
