// Finds the path that a failing statement could not open, and the expressions that give it.

import { posix } from 'node:path';
import { isRecord } from '../../../src/index.js';
import { argumentsOf, argumentValue, calledName, type Syntax } from '../../python/index.js';
import { type Failure, type FrameStatement, ownNodes } from '../fixers/fixer.js';
import type { CellNode } from '../syntax/code.js';
import { Listing } from './listing.js';
import { hasExtension, isAboutMissingFile, missingPathIn, withSlashes } from './path-text.js';

/** An argument of a call, or the object of a method, whose value is a string or a path object. */
export interface PathUse extends CellNode {
  readonly call: Syntax;
  /** With slashes. */
  readonly path: string;
  readonly isObject: boolean;
  readonly exists: boolean;
}

export interface MissingPath {
  /** With slashes. */
  readonly path: string;
  /** Those whose value is the path or a part of it, the innermost first. */
  readonly uses: readonly PathUse[];
  readonly listing: Listing;
}

/** Calling these again changes nothing. */
const BUILDS_A_PATH =
  /^(join|joinpath|(Pure)?(Posix|Windows)?Path|expanduser|abspath|realpath|normpath|dirname|basename|getcwd|cwd|home|resolve|absolute|with_suffix|with_name|as_posix|fspath|str|format|lower|upper|zfill|[lr]?strip|getenv)$/;
const WRITES = /^(to_|save|dump|write|imsave|imwrite|export|mkdir|makedirs|urlretrieve|ExcelWriter|PdfPages)/;
const MAX_EXPRESSIONS = 60;
const found = new WeakMap<Failure, Promise<MissingPath | undefined>>();

/** Undefined unless the failure is that of a missing file or folder. */
export function missingPathOf(failure: Failure): Promise<MissingPath | undefined> {
  const known = found.get(failure) ?? findMissingPath(failure);
  found.set(failure, known);
  return known;
}

async function findMissingPath(failure: Failure): Promise<MissingPath | undefined> {
  const { message, statements } = failure;
  const listing = isAboutMissingFile(message) ? await Listing.ofKernel(failure) : undefined;
  if (!listing) return undefined;
  const calls = statements.flatMap((statement) =>
    ownNodes(statement).map((place) => ({ ...place, depth: statement.depth })),
  );
  const uses = await pathUses(failure, calls);
  const named = missingPathIn(message);
  const isNamed = (path: string): boolean =>
    named !== undefined &&
    (posix.normalize(path) === posix.normalize(named) ||
      (listing.resolve(path) ?? path) === listing.resolve(named));
  const absent = uses.filter(({ path, exists }) => !exists && !/^\w{2,}:\//.test(path));
  const path =
    named === undefined
      ? absent.find((use) => use.path.includes('/') || hasExtension(use.path))?.path
      : // pandas names only the folder of a file that it cannot write.
        (absent.find((use) => isNamed(use.path) || isNamed(posix.dirname(use.path)))?.path ?? named);
  if (path === undefined) return undefined;
  return { path, listing, uses: uses.filter((use) => path.includes(use.path)) };
}

/** `places` that are not calls are ignored. */
export async function pathUses({ probe }: Failure, places: readonly FrameStatement[]): Promise<PathUse[]> {
  const operands = places
    .filter(({ node }) => node.type === 'call' && !BUILDS_A_PATH.test(calledName(node)))
    .flatMap(({ cell, node: call, depth }) =>
      [...argumentsOf(call), call.child('function')?.child('object') ?? []]
        .flat()
        .map(argumentValue)
        .flatMap((node) => (node.type === 'list' ? node.parts : node))
        .filter(hasNoEffect)
        .map((node) => ({ cell, node, call, depth })),
    )
    .slice(0, MAX_EXPRESSIONS);
  if (operands.length === 0) return [];
  const answer = await probe.ask(
    'path_values',
    operands.map(({ node, depth }) => [node.text, depth]),
  );
  return operands.flatMap(({ cell, node, call }, at) => {
    const value = Array.isArray(answer) ? answer[at] : undefined;
    if (!isRecord(value) || typeof value.text !== 'string' || value.text === '') return [];
    const [isObject, exists] = [value.is_object === true, value.exists === true];
    return { cell, node, call, path: withSlashes(value.text), isObject, exists };
  });
}

/** Whether the code was going to create the path, and not to read it. */
export function isWritten({ path, uses }: MissingPath, message: string): boolean {
  const writes = ({ call }: PathUse): boolean =>
    WRITES.test(calledName(call)) ||
    argumentsOf(call).some(({ text }) => /^(mode\s*=\s*)?['"][wax](:?\w\w|[bt+]*)['"]$/.test(text));
  const whole = uses.filter((use) => use.path === path);
  return /non-existent directory/.test(message) || (whole.length > 0 ? whole : uses).some(writes);
}

/** Whether the statement runs once, so that an expression in it has one value. */
export function runsOnce(node: Syntax): boolean {
  return !node.ancestors.some(({ type }) =>
    /^(for_statement|while_statement|function_definition|lambda|generator_expression)$|_comprehension$/.test(
      type,
    ),
  );
}

function hasNoEffect(expression: Syntax): boolean {
  return expression.all().every((node) => {
    if (node.type === 'call') return BUILDS_A_PATH.test(calledName(node));
    return !/^(lambda|await|yield|named_expression|generator_expression|ERROR)$|_comprehension$|_splat$/.test(
      node.type,
    );
  });
}
