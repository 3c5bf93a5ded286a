// Finds what `cmbuild revive` runs: the files that it is given, and the notebooks, scripts and tests in its folders.

import { basename, join, relative, resolve } from 'node:path';
import { type CommandCall, decodeLossy } from '../../../src/index.js';
import { refuseSource } from '../../lib/pipelines/template-values.js';
import { isNotebookExport, isScript, isTestFile, isToolFile, needsArguments } from '../../python/index.js';
import { type NotebookPath, notebookAt, notebooksUnder, requirePath } from '../notebook-paths.js';
import { importedCode } from '../visible/imported-code.js';
import type { Projects } from '../visible/projects.js';

export interface Found {
  readonly entries: readonly (NotebookPath & { readonly isTest: boolean })[];
  /** The Python files in the folders that nothing runs or imports. */
  readonly notRun: readonly { readonly path: string; readonly reason: string }[];
}

const LARGEST_SCRIPT = 1024 * 1024;
const UNUSED = 'no notebook, script or test imports it';

export async function findEntries(call: CommandCall, projects: Projects): Promise<Found> {
  const codeOf = (path: string): string =>
    projects.sizeOf(path) > LARGEST_SCRIPT ? '' : decodeLossy(projects.read(path));
  const entries = new Map<string, string>();
  const notRun = new Map<string, Found['notRun'][number]>();
  for (const word of call.words) {
    const folder = resolve(call.directory, word);
    if (requirePath(call, word) === 'file') {
      entries.set(folder, word);
      continue;
    }
    const notebooks = notebooksUnder(call, word).map((path) => resolve(call.directory, path));
    const reasons = new Map<string, string | undefined>();
    for (const path of projects.filesUnder(folder)) {
      const within = relative(folder, path);
      if (path.endsWith('.py') && !isToolFile(join(basename(folder), within)))
        reasons.set(
          path,
          isTestFile(path, codeOf(path)) ? undefined : await whyNotRun(path, codeOf(path), notebooks),
        );
    }
    const scripts = [...reasons].flatMap(([path, reason]) => (reason === undefined ? path : []));
    const used = new Set(
      reasons.size === 0
        ? []
        : [...notebooks, ...scripts].flatMap((path) =>
            [...importedCode(projects, path).sources.keys()].slice(1),
          ),
    );
    const named = (path: string): string => join(word, relative(folder, path));
    const found = [
      ...notebooks,
      ...scripts.filter((path) => !used.has(path) || isTestFile(path, codeOf(path))),
    ];
    if (found.length === 0)
      refuseSource(`there is no notebook, script or test to run in ${word}`, 'Name a file by its own path.');
    for (const path of found.sort()) entries.set(path, named(path));
    for (const [path, reason] of reasons)
      if (reason !== undefined && !used.has(path) && codeOf(path).trim() !== '')
        notRun.set(path, { path: named(path), reason });
  }
  return {
    entries: [...entries].map(([absolute, path]) => ({
      ...notebookAt(call, path),
      isTest: absolute.endsWith('.py') && isTestFile(absolute, codeOf(absolute)),
    })),
    notRun: [...notRun].flatMap(([absolute, each]) => (entries.has(absolute) ? [] : each)),
  };
}

/** Undefined if the file is a script that can run by itself. */
async function whyNotRun(
  path: string,
  code: string,
  notebooks: readonly string[],
): Promise<string | undefined> {
  if (isNotebookExport(path, code, notebooks)) return 'it was exported from the notebook of the same name';
  if (!(await isScript(path, code))) return UNUSED;
  return needsArguments(code)
    ? 'it needs arguments. To run it with some, call it from a script or a notebook'
    : undefined;
}
