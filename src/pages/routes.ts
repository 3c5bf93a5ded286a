// A project's pages, by route: the overview, `target/NAME` and `step/ID`.

import type { Block, Frame, Page } from '../api/blocks.js';
import type { Pack } from '../api/pack.js';
import { loadPacks } from '../api/pack-registry.js';
import type { Viewed } from '../api/view.js';
import { messageOf } from '../errors.js';
import type { FileEntry } from '../store/digest.js';
import type { Result } from '../store/results.js';
import { formatSize } from '../text/units.js';
import { overviewPage, routeOf, targetPage } from './list-pages.js';
import type { Ledger, StepEntry, TargetEntry } from './status-model.js';
import { stepPage } from './step-page.js';

export interface Shelf {
  result(key: string): Result | undefined;
  /** Each field and file in which two results' keys differ. */
  changes(before: Result, after: Result): string[];
  /** Undefined if it is not to be had. It has at most `size` bytes. */
  blob(digest: string, size: number): Promise<Buffer | undefined>;
  /** Without what is a secret for the target today. */
  redact(text: Buffer, target: TargetEntry): Buffer;
  /** Of a step that is running, or that failed. */
  attemptLog(step: StepEntry, target: TargetEntry): Buffer;
}

export interface Located {
  readonly target: TargetEntry;
  readonly step: StepEntry;
}

export type Brief = Pick<Result, 'seconds' | 'cost'> & { readonly tags: readonly string[] };

type Views = ReadonlyMap<string, NonNullable<Pack['views']>[string]>;

const VIEWED_BYTES = 256 * 1024 * 1024;
const VIEWS_KEPT = 4;
const LINKS = 6;

export class Site {
  ledger: Ledger = { targets: [] };
  private steps = new Map<string, Located>();
  private readonly briefs = new Map<string, { stamp: string; brief: Brief | undefined }>();
  /** An open page is asked for every second, and the view of a large study is slow to make. */
  private readonly drawn = new Map<string, Promise<readonly Block[]>>();

  private constructor(
    readonly title: string,
    readonly shelf: Shelf,
    /** Whether a reader may have this file of this target's. */
    readonly offers: (target: TargetEntry, result: Result, file: FileEntry) => boolean,
    private readonly views: Views,
    /** The extensions of the packs' own kinds of data. */
    readonly formats: readonly string[],
  ) {}

  static async open(title: string, shelf: Shelf, offers: Site['offers']): Promise<Site> {
    const packs = await loadPacks();
    const formats = packs.flatMap((pack) => Object.keys(pack.formats ?? {}));
    const views = packs.flatMap((pack) => Object.entries(pack.views ?? {}));
    return new Site(title, shelf, offers, new Map(views), formats);
  }

  show(ledger: Ledger): void {
    this.ledger = ledger;
    this.steps = new Map(
      ledger.targets.flatMap((target) => target.steps.map((step) => [step.id, { target, step }] as const)),
    );
  }

  frame(): Frame {
    const links = this.featured()
      .slice(0, LINKS)
      .map((target) => ({ text: target.name, route: routeOf(target) }));
    const running = [...this.steps.values()].filter(({ step }) => step.state === 'running').length;
    const activity = running > 0 ? `${running} running` : this.ledger.building ? 'building' : undefined;
    return { title: this.title, links: [{ text: 'Overview', route: '' }, ...links], activity };
  }

  routes(): string[] {
    return [
      '',
      ...this.ledger.targets.map(({ name }) => `target/${name}`),
      ...[...this.steps.keys()].map((id) => `step/${id}`),
    ];
  }

  async page(route: string): Promise<Page | undefined> {
    if (route === '') return overviewPage(this);
    const target = this.ledger.targets.find(({ name }) => route === `target/${name}`);
    if (target) return targetPage(this, target);
    const located = route.startsWith('step/') ? this.locate(route.slice('step/'.length)) : undefined;
    return located && stepPage(this, located);
  }

  locate(id: string): Located | undefined {
    return this.steps.get(id);
  }

  /** The targets that have a view and a result to show in it, the last of the pipeline first. */
  featured(): TargetEntry[] {
    const shown = this.ledger.targets.filter(
      (target) => this.titleOf(target) !== undefined && target.steps.some(({ key }) => key !== undefined),
    );
    return shown
      .reverse()
      .sort((a, b) => Math.min(1, a.dimensions.length) - Math.min(1, b.dimensions.length));
  }

  /** That of its view. */
  titleOf({ rule = '', withheld }: TargetEntry): string | undefined {
    return withheld ? undefined : this.views.get(rule)?.title;
  }

  resultOf({ key }: StepEntry): Result | undefined {
    return key === undefined ? undefined : this.shelf.result(key);
  }

  /** What a list says of a step's result. Each is read once, since a target may have thousands. */
  briefOf(step: StepEntry): Brief | undefined {
    const stamp = stampOf(step);
    const known = this.briefs.get(step.id);
    if (known?.stamp === stamp) return known.brief;
    const result = this.resultOf(step);
    const brief = result && { seconds: result.seconds, cost: result.cost, tags: result.marks.tags ?? [] };
    this.briefs.set(step.id, { stamp, brief });
    return brief;
  }

  /** A view that cannot read a result says so, and costs the page nothing else. */
  view(located: Located): Promise<readonly Block[]> {
    const view = this.views.get(located.target.rule ?? '');
    if (!view || located.target.withheld) return Promise.resolve([]);
    const stamp = stampOf(located.step);
    const blocks =
      this.drawn.get(stamp) ??
      view
        .load()
        .then((draw) => draw(this.viewed(located)))
        .catch((error): Block[] => {
          this.drawn.delete(stamp);
          return [{ kind: 'text', tone: 'bad', text: `This result cannot be shown: ${messageOf(error)}` }];
        });
    this.drawn.set(stamp, blocks);
    for (const old of [...this.drawn.keys()].slice(0, -VIEWS_KEPT)) this.drawn.delete(old);
    return blocks;
  }

  viewed({ target, step }: Located): Viewed {
    const files = new Map(this.resultOf(step)?.files.map((file) => [file.path, file]));
    return {
      paths: [...files.keys()],
      bytes: async (path) => {
        const file = files.get(path);
        if (!file) return undefined;
        if (file.size > VIEWED_BYTES) throw new Error(`${path} is larger than ${formatSize(VIEWED_BYTES)}`);
        const bytes = await this.shelf.blob(file.digest, file.size);
        if (!bytes) throw new Error(`${path} is not in the store. \`cmbuild ${target.name}\` brings it back`);
        return bytes;
      },
      stepsOf: (input) =>
        this.ledger.targets
          .find(({ name }) => name === target.inputs[input])
          ?.steps.filter(({ key }) => key !== undefined) ?? [],
    };
  }
}

/** A step that is forced gets another result under the same key. */
function stampOf({ id, key, history }: StepEntry): string {
  return `${key} ${history?.at} ${id}`;
}
