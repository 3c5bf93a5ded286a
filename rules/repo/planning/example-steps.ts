// Makes a step from a document's Python examples, leaving out those that are only fragments.

import { posix } from 'node:path';
import { maskMagics } from '../../notebook/index.js';
import {
  calledName,
  isBinding,
  isVariable,
  parsePython,
  pythonParser,
  type Syntax,
  stringValue,
} from '../../python/index.js';
import type { Example, LeftOut, PlanStep } from '../records.js';
import type { SourceFiles } from '../source-archive.js';
import { type FoundSteps, homeOf } from './command-steps.js';
import type { Document } from './documents.js';
import { type CodeBlock, codeBlocks, isShownOutput, textOf } from './readme-blocks.js';

const MAX_STEPS = 3;
const MAX_BLOCKS = 100;
const MAX_LINES = 500;
const PYTHON = /^(i?python[23]?|py3?|pycon)$/i;
const IMPORT = /^(>>> )?(from [\w.]+ )?import \w/m;
const BUILT_IN = new Set(
  `__name__ abs all any bin bool bytes callable chr classmethod complex dict dir display divmod enumerate eval filter
  float format frozenset getattr hasattr hash help hex id int isinstance issubclass iter len list long map max min next
  object open ord pow print property range reduce repr reversed round set setattr slice sorted staticmethod str sum
  super tuple type unicode vars xrange zip Exception`.split(/\s+/),
);

export async function exampleSteps(documents: readonly Document[], source: SourceFiles): Promise<FoundSteps> {
  const steps: PlanStep[] = [];
  const leftOut: LeftOut[] = [];
  for (const document of documents) {
    if (steps.length >= MAX_STEPS || !/\bimport /.test(document.text)) continue;
    await pythonParser();
    const folder = homeOf(document, source);
    const lines = document.text.split('\n');
    const known = new KnownNames(source, folder);
    const examples: Example[] = [];
    let isAfterExample = false;
    for (const block of codeBlocks(document.text, document.path).slice(0, MAX_BLOCKS)) {
      const isPython = PYTHON.test(block.language) || (block.language === '' && IMPORT.test(textOf(block)));
      const own =
        (isPython || block.language === '') && block.lines.length <= MAX_LINES ? examplesIn(block) : [];
      const code = own.map((each) => each.code).join('\n');
      // A block with no language is taken for Python if it goes on from the examples before it.
      const mayContinue = examples.length > 0 && /^[\w.]+( *=[^=]|\()/m.test(code);
      const obstacle = isPython || mayContinue ? known.take(code) : 'it is not Python';
      const last = examples.at(-1);
      if (obstacle === undefined) examples.push(...own);
      else if (isPython)
        leftOut.push({
          command: `the example at ${document.path}, line ${block.lines[0]?.line}`,
          reason: obstacle,
        });
      else if (isAfterExample && last && last.output === undefined && isShownOutput(block, lines))
        examples.splice(-1, 1, { ...last, output: textOf(block) });
      isAfterExample = obstacle === undefined;
    }
    if (!known.usesAnImport) continue;
    steps.push({
      id: `${document === source.readme ? 'readme' : document.path}-examples`,
      description: `The Python examples in ${document.path}`,
      kind: 'examples',
      working_dir: folder,
      commands: [],
      examples,
      document: document.path,
      expected_artifacts: [],
    });
  }
  return { steps, leftOut };
}

/** A doctest gives one example for each output that it shows. Any other block is one example. */
function examplesIn({ lines }: CodeBlock): Example[] {
  const written = lines.filter(({ text }) => text !== '');
  if (!written.find(({ text }) => !text.startsWith('#'))?.text.startsWith('>>>')) {
    const margin = Math.min(...written.map(({ text, indented }) => indented.length - text.length));
    // Some authors put that prompt before a result.
    const code = lines
      .filter(({ text }) => !text.startsWith('>>>'))
      .map(({ indented }) => indented.slice(margin));
    return [{ code: code.join('\n').trim() }];
  }
  const parts: { code: string[]; output: string[] }[] = [];
  for (const { text } of written) {
    const last = parts.at(-1);
    if (text.startsWith('>>>') && last?.output.length !== 0)
      parts.push({ code: [text.slice(4)], output: [] });
    else if (/^(>>>|\.\.\.)( |$)/.test(text) && last?.output.length === 0) last.code.push(text.slice(4));
    else if (!text.startsWith('#')) last?.output.push(text);
  }
  return parts.map(({ code, output }) => ({
    code: code.join('\n'),
    ...(output.length > 0 && { output: output.join('\n') }),
  }));
}

/** What the examples of one document have defined and written so far. */
class KnownNames {
  /** Some example does more than to import. */
  usesAnImport = false;
  private readonly defined = new Set<string>();
  private readonly imported = new Set<string>();
  private readonly files = new Set<string>();
  private importsAll = false;

  constructor(
    private readonly source: SourceFiles,
    private readonly folder: string,
  ) {}

  /** Adds the code's names, or gives the reason why it cannot run as it is written. */
  take(code: string): string | undefined {
    const tree = parsePython(code, maskMagics(code));
    if (tree.all('ERROR').length > 0) return 'it is not valid Python';
    const imported = tree.all('import_statement', 'import_from_statement').flatMap(namesImportedBy);
    const bindings = tree.all('identifier').filter(isBinding);
    const bound = bindings.map(({ text }) => text);
    const importsAll = this.importsAll || tree.all('wildcard_import').length > 0;
    const isKnown = (name: Syntax): boolean =>
      BUILT_IN.has(name.text) ||
      name.text.endsWith('Error') ||
      imported.includes(name.text) ||
      this.defined.has(name.text) ||
      bindings.some((binding) => binding.text === name.text && mayComeBefore(binding, name)) ||
      (importsAll && (name.role === 'function' || name.role === 'object'));
    const used = tree.all('identifier').filter((node) => isVariable(node) && !isBinding(node));
    const unknown = used.find((node) => !isKnown(node));
    if (unknown) return `it uses ${unknown.text}, which it does not define`;
    const elided = tree.all('ellipsis').some(({ parent }) => !/subscript|slice/.test(parent?.type ?? ''));
    const texts = tree.all('string').map((node) => ({ node, text: stringValue(node) ?? '' }));
    if (elided || texts.some(({ text }) => /path[/_-]to|\byour[_-]|^<[\w -]+>/i.test(text)))
      return 'it has a placeholder';
    const written: string[] = [];
    for (const { node, text } of texts.filter(({ text }) => /^[\w.~/:-]+\.[a-z]\w{1,5}$/.test(text))) {
      const call = node.ancestors.find(({ type }) => type === 'call');
      const writes =
        call && (/save|write|dump|^to_/i.test(calledName(call)) || /, *['"][wa]b?['"]/.test(call.text));
      const path = posix.join(this.folder, text);
      if (writes) written.push(path);
      else if (/^https?:/.test(text)) return `it downloads ${text}, and steps have no network`;
      else if (
        call &&
        /read|load|open|from_?file/i.test(calledName(call)) &&
        !this.source.sizes.has(path) &&
        !this.files.has(path) &&
        !written.includes(path)
      )
        return `it reads ${text}, which the reader is to supply`;
    }
    for (const name of [...imported, ...bound]) this.defined.add(name);
    for (const name of imported) this.imported.add(name);
    for (const path of written) this.files.add(path);
    this.importsAll = importsAll;
    this.usesAnImport ||= tree.all('call').some((call) => {
      const first = /^\w+/.exec(call.text)?.[0] ?? '';
      return this.imported.has(first) || (importsAll && !BUILT_IN.has(first));
    });
    return undefined;
  }
}

/** At the top level, `data = data.dropna()` uses a name before it binds it. Inside a body the order is not known. */
function mayComeBefore(binding: Syntax, use: Syntax): boolean {
  const isNested = use.ancestors.some(({ type }) =>
    /^(block|lambda|generator_expression)$|comprehension$/.test(type),
  );
  return isNested || (binding.parent?.type === 'assignment' ? binding.parent.end : binding.end) <= use.start;
}

function namesImportedBy(statement: Syntax): string[] {
  return statement.children
    .filter(({ role }) => role === 'name')
    .map((name) => (name.child('alias') ?? name).text.split('.')[0] ?? '');
}
