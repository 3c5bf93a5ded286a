// Finds what `cmbuild revive` runs: the files that it is given, and the notebooks, scripts and tests in its folders.

import { basename, dirname, join, relative, resolve } from 'node:path';
import { type CommandCall, decodeLossy } from '../../../src/index.js';
import { withoutComments } from '../../lib/comments.js';
import { refuseSource } from '../../lib/pipelines/template-values.js';
import { pythonParser } from '../../python/index.js';
import { type NotebookPath, notebookAt, notebooksUnder, requirePath } from '../notebook-paths.js';
import { importedCode } from '../visible/imported-code.js';
import type { Projects } from '../visible/projects.js';

export interface Found {
  readonly entries: readonly (NotebookPath & { readonly isTest: boolean })[];
  /** The Python files in the folders that nothing runs or imports. */
  readonly notRun: readonly { readonly path: string; readonly reason: string }[];
}

const TOOL_FILE =
  /(^|\/)((setup|ez_setup|distribute_setup|versioneer|conftest|noxfile|fabfile|manage|jupyter_\w+_config)\.py|(docs?|sphinx\w*)\/(.*\/)?conf\.py|sphinxext\/.*)$/;
/** Copies of the project's code. */
const BUILD_FOLDER = /(^|\/)(build\/(lib|scripts|bdist)[^/]*|_build|[^/]*\.egg(-info)?)\//;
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
      if (path.endsWith('.py') && !TOOL_FILE.test(path) && !BUILD_FOLDER.test(within))
        reasons.set(
          path,
          isTest(path, codeOf(path)) ? undefined : await whyNotRun(path, codeOf(path), notebooks),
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
    const found = [...notebooks, ...scripts.filter((path) => !used.has(path) || isTest(path, codeOf(path)))];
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
      isTest: absolute.endsWith('.py') && isTest(absolute, codeOf(absolute)),
    })),
    notRun: [...notRun].flatMap(([absolute, each]) => (entries.has(absolute) ? [] : each)),
  };
}

/** A script that evaluates a model is often named like a test, and has a `test` function that takes the model. */
function isTest(path: string, code: string): boolean {
  if (!/^(test_.*|.*_tests?|tests?)\.py$/.test(basename(path))) return false;
  if (!/^\s*(async\s+)?def test\w*\(/m.test(code)) return false;
  return (
    /^(tests?|testing)$/.test(basename(dirname(path))) ||
    /\bTestCase\b|^\s*(import|from) (pytest|nose)\b|^class Test|^def test_\w+\(\s*\)/m.test(code)
  );
}

/** Undefined if the file is a script that can run by itself. */
async function whyNotRun(
  path: string,
  code: string,
  notebooks: readonly string[],
): Promise<string | undefined> {
  if (notebooks.includes(path.replace(/\.py$/, '.ipynb')) && /^# (In ?\[|%%|jupyter:|<codecell>)/m.test(code))
    return 'it was exported from the notebook of the same name';
  if (basename(path) === '__init__.py' || /^\s*from\s+\./m.test(code) || !(await doesWork(code)))
    return UNUSED;
  return needsArguments(withoutComments(code))
    ? 'it needs arguments. To run it with some, call it from a script or a notebook'
    : undefined;
}

/** Whether its top level does more than define things and set up libraries. */
async function doesWork(code: string): Promise<boolean> {
  const tree = (await pythonParser()).parse(code);
  try {
    return (tree?.rootNode.namedChildren ?? []).some((statement) => {
      if (!statement) return false;
      const { type, text } = statement;
      if (type === 'if_statement') return /^if\b.*\b__name__\b/.test(text);
      if (type !== 'expression_statement') return /^(for|while|with|print|exec)_statement$/.test(type);
      return (
        statement.firstNamedChild?.type === 'call' &&
        !/^(sys\.path|warnings|logging|\S*rcParams)\.|^[\w.]*\.(use|seed|rc|set|set_\w+|seterr)\(/.test(text)
      );
    });
  } finally {
    tree?.delete();
  }
}

function needsArguments(code: string): boolean {
  const declared = code.split(/\.add_argument\(/).slice(1);
  const isRequired = (rest: string): boolean =>
    /\brequired\s*=\s*True/.test(rest) ||
    (/^\s*['"]\w/.test(rest) && !/\bnargs\s*=\s*(['"][?*]|\S*REMAINDER)/.test(rest));
  const hasDefault = /len\((sys\.)?argv\)\s*(>|>=|==\s*[2-9])|except IndexError/.test(code);
  return (
    declared.some(isRequired) ||
    /@click\.argument\(/.test(code) ||
    (/\bargv\[[1-9]\]/.test(code) && !hasDefault)
  );
}
