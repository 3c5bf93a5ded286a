// What one Python file refers to. A build reads these before it can say that a step is fresh, so they are found by
// patterns, which costs far less than loading a parser.

import { isRecord, parsePythonJson } from '../../../src/index.js';

export interface References {
  /** Dotted names, after a dot for each level of a relative import. `from a import b` gives `a` and `a.b`. */
  readonly modules: readonly string[];
  /** Packages from which a module is imported by a name that is computed. */
  readonly wholePackages: readonly string[];
  /** Scripts that it runs, by their paths as written. */
  readonly scripts: readonly string[];
  /** Shell commands, from a notebook. */
  readonly commands: readonly string[];
  /** What it adds to `sys.path`. */
  readonly searchFolders: readonly SearchFolder[];
}

export interface SearchFolder {
  /** Whether `path` starts from this file, and not from the folder that the program starts in. */
  readonly fromFile: boolean;
  readonly path: string;
}

const COMMENT_OR_STRING =
  /#[^\n]*|"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/gs;
const IMPORT =
  /(?:^|[;:])[ \t]*(?:from(?:[ \t]+|(?=\.))([\p{L}\p{N}_. \t]+?)[ \t]*\bimport\b[ \t]*(\([^)]*\)|[^;\n]*)|import[ \t]+([^;\n]*))/gmu;
const LITERAL = /(['"])([^'"\n]*)\1/g;
const RUNS_A_FILE =
  /subprocess|system\(|Popen|\brun\(|\bcall\(|check_\w+\(|run_path|exec(file)?\(|from_file_location|load_source|sys\.executable/;
const DEEPEST_VARIABLE = 4;

export function referencesInScript(text: string): References {
  const code = text.replace(/\r\n?/g, '\n').replace(/^\uFEFF/, '');
  const withoutProse = code.replace(COMMENT_OR_STRING, (found) => (/^(#|"""|''')/.test(found) ? '' : found));
  const joined = withoutProse.replaceAll('\\\n', ' ');
  const modules = [...joined.replace(COMMENT_OR_STRING, '""').matchAll(IMPORT)].flatMap(
    ([, from, names, plain]) => {
      const listed = (list = ''): string[] =>
        list.split(',').flatMap((each) => /[\p{L}_][\p{L}\p{N}_.]*/u.exec(each) ?? []);
      const source = from?.replace(/\s/g, '');
      if (source === undefined) return listed(plain);
      return [source, ...listed(names).map((name) => source + (source.endsWith('.') ? name : `.${name}`))];
    },
  );
  const wholePackages: string[] = [];
  for (const [, name = '', after] of joined.matchAll(
    /\b(?:import_module|__import__|run_module)\(\s*f?['"]([\w.]*)(['"]\s*[,)])?/g,
  )) {
    if (after) modules.push(name);
    else if (name.includes('.')) wholePackages.push(name.slice(0, name.lastIndexOf('.')) || '.');
  }
  const scripts = joined
    .split('\n')
    .filter((line) => RUNS_A_FILE.test(line))
    .flatMap((line) => line.match(/(?<=['"\s])[\w./-]+\.py\b/g) ?? []);
  return { modules, wholePackages, scripts, commands: [], searchFolders: searchFoldersIn(joined) };
}

/** A notebook that cannot be read refers to nothing. Running it gives the error. */
export function referencesInNotebook(text: string): References {
  const cells = codeCellsIn(text);
  const isShell = (cell: string): boolean => /^\s*%%(bash|sh)\b/.test(cell);
  const code = cells.filter((cell) => !isShell(cell)).join('\n');
  const lines = (pattern: RegExp): string[] => [...code.matchAll(pattern)].map(([, found = '']) => found);
  const found = referencesInScript(code.replace(/^[ \t]*[!%].*/gm, ''));
  const run = lines(/^[ \t]*%run[ \t]+(?:-[^m\s]\S*[ \t]+)*['"]?([^\s'"-][^\s'"]*)/gm);
  return {
    ...found,
    modules: [...found.modules, ...lines(/^[ \t]*%(?:aimport|load_ext|run[ \t]+-m)[ \t]+([\w.]+)/gm)],
    scripts: [...found.scripts, ...run.map((path) => (/\.(py|ipynb)$/.test(path) ? path : `${path}.py`))],
    commands: [...lines(/^[ \t]*!(.*)/gm), ...cells.filter(isShell)],
  };
}

function codeCellsIn(text: string): string[] {
  try {
    const notebook = parsePythonJson(text.replace(/^\uFEFF/, ''), String);
    const cells = isRecord(notebook) && Array.isArray(notebook.cells) ? notebook.cells : [];
    return cells.flatMap((cell) =>
      isRecord(cell) && cell.cell_type === 'code' ? [cell.source ?? ''].flat().join('') : [],
    );
  } catch {
    return [];
  }
}

/** It reads the usual ways to build a path: strings, `__file__`, `dirname`, `parent`, and variables that hold those. */
function searchFoldersIn(code: string): SearchFolder[] {
  if (!/sys\.path|addsitedir|chdir/.test(code)) return [];
  const variables = new Map(
    [...code.matchAll(/^[ \t]*(\w+)[ \t]*(?::[^=\n]*)?=(?!=)(.*)/gm)].map(([, name, value]) => [name, value]),
  );
  const expanded = (expression: string, depth: number): string =>
    expression.replace(/'[^']*'|"[^"]*"|(?<![\w.])\w+(?![\w(])/g, (word) => {
      const value = depth < DEEPEST_VARIABLE ? variables.get(word) : undefined;
      return value === undefined ? word : expanded(value.slice(0, 500), depth + 1);
    });
  const additions =
    /(?:sys\.path\.(?:append|insert|extend)|addsitedir|chdir)\(((?:[^()]|\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\))*)\)|sys\.path(?:\[[:\d]*\])?[ \t]*\+?=(?!=)(.*)/g;
  return [...code.matchAll(additions)].flatMap(([, called, assigned]) => {
    const expression = expanded(called ?? assigned ?? '', 0).replace(/\bos\.(path\.)?pardir\b/g, "'..'");
    const levels = [...expression.matchAll(/\bdirname\(|\.parent\b|\.parents\[(\d+)\]/g)].reduce(
      (sum, [, index]) => sum + (index === undefined ? 1 : Math.min(Number(index), 32) + 1),
      0,
    );
    const fromFile = /\b__file__\b|sys\.argv\[0\]/.test(expression);
    const strings = [...expression.matchAll(LITERAL)].map(([, , text = '']) =>
      text.replace(/\{[^}]*\}/g, '.'),
    );
    const paths =
      /^\s*\[/.test(expression) && !/join|\//.test(expression.replace(LITERAL, ''))
        ? strings
        : [strings.join('/')];
    return paths.map((path) => ({ fromFile, path: `./${'../'.repeat(levels)}${path}` }));
  });
}
