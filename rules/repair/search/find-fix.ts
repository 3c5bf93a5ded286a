// Asks the fixers, in their order, for an edit that has not been tried.

import { posix } from 'node:path';
import { Fault } from '../../../src/index.js';
import { escapeRegExp } from '../../notebook/index.js';
import { FIXERS, GUESSING, MINIMUM_PYTHON } from '../fixers/all-fixers.js';
import type { Failure, Fix, Fixer } from '../fixers/fixer.js';
import { fromCatalogue } from '../fixers/from-catalogue.js';
import { fromPython2 } from '../fixers/python2/syntax.js';
import { python2Modules } from '../fixers/python2/whole-modules.js';
import type { SilentChangeDetector } from '../fixers/silent-changes.js';
import { isAtLeast } from '../packages/installed-packages.js';
import type { Project } from '../project.js';
import type { Code } from '../syntax/code.js';

interface Search {
  readonly project: Project;
  readonly detector: SilentChangeDetector;
  readonly tried: Set<string>;
}

export interface FoundFix extends Fix {
  readonly fixer: Fixer;
}

const MAX_VERSIONS = 1000;

/**
 * `failures` are one exception, as each file that was running sees it. `signature` identifies it across edits.
 * With `like`, it looks only for that fix, which was made to another version of the code.
 */
export async function findFix(
  notebook: Code,
  failures: readonly Failure[],
  signature: string,
  { tried, project, detector }: Search,
  like?: FoundFix,
): Promise<FoundFix | undefined> {
  tried.add(notebook.key);
  if (tried.size >= MAX_VERSIONS) return undefined;
  for (const fixer of like ? [like.fixer] : FIXERS) {
    if (!isAtLeast(project.installed, 'python', MINIMUM_PYTHON.get(fixer) ?? '2')) continue;
    for (const failure of failures) {
      for await (const fix of fixesOf(fixer, failure)) {
        if (like && fix.reason !== like.reason) continue;
        const code = withEdit(notebook, failure.code, fix.code);
        if (tried.has(code.key) || tried.has(`${signature} ${fix.reason}`) || detector.isRefused(fix.reason))
          continue;
        tried.add(code.key);
        const repeated = repeatedKeywordsIn(fix.code);
        if (repeated > 0 && repeated > repeatedKeywordsIn(failure.code)) continue;
        if (dropsExportedName(failure, fix.code)) continue;
        const convertsPython2 = fixer === fromPython2 || fixer === python2Modules;
        if (convertsPython2 && /print/.test(failure.message)) detector.notePython2(failure.code.path);
        if (failure.code.path !== undefined) detector.noteModuleEdit(failure.code.path, fix.reason);
        const isDoubtful = GUESSING.has(fixer) || (await hasRival(fix, failure));
        return { ...fix, code, fixer, isDoubtful, isOnlyWay: convertsPython2 || !!fix.isOnlyWay };
      }
    }
  }
  return undefined;
}

/** Under --offline, a fixer that needs the package index has nothing to offer. */
async function* fixesOf(fixer: Fixer, failure: Failure): AsyncIterable<Fix> {
  try {
    yield* fixer(failure);
  } catch (error) {
    const { step } = failure.project;
    if (!(error instanceof Fault) || !step.offline || step.signal.aborted) throw error;
    step.log(error.message);
  }
}

/** The notebook after a fixer's edit, which may be to one of its modules. */
function withEdit(notebook: Code, before: Code, after: Code): Code {
  if (after.path === undefined) return after;
  const edited = notebook.withSetup(after.setup);
  return after.cells[0] === before.cells[0] ? edited : edited.withModule(after);
}

/** An edit may name an argument that the call has by name already, which Python cannot compile. */
function repeatedKeywordsIn(code: Code): number {
  return code.all('argument_list').filter(({ node }) => {
    const names = node.parts.flatMap((part) =>
      part.type === 'keyword_argument' ? (part.child('name')?.text ?? []) : [],
    );
    return new Set(names).size < names.length;
  }).length;
}

/** A module may import a name only for others to take from it. */
function dropsExportedName({ code, project }: Failure, edited: Code): boolean {
  if (code.path === undefined || edited.path !== code.path) return false;
  const module = escapeRegExp(posix.basename(code.path.replace(/(\/__init__)?\.py$/, '')));
  return code.imports.some(
    ({ local }) =>
      local !== '*' &&
      !edited.imports.some((each) => each.local === local) &&
      !edited.defines(local) &&
      new RegExp(`^\\s*from [\\w.]*\\b${module} import (\\([^)]*|.*)\\b${local}\\b`, 'm').test(
        project.allCode,
      ),
  );
}

/** Whether another of the catalogue's entries fits the exception too. */
async function hasRival(fix: Fix, failure: Failure): Promise<boolean> {
  if (!fix.entries?.length) return false;
  for await (const other of fromCatalogue(failure)) if (!fix.reason.includes(other.reason)) return true;
  return false;
}
