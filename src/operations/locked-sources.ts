// What `cmbuild lock` records of the user's own files, and its warnings about those that a clone will not get.

import type { Build } from '../engine/build-state.js';
import type { PreparedStep } from '../engine/keys/prepared-step.js';
import { isDigest, type SourceFiles, type StaleLock } from '../engine/rebuilder/stale-lock.js';
import { idOf } from '../engine/step.js';
import { type CloneProblem, cloneProblems } from '../lock/git-files.js';
import { LOCK_NAME, type LockedStep } from '../lock/lock-file.js';
import { listSome } from '../text/units.js';

/** The files of a larger input are not listed one by one. */
const MOST_LISTED = 1000;
const AS_DATA = 'declare the input as { path: …, version: 1 }, which need exist only where its step runs';

export class LockedSources {
  private readonly parts = new Map<string, Pick<LockedStep, 'recipe' | 'sources'>>();
  /** By step, and then by input. */
  private readonly inputs = new Map<string, { target: string; files: Map<string, SourceFiles> }>();

  note(prepared: PreparedStep, staleLock: StaleLock): void {
    const id = idOf(prepared.step);
    this.parts.set(id, staleLock.partsOf(prepared));
    this.inputs.set(id, { target: prepared.step.target.name, files: staleLock.sourcesOf(prepared) });
  }

  partsOf(id: string): Pick<LockedStep, 'recipe' | 'sources'> | undefined {
    return this.parts.get(id);
  }

  /** The states of the files that a clone gets, and a notice of the others. Their names may be private, so they are left out. */
  listAndWarn(build: Build): Map<string, string> {
    const problemOf = cloneProblems(build.project.root);
    const listed = new Map<string, string>();
    const problems = new Map<CloneProblem, { paths: Set<string>; readers: Set<string> }>();
    const seen = new Set<SourceFiles>();
    for (const { target, files } of this.inputs.values())
      for (const [name, input] of files) {
        if (seen.has(input)) continue;
        seen.add(input);
        for (const [path, state] of input.states) {
          const problem = problemOf?.(path);
          const isCloned = problemOf
            ? problem !== 'ignored' && problem !== 'outside'
            : !path.startsWith('../');
          if (isCloned && isDigest(state) && input.states.size <= MOST_LISTED) listed.set(path, state);
          if (problem === 'line endings' && !isDigest(state)) continue;
          if (!problem || path.includes('node_modules/')) continue;
          const found = problems.get(problem) ?? { paths: new Set(), readers: new Set() };
          problems.set(problem, found);
          found.paths.add(path);
          found.readers.add(`${name} of ${target}`);
        }
      }
    for (const [problem, { paths, readers }] of problems)
      build.notify(warning(problem, `${listSome([...paths], 3)} (input ${listSome([...readers], 3)})`));
    if (problemOf?.(LOCK_NAME) === 'ignored')
      build.notify(`git ignores ${LOCK_NAME}, which has to be committed`);
    return listed;
  }
}

function warning(problem: CloneProblem, files: string): string {
  if (problem === 'ignored')
    return `git ignores ${files}, so a clone cannot verify this lock. Commit it, or ${AS_DATA}`;
  if (problem === 'outside')
    return `the git repository does not hold ${files}, so a clone cannot verify this lock. Move it in, or ${AS_DATA}`;
  return (
    `git stores ${files} with LF line endings, and here it has CRLF, so a clone may find this lock stale. ` +
    'Add the line `* -text` to .gitattributes, run `git add --renormalize .`, and commit'
  );
}
