// Makes the snapshot of a build: what it looked at, and what it took over from the previous snapshot.

import type { Target } from '../../pipeline/model.js';
import { isFolderEntry } from '../../store/digest.js';
import { signatureOf, statIfAny } from '../../store/disk/signature.js';
import type { Observation } from '../../store/working-copy/sources.js';
import type { Build } from '../build-state.js';
import { type BuildReport, noCounts } from '../options-and-events.js';
import type { TargetSteps } from '../plan/expand.js';
import { PROGRAM_STAMP } from '../program-stamp.js';
import { MARK_LENGTH, markOf, type Snapshot, variableMark } from './snapshot.js';
import { EVERYTHING, type SourceDependents } from './source-dependents.js';
import { UnchangedOutcome, type UnchangedSteps } from './unchanged-steps.js';

export interface RecordedBuild {
  readonly report: BuildReport;
  readonly tables: ReadonlyMap<Target, TargetSteps>;
  /** Targets that have no results in outputs/ but those of their steps. */
  readonly pruned: ReadonlySet<Target>;
  /** The files that were shown to the user. */
  readonly shown: readonly string[];
  /** The files of the index and the store that the answer depends on. */
  readonly records: readonly string[];
}

export function takeSnapshot(
  build: Build,
  { report, tables, pruned, shown, records }: RecordedBuild,
  unchanged: UnchangedSteps | undefined,
  dependents: SourceDependents,
): Snapshot {
  const earlier = unchanged?.snapshot;
  const { paths, signatures, marks, readers } = sourcesOf(build, unchanged, dependents);
  const targets: [string, number, boolean][] = [];
  const items: string[] = [];
  const counts: number[] = [];
  for (const [target, table] of tables) {
    const before = items.length;
    for (const { item, outcome } of table.steps) {
      const start = paths.length;
      if (outcome instanceof UnchangedOutcome) {
        for (let index = outcome.start; index < outcome.start + outcome.count; index++) {
          paths.push(earlier?.paths[index] ?? '');
          signatures.push(earlier?.signatures[index] ?? -1);
        }
      } else if (outcome?.files) {
        const folder = item === '' ? `outputs/${target.name}/` : `outputs/${target.name}/${item}/`;
        for (const file of outcome.files) {
          paths.push(folder + file.path);
          signatures.push(
            isFolderEntry(file)
              ? signatureOf(statIfAny(`${build.project.root}/${folder}${file.path}`))
              : file.signature,
          );
        }
      } else continue;
      items.push(item);
      counts.push(paths.length - start);
    }
    targets.push([
      target.name,
      items.length - before,
      pruned.has(target) && items.length - before === table.steps.length,
    ]);
  }

  const omitted = report.steps.filter((step) => step.status === 'omitted');
  const own = [
    PROGRAM_STAMP,
    build.store.markerPath,
    ...records,
    ...(earlier?.own.map(([path]) => path) ?? []),
  ];
  const variables = [...build.sources.variables].map(([name, value]) => [name, variableMark(value)] as const);
  return {
    report: {
      ok: true,
      counts: { ...noCounts(), fresh: items.length, omitted: omitted.length },
      steps: omitted,
    },
    shown,
    variables: [...new Map([...(earlier?.variables ?? []), ...variables])],
    scans: [
      ...new Map(
        [...(earlier?.scans ?? []), ...build.sources.scans].map((scan) => [JSON.stringify(scan), scan]),
      ).values(),
    ],
    own: [...new Set(own)].map((path) => [path, signatureOf(statIfAny(path))]),
    paths,
    signatures: Float64Array.from(signatures),
    marks: marks.join(''),
    readers: readers.join('\0'),
    targets,
    items: items.join('\0'),
    counts: Uint32Array.from(counts),
  };
}

function sourcesOf(
  { sources }: Build,
  unchanged: UnchangedSteps | undefined,
  dependents: SourceDependents,
): {
  paths: string[];
  signatures: number[];
  marks: string[];
  readers: string[];
} {
  const all = {
    paths: [] as string[],
    signatures: [] as number[],
    marks: [] as string[],
    readers: [] as string[],
  };
  const add = (path: string, signature: number, mark: string, by: string): void => {
    all.paths.push(path);
    all.signatures.push(signature);
    all.marks.push(mark);
    all.readers.push(by);
  };
  const readersOf = (path: string, seen: Observation | undefined, earlier?: string): string =>
    seen?.planned || earlier === EVERYTHING ? EVERYTHING : dependents.of(path, earlier);
  const covered = new Set<string>();
  const { snapshot } = unchanged ?? {};
  for (let index = 0; snapshot && index < snapshot.marks.length / MARK_LENGTH; index++) {
    // Unchanged steps depend on what the previous build saw, so that entry stays even if this build saw something else.
    if (unchanged?.changed.has(index)) continue;
    const path = snapshot.paths[index] ?? '';
    const mark = snapshot.marks.slice(index * MARK_LENGTH, (index + 1) * MARK_LENGTH);
    const seen = sources.observations.get(path);
    if (
      seen &&
      markFor(seen) === mark &&
      (mark.trim() !== '' || seen.signature === snapshot.signatures[index])
    )
      covered.add(path);
    add(path, snapshot.signatures[index] ?? -1, mark, readersOf(path, seen, unchanged?.readers[index]));
  }
  for (const [path, seen] of sources.observations)
    if (!covered.has(path)) add(path, seen.signature, markFor(seen), readersOf(path, seen));
  return all;
}

function markFor({ kind, digest, listing, executable }: Observation): string {
  if (kind === 'folder') return listing === undefined ? markOf('d') : markOf('/', listing);
  return digest === undefined ? markOf(' ') : markOf(executable ? 'x' : '-', digest);
}
