// The lock of a virtual environment, from a project's requirements.

import { posix } from 'node:path';
import type { EnvironmentFiles, LockedEnvironment, Workspace } from '../../../src/index.js';
import { virtualEnvironment } from '../environments/environment.js';
import { defaultPythonVersion, isOldPython } from '../environments/interpreter.js';
import { lockFor } from '../locking/lock.js';
import { localPackageNotes } from '../locking/lock-notes.js';
import { satisfies } from '../locking/versions.js';
import { type LocalProject, sourcesOfAll } from './local-project.js';
import type { Requirements } from './requirements.js';

/** What `environment` says besides the file. */
export interface Choices {
  readonly python?: string | undefined;
  readonly extras?: readonly string[] | undefined;
  readonly groups?: readonly string[] | undefined;
  readonly name?: string | undefined;
  readonly variant?: string | undefined;
}

const MINOR_VERSIONS = Array.from({ length: 30 }, (_, minor) => `3.${minor + 8}`);

export async function lockRequirements(
  { lines, locals }: Requirements,
  { python, day, before }: Partial<Record<'python' | 'day' | 'before', string | undefined>>,
  workspace: Workspace,
): Promise<LockedEnvironment> {
  const find = async (): Promise<string> =>
    (await lockFor({ python, day, before, lines, lenient: false, source: 'index' }, workspace)).lock;
  // A dated lock is computed from `bulk` answers, which cmbuild.lock does not save, so the lock itself is saved.
  const isDated = day !== undefined || isOldPython(python ?? '');
  const question = {
    ask: 'a lock for an old Python or day',
    python: python ?? null,
    date: day ?? null,
    lines,
  };
  return withLocalPackages(await (isDated ? workspace.ask(question, find) : find()), locals);
}

export function withLocalPackages(lock: string, locals: readonly LocalProject[]): LockedEnvironment {
  const notes = localPackageNotes(locals).map((note) => `${note}\n`);
  return { installer: virtualEnvironment, lock: lock + notes.join(''), sources: sourcesOfAll(locals) };
}

/** The pipeline's choice, that of `.python-version`, this machine's, or the oldest that `requires-python` allows. */
export async function pythonFor(
  file: string,
  required: string,
  { python }: Choices,
  project: EnvironmentFiles,
  workspace: Workspace,
): Promise<string> {
  const suits = (version: string): boolean =>
    (/^\d+\.\d+$/.test(version) ? [`${version}.0`, `${version}.99`] : [version]).some((each) =>
      satisfies(each, required),
    );
  if (python !== undefined && !suits(python))
    throw new Error(`${file} needs Python ${required}, and the pipeline asks for ${python}`);
  const pinned = project.text(posix.join(posix.dirname(file), '.python-version')) ?? '';
  const named = [python, /^(?:cpython[-@]?)?(\d\.\d+(?:\.\d+)?)/m.exec(pinned)?.[1]].find(
    (each) => each && suits(each),
  );
  if (named) return named;
  const mentioned = required.match(/\d\.\d+(\.\d+)?/g) ?? [];
  const chosen = [await defaultPythonVersion(workspace), ...MINOR_VERSIONS, ...mentioned].find(suits);
  if (chosen === undefined)
    throw new Error(`no version of Python meets "${required}", which ${file} requires`);
  return chosen;
}
