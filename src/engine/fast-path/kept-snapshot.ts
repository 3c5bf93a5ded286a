// The fast path of a process that builds again and again. It keeps the last snapshot in memory, and is told which
// sources have changed, so it looks at no others before the first step starts.

import type { Target } from '../../pipeline/model.js';
import { UNSURE } from '../../store/disk/signature.js';
import type { Build } from '../build-state.js';
import { isAsScanned } from '../sources/data-scan.js';
import { type FastPath, NO_SHORTCUTS, usesFastPath } from './fast-path.js';
import { type CheckedSnapshot, countSources, isCurrent, markAt, type Snapshot } from './snapshot.js';
import { type StepShortcuts, stepShortcuts } from './step-shortcuts.js';

const KIND_MARKS = { file: 'f', folder: 'd', special: 'none', absent: 'none' };

export class KeptSnapshot implements FastPath {
  /** Whether the last build relied on sources that it did not look at itself. */
  reliedOnEarlier = false;
  private snapshot: Snapshot | undefined;
  private readonly changed = new Set<string>();

  /** A change that is not told here must be told later, and leads to another build. */
  noteChanged(paths: Iterable<string>): void {
    for (const path of paths) this.changed.add(path);
  }

  unchangedBuild(): undefined {
    return undefined;
  }

  async forSteps(build: Build, targets: Iterable<Target>): Promise<StepShortcuts> {
    const checked = this.check(build);
    this.snapshot = undefined;
    this.changed.clear();
    this.reliedOnEarlier = !!checked;
    if (!usesFastPath(build.options)) return NO_SHORTCUTS;
    return stepShortcuts(build, targets, checked, (snapshot) => {
      this.snapshot = snapshot;
    });
  }

  private check({ sources }: Build): CheckedSnapshot | undefined {
    const { snapshot } = this;
    if (!snapshot || !isCurrent(snapshot) || !snapshot.scans.every(isAsScanned)) return undefined;
    const { paths, signatures } = snapshot;
    const changed: number[] = [];
    for (let index = 0; index < countSources(snapshot); index++) {
      const path = paths[index] ?? '';
      if (!this.changed.has(path)) continue;
      const mark = markAt(snapshot, index);
      if (/[x/-]$/.test(mark)) changed.push(index);
      else if (!mark.endsWith(KIND_MARKS[sources.kindOf(path)])) return undefined;
    }
    for (let index = signatures.indexOf(UNSURE, countSources(snapshot)); index >= 0; ) {
      changed.push(index);
      index = signatures.indexOf(UNSURE, index + 1);
    }
    return { snapshot, changed, skippedOutputs: true };
  }
}
