// What the pages are made from: a project's status, its results, and the packs' views of them.

import type { Block, Datum } from '../api/blocks.js';
import type { Pack } from '../api/pack.js';
import { loadPacks } from '../api/pack-registry.js';
import type { ProjectSummary, RuleView, Viewed, ViewedStep } from '../api/view.js';
import { messageOf } from '../errors.js';
import type { FileEntry } from '../store/digest.js';
import type { Result } from '../store/results.js';
import { quoteIfNeeded } from '../text/shell-quote.js';
import { formatSize } from '../text/units.js';
import { fileAddress } from './file-previews.js';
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

const MOST_VIEWED_BYTES = 256 * 1024 * 1024;
const VIEWS_CACHED = 4;

export class ProjectData {
  status: ProjectStatus = { targets: [] };
  private steps = new Map<string, TargetStep>();
  private readonly summaries = new Map<string, { resultId: string; summary: ResultSummary | undefined }>();
  /** The last few views. The browser polls every second, and the view of a large study is slow to make. */
  private readonly viewCache = new Map<string, Promise<readonly Block[]>>();

  /** By step, the JSON files that views have read from its result. */
  private readonly records = new Map<string, { resultId: string; files: Map<string, Promise<unknown>> }>();
  private readonly views: ReadonlyMap<string, RuleView>;
  private summarised: Promise<ProjectSummary> | undefined;

  private constructor(
    readonly title: string,
    readonly reader: ResultReader,
    /** Why a file may not be previewed or downloaded, if it may not. */
    readonly whyLeftOut: (target: TargetEntry, result: Result, file: FileEntry) => string | undefined,
    private readonly packs: readonly Pack[],
  ) {
    this.views = new Map(packs.flatMap((pack) => Object.entries(pack.views ?? {})));
  }

  static async open(
    title: string,
    reader: ResultReader,
    whyLeftOut: ProjectData['whyLeftOut'] = () => undefined,
  ): Promise<ProjectData> {
    return new ProjectData(title, reader, whyLeftOut, await loadPacks());
  }

  setStatus(status: ProjectStatus): void {
    this.status = status;
    this.summarised = undefined;
    this.steps = new Map(
      status.targets.flatMap((target) => target.steps.map((step) => [step.id, { target, step }] as const)),
    );
  }

  isDownloadable(target: TargetEntry, result: Result, file: FileEntry): boolean {
    return this.whyLeftOut(target, result, file) === undefined;
  }

  /** A link that saves the file, or else its text with a note on why it is left out. */
  downloadOf({ target, step }: TargetStep, result: Result, file: FileEntry, text = file.path): Datum {
    const why = this.whyLeftOut(target, result, file);
    const name = file.path.slice(file.path.lastIndexOf('/') + 1);
    return why === undefined
      ? { text, file: { address: fileAddress(step.id, file), name } }
      : { text, note: `left out: ${why}` };
  }

  /** Undefined in a report, and for a step that a pack's command builds on its way. */
  commandFor({ isOutside }: TargetEntry, name: string, step?: StepEntry): string | undefined {
    const { command } = this.status;
    return isOutside ? step?.command : command && `${command} ${quoteIfNeeded(name)}`;
  }

  /** The label that says that its result holds bad news, if it has one. */
  badLabelOf({ rule = '' }: TargetEntry, { labels }: StepEntry): string | undefined {
    return this.views.get(rule)?.badLabels?.find((label) => labels?.includes(label));
  }

  /** What the packs say of the whole project. If one throws, its error is shown in its place. */
  summary(): Promise<ProjectSummary> {
    this.summarised ??= this.summarise().catch((error) => ({
      blocks: [{ kind: 'text', tone: 'bad', text: `The summary cannot be shown: ${messageOf(error)}` }],
      pages: new Map(),
    }));
    return this.summarised;
  }

  private async summarise(): Promise<ProjectSummary> {
    const steps = this.allSteps()
      .filter(({ target, step }) => step.subject !== undefined || this.views.has(target.rule ?? ''))
      .map((located) => this.viewedStep(located));
    const all: ProjectSummary[] = [];
    for (const { summary } of steps.length > 0 ? this.packs : [])
      if (summary) all.push(await (await summary())(steps));
    return {
      blocks: all.flatMap(({ blocks }) => blocks),
      pages: new Map(all.flatMap(({ pages }) => [...pages])),
    };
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
  viewInput(located: TargetStep): Viewed {
    const { target, step } = located;
    const result = this.resultOf(step);
    const files = new Map(result?.files.map((file) => [file.path, file]));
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
      download: (path, text) => {
        const file = files.get(path);
        return result && file && this.downloadOf(located, result, file, text);
      },
      stepsOf: (input) => {
        const other = this.targetNamed(target.inputs[input]);
        const own = Object.entries(dimensionsOf(located));
        const same = other && step.item !== '' && this.findStep(`${other.name}:${step.item}`);
        const candidates = same
          ? [same]
          : (other?.steps.map((each) => ({ target: other, step: each })) ?? []);
        return candidates
          .filter((each) => own.every(([name, item]) => (dimensionsOf(each)[name] ?? item) === item))
          .map((each) => this.viewedStep(each));
      },
    };
  }

  private targetNamed(name: string | undefined): TargetEntry | undefined {
    return this.status.targets.find((target) => target.name === name);
  }

  private viewedStep(located: TargetStep): ViewedStep {
    const { target, step } = located;
    const { id, item, subject, state, cause, key } = step;
    const reason = (cause && this.findStep(cause)?.step.reason) || step.reason;
    return {
      ...{ id, item, subject, state, reason, cause },
      dimensions: dimensionsOf(located),
      rule: target.rule,
      ruleOf: (input) => this.targetNamed(target.inputs[input])?.rule,
      command: this.commandFor(target, id, step),
      at: step.history?.at,
      isWithheld: !!target.withheld,
      result: () => (key === undefined ? undefined : this.viewInput(located)),
      record: <T>(path: string) => this.recordOf(located, path) as Promise<T | undefined>,
    };
  }

  private recordOf(located: TargetStep, path: string): Promise<unknown> {
    const { id } = located.step;
    const resultId = resultIdOf(located.step);
    const known = this.records.get(id);
    const files = known?.resultId === resultId ? known.files : new Map<string, Promise<unknown>>();
    this.records.set(id, { resultId, files });
    const record =
      files.get(path) ??
      this.viewInput(located)
        .bytes(path)
        .then((bytes) => bytes && JSON.parse(bytes.toString()))
        .catch(() => void files.delete(path));
    files.set(path, record);
    return record;
  }
}

function dimensionsOf({ target, step }: TargetStep): Readonly<Record<string, string>> {
  return (
    step.dimensions ?? Object.fromEntries(target.dimensions.slice(0, 1).map((name) => [name, step.item]))
  );
}

/** Identifies a step's result. It includes the time, since --force gives a new result under the same key. */
function resultIdOf({ id, key, history }: StepEntry): string {
  return `${key} ${history?.at} ${id}`;
}
