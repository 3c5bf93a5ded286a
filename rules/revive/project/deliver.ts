// Leaves what `cmbuild revive` gives for the whole project: one patch, its locks and one report.

import { basename, dirname, join, relative, resolve } from 'node:path';
import { type CommandCall, plural, printable, quoteIfNeeded } from '../../../src/index.js';
import { LOCK_FILE, parseLock } from '../../python/index.js';
import type { Builds } from '../builds.js';
import { collectEdits, type PatchedFile } from '../patch/project-edits.js';
import { ENTRIES_FILE, PATCH_FILE, type PatchEntries } from '../patch/rules.js';
import { obstacleToWriting, trackedFiles, workTreeOf } from '../patch/work-tree.js';
import { describeEntries, isBroken, type Outcome } from '../report.js';
import { isWithin } from '../visible/projects.js';
import { commonFolder, type Entry } from './entry.js';
import type { Found } from './find-entries.js';
import type { RevivedProject } from './project-run.js';
import { shareLocks } from './shared-locks.js';

/** The top-level fields of `--json`. Paths start from the user's folder. */
export interface Delivery {
  /** The folder in which to apply the patch. */
  readonly root: string;
  readonly patch: string;
  readonly report: string;
  readonly requirements: string | null;
  readonly environments: readonly {
    readonly requirements: string;
    readonly python: string;
    readonly notebooks: readonly string[];
  }[];
  readonly patched: readonly string[];
  readonly modules: readonly { readonly path: string; readonly reasons: readonly string[] }[];
  readonly not_patched: Found['notRun'];
  readonly not_run: Found['notRun'];
  readonly written?: readonly string[];
  readonly not_written?: Found['notRun'];
}

const MOST_LISTED = 5;

/** Where the patch's paths start: the git work tree, as `git apply` expects, and else the folder that was given. */
export function patchRoot(
  call: CommandCall,
  entries: readonly Entry[],
  modules: readonly string[] = [],
): string {
  const { host, directory } = call;
  const folders = call.words.map((word) => {
    const path = resolve(directory, word);
    return host.realPath(host.stat(path)?.kind === 'folder' ? path : dirname(path));
  });
  const tree = workTreeOf(host, commonFolder(folders));
  const here = host.realPath(directory);
  const areFilesHere =
    entries.every(({ path }) => call.words.includes(path)) && isWithin(commonFolder(folders), here);
  return (
    tree ??
    commonFolder([
      ...(areFilesHere ? [here] : folders),
      ...modules.map((path) => host.realPath(dirname(path))),
    ])
  );
}

/** Undefined if it is interrupted. */
export async function deliver(
  call: CommandCall,
  builds: Builds,
  { entries, notRun }: { readonly entries: readonly Entry[]; readonly notRun: Found['notRun'] },
  project: RevivedProject,
): Promise<Delivery | undefined> {
  const { host, directory } = call;
  const root = patchRoot(call, entries, [...project.modules.keys()]);
  const shown = (path: string): string => relative(directory, path) || '.';
  const id = projectName(call, entries);
  const folder = builds.folderOf({ id }, 'revive.project');
  const { files, leftOut } = collectEdits(host, root, project);
  const locks = locksOf(call, project.outcomes);
  const inRoot = (name: string): string => relative(host.realPath(directory), join(root, name)) || '.';
  const delivery: Delivery = {
    root: inRoot('.'),
    patch: shown(join(folder, PATCH_FILE)),
    report: shown(join(folder, 'report.txt')),
    requirements: locks.length > 0 ? shown(join(folder, LOCK_FILE)) : null,
    environments: locks.map(({ name, lock, users }) => ({
      requirements: shown(join(folder, name)),
      python: parseLock(lock).python,
      notebooks: users.map(({ path }) => path),
    })),
    patched: files.map(({ name }) => inRoot(name)),
    modules: [...project.modules].map(([path, { reasons, losses = [] }]) => ({
      path: shown(path),
      reasons: [...reasons, ...losses.map(({ loses }) => `an edit ${loses}`)],
    })),
    not_patched: leftOut.map(({ path, reason }) => ({ path: shown(path), reason })),
    not_run: notRun,
  };
  const report = fullReport(call, project.outcomes, delivery);
  const steps = verifiedAmong(project.outcomes).map(({ target, id }) => `${target}:${id}`);
  await builds.leaveProject(entries, project.outcomes, {
    id,
    root,
    edits: Object.fromEntries(files.map(({ name, edit }) => [name, edit])),
    texts: [
      { path: 'report.txt', text: report },
      { path: ENTRIES_FILE, text: JSON.stringify({ steps, files: files.length } satisfies PatchEntries) },
      ...locks.map(({ name, lock }) => ({ path: name, text: lock })),
    ],
  });
  if (builds.interrupted) return undefined;
  if (!call.flags.write) return delivery;
  const refusals = await write(call, root, files);
  return {
    ...delivery,
    written: files.flatMap(({ name }) => (refusals.has(name) ? [] : inRoot(name))),
    not_written: [...refusals].map(([name, reason]) => ({ path: inRoot(name), reason })),
  };
}

/** Its item name: that of the one path that was given, or else of the folder that holds them all. */
function projectName({ words, directory }: CommandCall, entries: readonly Entry[]): string {
  const [only] = entries;
  if (only && words.length === 1 && only.path === words[0]) return only.id.replaceAll('/', '-').slice(-50);
  const name = basename(commonFolder(words.map((word) => resolve(directory, word))));
  return name.replace(/^\W|[^\w.-]/g, '_').slice(0, 50) || 'project';
}

/** The clean runs, whose edits the patch holds. */
function verifiedAmong(outcomes: readonly Outcome[]): Outcome[] {
  return outcomes.flatMap((outcome) => (isBroken(outcome) ? (outcome.passing ?? []) : outcome));
}

/** Of the entries that run, or of all if none does. */
function locksOf({ host }: CommandCall, outcomes: readonly Outcome[]) {
  const running = verifiedAmong(outcomes);
  const locks = (running.length > 0 ? running : outcomes).flatMap((outcome) => {
    const path = join(outcome.folder, LOCK_FILE);
    return outcome.repair && host.stat(path) ? [[outcome, host.read(path).toString()] as const] : [];
  });
  const isOld = ({ users }: { users: readonly Outcome[] }): number => Number(users.every(({ pins }) => pins));
  return shareLocks(new Map(locks))
    .sort((a, b) => isOld(a) - isOld(b))
    .map((group, at) => ({ ...group, name: at === 0 ? LOCK_FILE : `requirements-${at + 1}.lock` }));
}

/** Gives the files that it left alone, each with the reason. */
async function write(
  call: CommandCall,
  root: string,
  files: readonly PatchedFile[],
): Promise<Map<string, string>> {
  // The repair may have taken hours.
  const [obstacle] = (files.length > 0 && (await obstacleToWriting(call, root))) || [];
  const tracked = await trackedFiles(call.host, root);
  const refusals = new Map<string, string>();
  for (const { name, bytes } of files) {
    try {
      if (obstacle) throw new Error(obstacle);
      if (!tracked.has(name))
        throw new Error('git does not track it here, so the change could not be undone');
      call.writeFile(join(root, name), bytes);
    } catch (error) {
      refusals.set(name, error instanceof Error ? error.message : String(error));
    }
  }
  return refusals;
}

function fullReport(call: CommandCall, outcomes: readonly Outcome[], delivery: Delivery): string {
  const own = outcomes.flatMap(({ folder, repair }) =>
    repair ? call.host.read(join(folder, 'report.txt')).toString().trimEnd() : [],
  );
  const reasons = delivery.modules.map(({ path, reasons }) => [`${path}:`, ...reasons].join('\n  '));
  const parts = [
    `${describeEntries(call, outcomes, true)}${describeDelivery(call, outcomes, delivery, Infinity)}`.trimEnd(),
    ...(reasons.length > 0 ? [`Why the modules were edited\n\n${reasons.join('\n')}`] : []),
    ...own,
  ];
  return printable(`${parts.join(`\n\n${'-'.repeat(72)}\n\n`)}\n`);
}

/** Each list is cut after `most` lines. */
export function describeDelivery(
  call: CommandCall,
  outcomes: readonly Outcome[],
  delivery: Delivery,
  most = MOST_LISTED,
): string {
  const { root, patch, report, environments, patched, modules, written } = delivery;
  const cut = (lines: readonly string[]): string[] =>
    lines.length > most ? [...lines.slice(0, most), `and ${lines.length - most} more`] : [...lines];
  const list = (heading: string, files: Found['notRun'] = []): string[] =>
    files.length === 0
      ? []
      : [heading, ...cut(files.map(({ path, reason }) => `${path}: ${reason}`)).map((line) => `  ${line}`)];
  const from = relative(resolve(call.directory, root), resolve(call.directory, patch));
  const apply = `git ${root === '.' ? '' : `-C ${quoteIfNeeded(root)} `}apply ${quoteIfNeeded(from)}`;
  const unfinished = outcomes.filter((each) => isBroken(each) && each.repair?.edits.length).length;
  const lines = [
    ...(modules.length > 0 ? [`modules:     ${cut(modules.map(({ path }) => path)).join(', ')}`] : []),
    ...(patched.length > 0 ? [`patch:       ${patch}, for ${plural(patched.length, 'file')}`] : []),
    ...environments.map(
      ({ requirements, python, notebooks }) =>
        `environment: ${requirements}, on Python ${python}${environments.length > 1 ? `, for ${cut(notebooks).join(', ')}` : ''}`,
    ),
    ...(outcomes.length > 1 && most !== Infinity ? [`report:      ${report}`] : []),
    ...list('Not run:', delivery.not_run),
    ...list('Repaired, but not in the patch:', delivery.not_patched),
    ...list('Not written:', delivery.not_written),
    ...(unfinished > 0 && outcomes.length > 1
      ? ['The patch leaves out the edits to what is still broken.']
      : []),
    ...(written
      ? [
          `Wrote ${plural(written.length, 'file')}.${written.length > 0 ? ' `git diff` shows the changes.' : ''}`,
        ]
      : []),
    ...(!written && patched.length > 0 ? [`To apply the patch: ${apply}`] : []),
  ];
  return lines.length > 0 ? `\n${lines.join('\n')}\n` : '';
}
