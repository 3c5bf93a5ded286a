// Finds the packages that a plan's steps import, directly or through the repository's own modules.

import { posix } from 'node:path';
import type { Workspace } from '../../../src/index.js';
import {
  codeOf,
  declaresPython2,
  findNeeds,
  isCode,
  searchPackages,
  withoutUnusedCode,
} from '../../notebook/index.js';
import { type DeclaredPackage, declaredPackages, declaresPackages, history } from '../../python/index.js';
import type { PlanStep } from '../records.js';
import type { SourceFiles } from '../source-archive.js';
import { isOwnFile } from './documents.js';
import { notebookAt } from './file-steps.js';
import { programsIn } from './shell-commands.js';
import { filesRunBy } from './step-code.js';

export interface NeededPackages {
  /** Names on the package index. */
  readonly imported: readonly string[];
  /** Those of `imported` whose last release would hold today's libraries back. */
  readonly outdated: readonly string[];
  /** What runs the steps, such as pytest and a kernel. */
  readonly tools: readonly string[];
  /** Whether most of the code that the steps start is in Python 2. */
  readonly isPython2: boolean;
}

const TOOLS: Readonly<Record<string, readonly string[]>> = {
  pytest: ['pytest'],
  'py.test': ['pytest'],
  nosetests: ['nose'],
  ipython: ['ipython'],
  jupyter: ['nbconvert', 'ipykernel'],
  snakemake: ['snakemake'],
};
const MAX_FILES_FOLLOWED = 60;

/** An import that is not on cmbuild's list is taken only if a release from before `date` provides it. */
export async function neededPackages(
  workspace: Workspace,
  steps: readonly PlanStep[],
  source: SourceFiles,
  date: string | null,
): Promise<NeededPackages> {
  const code = source.paths
    .filter((path) => isOwnFile(path) && source.texts.has(path))
    .map((path) => fileWith(path, source.texts.get(path) ?? ''))
    .filter(isCode);
  const started = [...new Set(steps.flatMap((step) => filesRunBy(step, source)))].slice(
    0,
    MAX_FILES_FOLLOWED,
  );
  const entries = [
    ...code.filter(({ name }) => started.includes(name) || name === 'setup.py'),
    ...steps.flatMap(({ examples, working_dir }) =>
      examples
        ? fileWith(posix.join(working_dir, 'examples.py'), examples.map((each) => each.code).join('\n'))
        : [],
    ),
  ];
  const [imported, unmapped] = [new Set<string>(), new Set<string>()];
  let votesFor2 = 0;
  for (const entry of entries) {
    const notebook = entry.name.endsWith('.ipynb') ? notebookAt(source, entry.name) : undefined;
    const isSetUp = entry.name === 'setup.py';
    const used = new Set(withoutUnusedCode(entry, code).map(({ name }) => name));
    const files = code.filter(({ name }) => used.has(name) && !name.endsWith('.ipynb'));
    const needs = await findNeeds(notebook ? codeOf(notebook) : [await entry.text()], {
      home: posix.dirname(entry.name),
      files,
      mapping: {},
    });
    for (const name of needs.packages) imported.add(name);
    for (const module of needs.unmapped) unmapped.add(module);
    if (isSetUp) continue;
    const modules = await findNeeds(await Promise.all(files.map((file) => file.text())), {
      home: '.',
      files: [],
      mapping: {},
    });
    const isIn2 =
      needs.python === 2 || (notebook ? declaresPython2(notebook.metadata) : modules.python === 2);
    // Code that shows no sign of Python 2 may well run in it, unless it is a notebook that was saved in Python 3.
    votesFor2 += isIn2 ? 1 : notebook?.metadata.language_info ? -1 : 0;
  }
  const lists = source.paths.filter((path) => declaresPackages(path) && !path.includes('/'));
  const { found } = await searchPackages(workspace, [...unmapped].sort(), {
    date: date === null ? undefined : [date, 'git'],
    lists: lists.map((path) => fileWith(path, source.texts.get(path) ?? '')),
    source: 'index',
  });
  const tools = steps.flatMap(({ commands, notebook, examples }) => [
    ...(notebook || examples ? ['ipykernel'] : []),
    ...(commands.some((command) => /\bpy\.?test .*--cov\b/.test(command)) ? ['pytest-cov'] : []),
    ...(/%run .*\.ipynb/.test(source.texts.get(notebook ?? '') ?? '') ? ['nbformat'] : []),
    ...commands
      .flatMap((command) => programsIn(command.replace(/\bpython[\d.]* -m /g, '')))
      .flatMap((program) => (Object.hasOwn(TOOLS, program) && TOOLS[program]) || []),
  ]);
  return {
    imported: [...new Set([...imported, ...found.map(({ name }) => name)])]
      .filter((name) => !history().successors.has(name))
      .sort(),
    outdated: found.flatMap(({ name, up_to_date }) => (up_to_date ? [] : name)),
    tools: [...new Set(tools)].sort(),
    isPython2: votesFor2 > 0,
  };
}

/** The packages that these files of the repository list. */
export function listedPackages({ texts }: SourceFiles, paths: readonly string[]): Promise<DeclaredPackage[]> {
  return declaredPackages(new Map(paths.map((path) => [path, texts.get(path) ?? ''])), () => undefined);
}

/** A text, in the form in which the notebook rules read their input files. */
function fileWith(name: string, text: string) {
  return {
    name,
    path: name,
    size: text.length,
    peek: (): Buffer => Buffer.from(text),
    bytes: async (): Promise<Buffer> => Buffer.from(text),
    text: async (): Promise<string> => text,
  };
}
