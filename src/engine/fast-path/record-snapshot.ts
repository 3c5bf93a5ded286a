// Makes the snapshot of a build: what it looked at, and what it took over from the previous snapshot.

import type { Target } from '../../pipeline/model.js';
import { isFolderEntry } from '../../store/digest.js';
import { signatureOf, statIfAny } from '../../store/disk/signature.js';
import type { Observation } from '../../store/working-copy/sources.js';
import type { Build } from '../build-state.js';
import { type BuildReport, noCounts } from '../options-and-events.js';
import type { TargetSteps } from '../plan/expand.js';
import { PROGRAM_STAMP } from '../program-stamp.js';
import { definitionMark, valuesMark } from './plan-marks.js';
import {
  countSources,
  markAt,
  markOf,
  type RecordedTarget,
  type Snapshot,
  variableMark,
} from './snapshot.js';
import type { SourceDependents } from './source-dependents.js';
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
  const targets: RecordedTarget[] = [];
  const items: string[] = [];
  const values: string[] = [];
  const counts: number[] = [];
  for (const [target, table] of tables) {
    const before = items.length;
    for (const step of table.steps) {
      const { item, outcome } = step;
      const start = paths.length;
      if (unchanged && outcome instanceof UnchangedOutcome) {
        const { position } = outcome;
        const { starts, snapshot } = unchanged;
        for (let index = starts[position] ?? 0; index < (starts[position + 1] ?? 0); index++) {
          paths.push(snapshot.paths[index] ?? '');
          signatures.push(snapshot.signatures[index] ?? -1);
        }
        values.push(unchanged.values[position] ?? '');
      } else if (outcome?.files && outcome.status !== 'failed') {
        const folder = item === '' ? `outputs/${target.name}/` : `outputs/${target.name}/${item}/`;
        for (const file of outcome.files) {
          paths.push(folder + file.path);
          signatures.push(
            isFolderEntry(file)
              ? signatureOf(statIfAny(`${build.project.root}/${folder}${file.path}`))
              : file.signature,
          );
        }
        values.push(valuesMark(step));
      } else continue;
      items.push(item);
      counts.push(paths.length - start);
    }
    const steps = items.length - before;
    const whole = pruned.has(target) && steps === table.steps.length;
    targets.push({ name: target.name, definition: definitionMark(target, build), steps, whole });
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
    report: report.ok
      ? { ok: true, counts: { ...noCounts(), fresh: items.length, omitted: omitted.length }, steps: omitted }
      : undefined,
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
    values: values.join('\0'),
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
  const readersOf = (path: string, seen: Observation | undefined, earlier = ''): string =>
    dependents.of(
      path,
      seen?.readers ? [...seen.readers, ...(earlier ? [earlier] : [])].join('\t') : earlier,
    );
  /** Each is a mark and then its path. */
  const covered = new Set<string>();
  const { snapshot } = unchanged ?? {};
  for (let index = 0; snapshot && index < countSources(snapshot); index++) {
    // Unchanged steps depend on what the previous build saw, so that entry stays even if this build saw something else.
    if (unchanged?.changed.has(index)) continue;
    const path = snapshot.paths[index] ?? '';
    const mark = markAt(snapshot, index);
    const seen = sources.observations.get(path);
    if (seen && mark.trim() !== '') covered.add(mark + path);
    if (seen && seen.signature === snapshot.signatures[index] && /[x -]$/.test(mark))
      covered.add(markOf(' ') + path);
    add(path, snapshot.signatures[index] ?? -1, mark, readersOf(path, seen, unchanged?.readers[index]));
  }
  for (const [path, seen] of sources.observations) {
    const mark = markFor(seen);
    if (!covered.has(mark + path)) add(path, seen.signature, mark, readersOf(path, seen));
    const kind = markOf(seen.kind === 'folder' ? 'd' : 'f');
    if (seen.isKindUsed && /[x/-]$/.test(mark) && !covered.has(kind + path))
      add(path, seen.signature, kind, '');
  }
  return all;
}

function markFor({ kind, digest, listing, executable }: Observation): string {
  if (kind === 'folder') return listing === undefined ? markOf('d') : markOf('/', listing);
  return digest === undefined ? markOf(' ') : markOf(executable ? 'x' : '-', digest);
}
