// Finds the Python code that a step of a plan starts.

import { posix } from 'node:path';
import type { Cell, Notebook } from '../../notebook/index.js';
import type { Example, PlanStep } from '../records.js';
import type { SourceFiles } from '../source-archive.js';
import { testFiles } from './file-steps.js';
import { readPackageInfo } from './package-files.js';
import { runsTests, shellWords } from './shell-commands.js';

/** One start of Python by a command. */
export interface PythonCall {
  /** The file in the repository that runs first. */
  readonly path: string;
  /** The folder that it starts in. */
  readonly folder: string;
  /** Without the program's own name. */
  readonly arguments: readonly string[];
  /** For `python -m` and for a package's programs. */
  readonly module?: string;
  readonly function?: string;
}

/** The files in the repository that a step runs. For `make` and shell scripts they are not known. */
export function filesRunBy(step: PlanStep, source: SourceFiles): string[] {
  const tests = step.commands.some(runsTests) ? testFiles(source) : [];
  return [
    ...(step.notebook ? [step.notebook] : []),
    ...tests,
    ...pythonCalls(step, source).map(({ path }) => path),
  ];
}

export function pythonCalls({ commands, working_dir }: PlanStep, source: SourceFiles): PythonCall[] {
  const { programs } = readPackageInfo(source);
  const existing = (...paths: string[]): string | undefined =>
    paths.map((path) => posix.normalize(path)).find((path) => source.texts.has(path));
  let folder = working_dir;
  const fileOf = (module: string): string | undefined =>
    existing(
      ...[folder, '.', 'src'].flatMap((top) =>
        ['.py', '/__main__.py', '/__init__.py'].map(
          (ending) => `${top}/${module.replaceAll('.', '/')}${ending}`,
        ),
      ),
    );
  return commands
    .flatMap((command) => command.split(/&&|;|\||\n/))
    .flatMap((part): PythonCall | [] => {
      const all = shellWords(part.replace(/ \d?[<>].*/, '')).map((word) =>
        word.replace(/^(['"])(.*)\1$/s, '$2'),
      );
      const [program = '', ...words] = all.slice(
        Math.max(
          0,
          all.findIndex((word) => !/^\w+=/.test(word)),
        ),
      );
      if (program === 'cd') folder = posix.join(folder, words[0] ?? '.');
      const [module, own] = programs.get(program)?.split(':') ?? [];
      if (module && own) {
        const path = fileOf(module);
        return path ? { path, folder, arguments: words, module, function: own } : [];
      }
      const isPython = /^i?python[\d.]*$/.test(program);
      const [first = '', ...rest] = isPython
        ? words.filter((word, at) => at > 0 || !/^-[uOB]$/.test(word))
        : [program, ...words];
      if (isPython && first === '-m') {
        const path = fileOf(rest[0] ?? '');
        return path ? { path, folder, arguments: rest.slice(1), module: rest[0] } : [];
      }
      const path = /(?<!setup)\.py$/.test(first) ? existing(`${folder}/${first}`) : undefined;
      return path ? { path, folder, arguments: rest } : [];
    });
}

export function notebookOfExamples(examples: readonly Example[]): Notebook {
  const cells = examples.map(
    ({ code }): Cell => ({
      cell_type: 'code',
      source: code,
      metadata: {},
      execution_count: null,
      outputs: [],
    }),
  );
  return { cells, metadata: {}, nbformat: 4, nbformat_minor: 4 };
}
