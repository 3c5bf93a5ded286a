// What the pages are made from: a project's status, its results, and the packs' views of them.

import type { Block } from '../api/blocks.js';
import type { Pack } from '../api/pack.js';
import { loadPacks } from '../api/pack-registry.js';
import type { Viewed } from '../api/view.js';
import { messageOf } from '../errors.js';
import type { FileEntry } from '../store/digest.js';
import type { Result } from '../store/results.js';
import { formatSize } from '../text/units.js';
import type { ProjectStatus, StepEntry, TargetEntry } from './status-model.js';

/** Reads results and logs. The engine supplies it. */
export interface ResultReader {
  result(key: string): Result | undefined;
  /** Each field and file in which two results' keys differ. */
  changes(before: Result, after: Result): string[];
  /** Undefined if it is neither stored nor can be downloaded. `size` is the most bytes that it can have. */
  blob(digest: string, size: number): Promise<Buffer | undefined>;
  /** Masks the current values of the target's secrets. */
  redact(text: Buffer, target: TargetEntry): Buffer;
  /** The log of a step that is running, or that failed. */
  attemptLog(step: StepEntry, target: TargetEntry): Buffer;
}

export interface TargetStep {
  readonly target: TargetEntry;
  readonly step: StepEntry;
}

export type ResultSummary = Pick<Result, 'seconds' | 'cost'> & { readonly tags: readonly string[] };

type Views = ReadonlyMap<string, NonNullable<Pack['views']>[string]>;

const MOST_VIEWED_BYTES = 256 * 1024 * 1024;
const VIEWS_CACHED = 4;

export class ProjectData {
  status: ProjectStatus = { targets: [] };
  private steps = new Map<string, TargetStep>();
  private readonly summaries = new Map<string, { resultId: string; summary: ResultSummary | undefined }>();
  /** The last few views. The browser polls every second, and the view of a large study is slow to make. */
  private readonly viewCache = new Map<string, Promise<readonly Block[]>>();

  private constructor(
    readonly title: string,
    readonly reader: ResultReader,
    /** Whether this file may be previewed and downloaded. */
    readonly isDownloadable: (target: TargetEntry, result: Result, file: FileEntry) => boolean,
    private readonly views: Views,
    /** File extensions that packs declare as data, which downloads may keep. */
    readonly formats: readonly string[],
  ) {}

  static async open(
    title: string,
    reader: ResultReader,
    isDownloadable: ProjectData['isDownloadable'],
  ): Promise<ProjectData> {
    const packs = await loadPacks();
    const formats = packs.flatMap((pack) => Object.keys(pack.formats ?? {}));
    const views = packs.flatMap((pack) => Object.entries(pack.views ?? {}));
    return new ProjectData(title, reader, isDownloadable, new Map(views), formats);
  }

  setStatus(status: ProjectStatus): void {
    this.status = status;
    this.steps = new Map(
      status.targets.flatMap((target) => target.steps.map((step) => [step.id, { target, step }] as const)),
    );
  }

  allSteps(): TargetStep[] {
    return [...this.steps.values()];
  }

  findStep(id: string): TargetStep | undefined {
    return this.steps.get(id);
  }

  /** The targets that have a view and a result: those without fan-out first, and then the latest in the pipeline. */
  targetsWithViews(): TargetEntry[] {
    const shown = this.status.targets.filter(
      (target) => this.viewTitleOf(target) !== undefined && target.steps.some(({ key }) => key !== undefined),
    );
    return shown
      .reverse()
      .sort((a, b) => Math.min(1, a.dimensions.length) - Math.min(1, b.dimensions.length));
  }

  /** Undefined if the target has no view. */
  viewTitleOf({ rule = '', withheld }: TargetEntry): string | undefined {
    return withheld ? undefined : this.views.get(rule)?.title;
  }

  resultOf({ key }: StepEntry): Result | undefined {
    return key === undefined ? undefined : this.reader.result(key);
  }

  /** What a table of steps shows of a result. It is cached, since a target may have thousands. */
  summaryOf(step: StepEntry): ResultSummary | undefined {
    const resultId = resultIdOf(step);
    const known = this.summaries.get(step.id);
    if (known?.resultId === resultId) return known.summary;
    const result = this.resultOf(step);
    const summary = result && { seconds: result.seconds, cost: result.cost, tags: result.marks.tags ?? [] };
    this.summaries.set(step.id, { resultId, summary });
    return summary;
  }

  /** If the view throws, its error is shown in its place, and the rest of the page is still drawn. */
  viewBlocks(located: TargetStep): Promise<readonly Block[]> {
    const view = this.views.get(located.target.rule ?? '');
    if (!view || located.target.withheld) return Promise.resolve([]);
    const resultId = resultIdOf(located.step);
    const blocks =
      this.viewCache.get(resultId) ??
      view
        .load()
        .then((draw) => draw(this.viewInput(located)))
        .catch((error): Block[] => {
          this.viewCache.delete(resultId);
          return [{ kind: 'text', tone: 'bad', text: `This result cannot be shown: ${messageOf(error)}` }];
        });
    this.viewCache.set(resultId, blocks);
    for (const old of [...this.viewCache.keys()].slice(0, -VIEWS_CACHED)) this.viewCache.delete(old);
    return blocks;
  }

  /** A step's result, in the form that a pack's view reads. */
  viewInput({ target, step }: TargetStep): Viewed {
    const files = new Map(this.resultOf(step)?.files.map((file) => [file.path, file]));
    return {
      paths: [...files.keys()],
      bytes: async (path) => {
        const file = files.get(path);
        if (!file) return undefined;
        if (file.size > MOST_VIEWED_BYTES)
          throw new Error(`${path} is larger than ${formatSize(MOST_VIEWED_BYTES)}`);
        const bytes = await this.reader.blob(file.digest, file.size);
        if (!bytes) throw new Error(`${path} is not in the store. \`cmbuild ${target.name}\` brings it back`);
        return bytes;
      },
      stepsOf: (input) =>
        this.status.targets
          .find(({ name }) => name === target.inputs[input])
          ?.steps.filter(({ key }) => key !== undefined) ?? [],
    };
  }
}

/** Identifies a step's result. It includes the time, since --force gives a new result under the same key. */
function resultIdOf({ id, key, history }: StepEntry): string {
  return `${key} ${history?.at} ${id}`;
}
