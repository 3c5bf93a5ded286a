// Adds to the cause of a failure what is known about the notebook's data, and the remedy.

import { posix } from 'node:path';
import type { Execution, NotebookRunner } from '../../notebook/index.js';
import type { Project } from '../project.js';
import { firstError } from '../repair-session.js';
import { describeError } from '../report/error-place.js';
import type { Cause } from '../search/classify-failure.js';
import { Listing } from './listing.js';
import { describeMatch, locate } from './locate.js';
import { isAboutMissingFile, missingPathIn } from './path-text.js';

/** What code raises when it reads the empty file, or the empty list, that a failed download left. */
const AFTER_FAILED_DOWNLOAD =
  /^(CommandFailed|CalledProcessError|LookupError|EmptyDataError|BadZip[Ff]ile|ReadError|EOFError|OSError|IOError):|No objects to concatenate/;
const MOST_NAMED = 5;

export async function explainCause(
  cause: Cause,
  execution: Execution,
  {
    project,
    runner,
  }: { project: Project; runner: Pick<NotebookRunner, 'downloads' | 'pointers' | 'lastCell'> },
): Promise<Cause> {
  // The last run could not even start, since one before it had used up the time.
  if (cause.kind === 'limit' && /time limit/.test(cause.detail) && runner.lastCell !== undefined)
    return { ...cause, detail: cause.detail.replace('as the kernel started', `in cell ${runner.lastCell}`) };
  const error = firstError(execution);
  if (!error || !/^(code|data|network)$/.test(cause.kind)) return cause;
  const message = `${error.type}: ${error.message}`;
  const where = describeError(execution, error, project);
  const missing = isAboutMissingFile(message) ? missingPathIn(message) : undefined;
  const listing = Listing.ofProject(project);

  const exact = runner.pointers.filter((path) => missing !== undefined && listing.resolve(missing) === path);
  const isNamed = (path: string): boolean => message.split(/['"/\s]/).includes(posix.basename(path));
  const pointers = exact.length > 0 ? exact : runner.pointers.filter(isNamed);
  if (pointers.length > 0)
    return {
      kind: 'data',
      detail: `the project has only a Git LFS pointer for ${listed(pointers)}, and not the data. Run \`git lfs pull\` in the repository (${where})`,
    };

  const failures = [...(runner.downloads?.failures ?? [])].sort();
  const isAfterDownload =
    failures.length > 0 && (cause.kind === 'data' || AFTER_FAILED_DOWNLOAD.test(message));
  if (cause.kind === 'network' || isAfterDownload) {
    const addresses = failures.map(([address]) => address);
    const detail = !runner.downloads?.isRecording
      ? `it needs the network${addresses.length > 0 ? `, for ${listed(addresses)}` : ''}. Pass --network once: what it downloads is recorded for later runs`
      : failures.length > 0
        ? `it could not download ${listed(failures.map(([address, reason]) => `${address} (${reason})`))}`
        : 'a request over the network failed';
    return { kind: 'network', detail: `${detail} (${where})` };
  }

  const { matches = [], isCertain = true } =
    missing === undefined ? {} : await locate(missing, listing, project);
  if (missing === undefined || matches.length === 0 || listing.has(missing)) return cause;
  const found = listed(matches.map(describeMatch));
  const advice =
    matches.length > 1
      ? `${found} fit equally. Correct the path to the one that was meant`
      : `the project has ${found}${isCertain ? '' : ', which may be other data'}. Correct the path if that was meant`;
  return { kind: 'data', detail: `it needs ${listing.shown(missing)}, and ${advice} (${where})` };
}

function listed(names: readonly string[]): string {
  const shown =
    names.length > MOST_NAMED ? [...names.slice(0, MOST_NAMED), `${names.length - MOST_NAMED} more`] : names;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : shown.join('');
}
