// The environment that a program runs in.

import { Fault, type Workspace } from '../../../src/index.js';
import { findNeeds } from '../../notebook/index.js';
import {
  archiveFor,
  canonicalName,
  compareVersions,
  exactVersion,
  fullVersion,
  isWheel,
  knownPackages,
  lockFor,
  parseRequirement,
  pythonsBy,
  Releases,
  usualVersion,
} from '../../python/index.js';
import { Malformed } from '../llm/draft-and-review.js';
import type { Program } from '../records.js';

/** Older ones lack f-strings, which nearly every program has. */
const OLDEST = '3.6';

/**
 * What a model asked for, and what its program imports. A name that no list vouches for is refused, since
 * a model makes names up, and anyone can register them. `trusted` are the user's own additions.
 */
export async function vetted(
  code: string,
  asked: readonly string[],
  trusted: readonly string[],
): Promise<string[]> {
  const { packages, standard, replaced } = knownPackages();
  const known = new Set([...packages.values(), ...trusted].map(canonicalName));
  const lines = new Map<string, string>();
  for (const line of asked) {
    const { name = '', specifier = '' } = parseRequirement(line) ?? {};
    const written = /^[\w.-]*/.exec(line)?.[0] ?? '';
    if (standard.has(written) || name === 'python') continue;
    const meant = canonicalName(
      known.has(name) ? name : (replaced.get(name) ?? packages.get(written) ?? name),
    );
    if (!known.has(meant) || !/^[\w<>=!~.,*+]*$/.test(specifier))
      throw new Malformed(`the requirement "${line.slice(0, 80)}" is not a well-known package on PyPI`);
    lines.set(meant, meant + specifier);
  }
  const needs = await findNeeds([code], { home: '.', files: [], mapping: {} });
  // The needs of a notebook include what its own `pip install` names.
  for (const name of needs.packages.map(canonicalName))
    if (known.has(name) && !lines.has(name)) lines.set(name, name);
  return [...lines.values()].sort();
}

/** With a day, the versions are that day's, whatever the program asks for. Gives why there is no lock instead. */
export async function lockOf(
  workspace: Workspace,
  program: Program,
  day: string | null,
): Promise<{ lock: string } | string> {
  const odd = program.requirements.find((line) => !parseRequirement(line));
  if (odd !== undefined) return `"${odd.slice(0, 80)}" is not a package of the index`;
  const lines = program.requirements
    .map((line) => (day === null ? line : (parseRequirement(line)?.name ?? line)))
    .sort();
  const { python_version: asked } = program;
  try {
    const python =
      day === null
        ? ((await pythonFor(workspace, lines, asked)) ?? (await usualVersion(workspace)))
        : asked === '2.7'
          ? '2'
          : undefined;
    // Until Python 3.12 every environment had it, and packages import pkg_resources without saying so.
    const hadTools = python === undefined ? (day ?? '') < '2023-10' : compareVersions(python, '3.12') < 0;
    const tools =
      hadTools && lines.length > 0 && !lines.some((line) => /^setuptools\b/i.test(line))
        ? ['setuptools<81']
        : [];
    return await lockFor(
      { python, day: day ?? undefined, lines: [...lines, ...tools], lenient: false, source: 'index' },
      workspace,
    );
  } catch (error) {
    if (error instanceof Fault || !(error instanceof Error) || workspace.signal.aborted) throw error;
    return error.message;
  }
}

/**
 * The one that is asked for, if the pins have wheels for it. Otherwise the oldest that has, since that
 * holds the packages which are not pinned nearest to the day of those that are.
 */
async function pythonFor(
  workspace: Workspace,
  lines: readonly string[],
  asked: string | null,
): Promise<string | undefined> {
  const all = pythonsBy('9999')
    .filter((version) => compareVersions(version, OLDEST) >= 0)
    .sort(compareVersions);
  const usable = asked !== null && [...all, '2.7', '3.5'].includes(asked) ? [asked] : [];
  const releases = new Releases(workspace, 'index', undefined);
  let suiting: string[] | undefined;
  for (const line of lines) {
    const { name = '', specifier = '' } = parseRequirement(line) ?? {};
    const pinned = exactVersion(specifier);
    if (pinned === undefined) continue;
    const release = (await releases.listed(name))?.find(
      ({ version }) => compareVersions(version, pinned) === 0,
    );
    if (!release) throw new Error(`the index has no ${name} ${pinned}`);
    if (!release.archives.some(isWheel) && !release.compiled) continue;
    suiting = (suiting ?? [...usable, ...all]).filter((python) => {
      const archive = archiveFor(release, fullVersion(python));
      return archive && isWheel(archive);
    });
    if (suiting.length === 0) throw new Error(`no Python has wheels for ${line} and the other pins`);
  }
  return (suiting ?? usable)[0];
}
