// The project's files as a kind of environment reads them, and the sources that it adds to a step's inputs.

import { posix } from 'node:path';
import type { EnvironmentFiles } from '../../api/pack.js';
import type { Where } from '../../errors.js';
import { join } from '../../pipeline/glob.js';
import { sourcePath } from '../../store/project.js';
import { decodeProjectFile } from '../../text/decode.js';
import type { Build } from '../build-state.js';
import type { EditableSource } from '../keys/inputs.js';
import { fileLookups } from '../sources/file-lookups.js';
import type { SourceFinders } from '../sources/source-finder.js';

/** `onRead` gets the text of each file that is read. */
export function projectFiles(
  finders: SourceFinders,
  where: Where,
  onRead: (text: string) => void,
): EnvironmentFiles {
  const { build } = finders;
  const finder = finders.for(undefined);
  const look = fileLookups(build);
  return {
    find(pattern) {
      const { base, names } = finder.find(pattern, [], where);
      if (names.length === 0) throw finder.nothingAt(pattern, where);
      return names.map((name) => join(base, name));
    },
    names: (folder) => look.names(normalised(build, folder)),
    kind: (path) => look.kind(normalised(build, path)),
    text(written) {
      const path = normalised(build, written);
      if (!finder.copyAt(path) && look.kind(path) !== 'file') return undefined;
      const text = decodeProjectFile(finder.read(path), path, where);
      onRead(text);
      return text;
    },
    notify: (message) => build.notifyOnce(message),
  };
}

/** By the input that each becomes. Two packages may each have a part of one namespace, under the same name. */
export function editableInputs(build: Build, paths: readonly string[]): Record<string, EditableSource> {
  const inputs: Record<string, EditableSource> = {};
  for (const path of new Set(paths.map((each) => normalised(build, each)))) {
    const base = posix.basename(path);
    let name = `editable/${base}`;
    for (let count = 2; name in inputs; count++) name = `editable/${count}/${base}`;
    inputs[name] = { path };
  }
  return inputs;
}

function normalised({ project }: Build, path: string): string {
  return sourcePath(project, posix.join(path, '.').replace(/^\.$/, ''));
}
