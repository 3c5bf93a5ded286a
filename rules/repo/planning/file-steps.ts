// Makes steps from a repository's notebooks, scripts and tests, whether or not a document gives a command for them.

import { posix } from 'node:path';
import { plural, quoteIfNeeded } from '../../../src/index.js';
import { withoutComments } from '../../lib/comments.js';
import { codeOf, type Notebook, readNotebook } from '../../notebook/index.js';
import { isNotebookExport, isScript, isTestFile, isToolFile, needsArguments } from '../../python/index.js';
import type { PlanStep } from '../records.js';
import type { SourceFiles } from '../source-archive.js';
import type { FoundSteps } from './command-steps.js';
import { type Document, isOwnFile } from './documents.js';

interface Candidate {
  readonly path: string;
  readonly code: string;
  /** A notebook that was saved without being run is often an exercise. */
  readonly wasRun: boolean;
}

const MAX_SCRIPTS_READ = 300;
const DEMO = /(^|[/_-])(demos?|examples?|tutorials?|main|run|reproduce|experiments?)([/_.-]|\d)/i;
const NEEDS_NETWORK_OR_USER =
  /\b(read_\w+|urlopen|urlretrieve|requests\.\w+|download|get_file)\(\s*(f?['"](https?|ftp):|\w*url)|\b(urlopen|urlretrieve|requests\.(get|post)|nltk\.download|load_dataset|load_data|fetch_\w+|DataReader|(raw_)?input)\(|^\s*!\s*(wget|curl|git clone)\b|google\.colab/im;
const NEEDS_GPU_LIBRARY =
  /^\s*(import|from) +(tensorflow|keras|torch|theano|mxnet|jax|cupy|caffe|pyspark)\b/m;

export function notebookSteps(source: SourceFiles, documents: readonly Document[], most: number): FoundSteps {
  const all = source.paths.flatMap((path): Candidate | [] => {
    const notebook = path.endsWith('.ipynb') && isOwnFile(path) ? notebookAt(source, path) : undefined;
    const code = notebook ? withoutComments(codeOf(notebook).join('\n')) : '';
    const wasRun = !!notebook?.cells.some((cell) => cell.execution_count);
    return code.trim() === '' ? [] : { path, code, wasRun };
  });
  const steps = chosen(all, documents, most).map(
    (path): PlanStep => ({
      id: path,
      description: 'A notebook',
      kind: 'notebook',
      working_dir: posix.dirname(path),
      commands: [],
      notebook: path,
      ...documentNaming(documents, path),
      expected_artifacts: [],
    }),
  );
  return { steps, leftOut: rest(all.length - steps.length, 'notebook') };
}

/** Undefined if it is missing, or is not a Python notebook. It has only its code cells. */
export function notebookAt({ texts }: SourceFiles, path: string): Notebook | undefined {
  const reading = readNotebook(path, Buffer.from(texts.get(path) ?? ''));
  return 'notebook' in reading ? reading.notebook : undefined;
}

/** With `onlyDemos`, a script counts only if its path says that it is an example, or a document names it. */
export async function scriptSteps(
  { paths, texts }: SourceFiles,
  documents: readonly Document[],
  most: number,
  onlyDemos: boolean,
): Promise<FoundSteps> {
  const isDemo = (path: string): boolean => DEMO.test(path) || placeIn(documents, path) < Infinity;
  const files = paths.filter(
    (path) =>
      path.endsWith('.py') &&
      isOwnFile(path) &&
      !isToolFile(path) &&
      !isTestFile(path, texts.get(path) ?? '') &&
      (!onlyDemos || isDemo(path)),
  );
  const all: Candidate[] = [];
  for (const path of files.slice(0, MAX_SCRIPTS_READ)) {
    const code = texts.get(path) ?? '';
    if (!isNotebookExport(path, code, paths) && !needsArguments(code) && (await isScript(path, code)))
      all.push({ path, code: withoutComments(code), wasRun: true });
  }
  const steps = chosen(all, documents, most).map(
    (path): PlanStep => ({
      id: path,
      description: 'A script',
      kind: 'script',
      working_dir: posix.dirname(path),
      commands: [`python ${quoteIfNeeded(posix.basename(path).replace(/^-/, './-'))}`],
      ...documentNaming(documents, path),
      expected_artifacts: [],
    }),
  );
  return { steps, leftOut: rest(all.length - steps.length, 'script') };
}

export function testFiles({ paths, texts }: SourceFiles): string[] {
  return paths.filter((path) => isOwnFile(path) && isTestFile(path, texts.get(path) ?? ''));
}

export function testSteps(source: SourceFiles): PlanStep[] {
  const tests = testFiles(source);
  if (tests.length === 0) return [];
  // pytest does not find a file named tests.py by itself.
  const named = tests.every((path) => /(^|\/)tests?\.py$/.test(path)) ? tests : [];
  const command = ['python -m pytest -q', ...named.map((path) => quoteIfNeeded(`./${path}`))].join(' ');
  return [
    {
      id: 'tests',
      description: 'Its tests',
      kind: 'tests',
      working_dir: '.',
      commands: [command],
      expected_artifacts: [],
    },
  ];
}

/**
 * Those that the sandbox can run come first, and among them those that the documents name. They keep the order of
 * their paths, since authors number the files that depend on each other.
 */
function chosen(all: readonly Candidate[], documents: readonly Document[], most: number): string[] {
  const ranked = all.map(({ path, code, wasRun }) => ({
    path,
    obstacles:
      4 * Number(NEEDS_NETWORK_OR_USER.test(code)) +
      2 * Number(NEEDS_GPU_LIBRARY.test(code)) +
      Number(!wasRun),
    place: Math.min(placeIn(documents, path), Number.MAX_SAFE_INTEGER),
  }));
  const best = ranked.sort((a, b) => a.obstacles - b.obstacles || a.place - b.place);
  // One that needs the network or a large framework is taken only if there is no other kind.
  const limit = Math.max(1, best[0]?.obstacles ?? 0);
  return best
    .filter(({ obstacles }) => obstacles <= limit)
    .slice(0, most)
    .map(({ path }) => path)
    .sort();
}

function documentNaming(documents: readonly Document[], path: string): Pick<PlanStep, 'document'> {
  return placeIn(documents, path) < Infinity ? { document: documents[0]?.path } : {};
}

/** Where the main README first names the file. */
function placeIn([readme]: readonly Document[], path: string): number {
  const name = posix.basename(path);
  const places = [name, encodeURI(name)].map((text) => readme?.text.indexOf(text) ?? -1);
  return Math.min(...places.filter((at) => at >= 0));
}

function rest(count: number, noun: string): FoundSteps['leftOut'] {
  const reason =
    'only the first few are taken, and not those that download, ask for input or need a deep learning framework';
  return count > 0 ? [{ command: plural(count, `more ${noun}`), reason }] : [];
}
