// Tells a project's scripts and tests from its modules and its tools.

import { basename, dirname } from 'node:path';
import { withoutComments } from '../../lib/comments.js';
import { pythonParser } from '../source/syntax-tree.js';

const TOOL_FILE =
  /(^|\/)((setup|ez_setup|distribute_setup|versioneer|conftest|noxfile|fabfile|manage|jupyter_\w+_config)\.py|(docs?|sphinx\w*)\/(.*\/)?conf\.py|sphinxext\/.*)$/;
/** Copies of the project's code. */
const BUILD_FOLDER = /(^|\/)(build\/(lib|scripts|bdist)[^/]*|_build|[^/]*\.egg(-info)?)\//;

/** Whether the file belongs to packaging or documentation, or is a copy that a build made. The path starts at the project. */
export function isToolFile(path: string): boolean {
  return TOOL_FILE.test(path) || BUILD_FOLDER.test(path);
}

/** A script that evaluates a model is often named like a test, and has a `test` function that takes the model. */
export function isTestFile(path: string, code: string): boolean {
  if (!/^(test_.*|.*_tests?|tests?)\.py$/.test(basename(path))) return false;
  // A class may inherit all of its tests.
  if (!/^[ \t]*(async\s+)?def test\w*\(|^class \w+\(.*Test/m.test(code)) return false;
  return (
    /^(tests?|testing)$/.test(basename(dirname(path))) ||
    /\bTestCase\b|^[ \t]*(import|from) (pytest|nose)\b|^class [Tt]est|^def test_\w+\(\s*\)/m.test(code)
  );
}

export async function isScript(path: string, code: string): Promise<boolean> {
  return basename(path) !== '__init__.py' && !/^[ \t]*from\s+\./m.test(code) && (await doesWork(code));
}

export function isNotebookExport(path: string, code: string, notebooks: readonly string[]): boolean {
  return (
    notebooks.includes(path.replace(/\.py$/, '.ipynb')) && /^# (In ?\[|%%|jupyter:|<codecell>)/m.test(code)
  );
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

export function needsArguments(script: string): boolean {
  const code = withoutComments(script);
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
