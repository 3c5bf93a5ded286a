// The rule `kaggle.collect`: downloads the notebooks of Kaggle competitions.

import { defineRule, isRecord, type RuleContext, type Value } from '../../src/index.js';
import { objectsIn } from '../lib/json.js';
import { asText } from '../lib/loose-values.js';
import { codeOf, readNotebook } from '../notebook/index.js';
import { API_SETTINGS, type ApiSettings, KaggleClient, RequestRefused, SLUG_SCHEMA } from './fetching/api.js';
import { matchesStatus, STATUS_SCHEMA, versionName } from './study/notebook-names.js';

interface Settings extends ApiSettings {
  readonly competitions: readonly string[];
  readonly versions: 'all' | 'latest';
  readonly status: readonly string[];
}

type ListedKernel = { readonly user: string; readonly slug: string; readonly versions: number | null };

const KERNELS = 'kernels.KernelsApiService';
const PAGE_SIZE = 100;
/**
 * The study's outcome digit for each session status, in lower case and without underscores. Any other status
 * means that the run has not ended.
 */
const OUTCOMES = new Map([
  ['error', '0'],
  ['complete', '1'],
  ['cancelrequested', '2'],
  ['cancelacknowledged', '2'],
]);

export const collect = defineRule<Settings>({
  description: "Downloads the versions of competitions' notebooks from Kaggle",
  revision: 1,
  settings: {
    ...API_SETTINGS,
    competitions: {
      description: "The competitions whose notebooks to download, named as in Kaggle's addresses.",
      type: 'array',
      items: SLUG_SCHEMA,
      minItems: 1,
    },
    versions: {
      description: 'Whether to take every version of a notebook, or only its latest.',
      enum: ['all', 'latest'],
      default: 'all',
    },
    status: STATUS_SCHEMA,
  },
  required: ['competitions'],
  inputs: {},
  out: [
    'notebooks?',
    'kernels?',
    'failed_kernels.txt',
    'crashed_kernel.txt',
    'competitions_done.txt',
    'summary.txt',
  ],
  show: 'summary.txt',

  async run(step) {
    const collector = new Collector(step);
    const done: string[] = [];
    for (const competition of new Set(step.settings.competitions)) {
      const before = collector.crashed.length;
      await collector.addCompetition(competition);
      if (collector.crashed.length === before) done.push(competition);
    }
    const { saved, empty, crashed } = collector;
    const list = (name: string, lines: readonly string[]): void =>
      step.write(name, lines.map((line) => `${line}\n`).join(''));
    list('failed_kernels.txt', empty);
    list('crashed_kernel.txt', crashed);
    list('competitions_done.txt', done);
    if (crashed.length > 0) step.tag('incomplete');
    const advice = crashed.length > 0 ? ' `--retry incomplete` asks for those again.' : '';
    list('summary.txt', [
      `Notebooks: ${saved}. Empty: ${empty.length}. Failed to load: ${crashed.length}.${advice}`,
    ]);
  },
});

/** Every reply is cached as it arrives, so an interrupted download resumes where it stopped. */
class Collector {
  saved = 0;
  readonly empty: string[] = [];
  readonly crashed: string[] = [];
  private readonly kaggle: KaggleClient;

  constructor(private readonly step: RuleContext<Settings>) {
    this.kaggle = new KaggleClient(step, step.settings);
  }

  async addCompetition(competition: string): Promise<void> {
    const kernels = await this.skipIfRefused(competition, () => this.list(competition));
    if (!kernels) return;
    this.step.write(
      `kernels/${competition}.txt`,
      kernels.map(({ user, slug }) => `${user}/${slug}\n`).join(''),
    );
    for (const kernel of kernels) {
      const latest =
        kernel.versions ??
        (await this.skipIfRefused(`${competition}_${kernel.user}_${kernel.slug}`, () =>
          this.latest(kernel),
        )) ??
        0;
      for (
        let version = this.step.settings.versions === 'all' ? 1 : Math.max(1, latest);
        version <= latest;
        version++
      ) {
        const name = versionName(competition, kernel.user, kernel.slug, version);
        await this.skipIfRefused(name, () => this.addVersion(name, kernel, version));
      }
    }
  }

  private ask<Answer extends Value>(question: Value, find: () => Promise<Answer>): Promise<Answer> {
    return this.step.ask(question, find, 'bulk');
  }

  private async skipIfRefused<T>(name: string, work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof RequestRefused)) throw error;
      this.step.log(`${name}: ${error.message}`);
      this.crashed.push(name);
      return undefined;
    }
  }

  private async list(competition: string): Promise<ListedKernel[]> {
    const kernels = new Map<string, ListedKernel>();
    const seen = new Set<string>();
    for (let token = ''; !seen.has(token); ) {
      seen.add(token);
      const page = await this.ask(
        { ask: "a page of a competition's notebooks", competition, token },
        async () => {
          // The default order is by popularity, which can change between one page and the next.
          const wanted = { competition, language: 'python', sortBy: 'DATE_CREATED', pageSize: PAGE_SIZE };
          const found = await this.kaggle.call(
            `${KERNELS}/ListKernels`,
            token === '' ? wanted : { ...wanted, pageToken: token },
          );
          const listed = objectsIn(found.kernels).flatMap(
            ({ ref, currentVersionNumber: latest }): ListedKernel | [] => {
              const [, user, slug] = /^(\w[\w-]*)\/(\w[\w.-]*)$/.exec(asText(ref)) ?? [];
              return user && slug ? { user, slug, versions: versionIn(latest) } : [];
            },
          );
          return { listed, next: asText(found.nextPageToken) };
        },
      );
      for (const kernel of page.listed) kernels.set(`${kernel.user}/${kernel.slug}`, kernel);
      token = page.next;
    }
    return [...kernels].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, kernel]) => kernel);
  }

  private latest({ user, slug }: ListedKernel): Promise<number> {
    return this.ask({ ask: "the number of a notebook's versions", user, slug }, async () => {
      const { metadata } = await this.kaggle.call(`${KERNELS}/GetKernel`, {
        userName: user,
        kernelSlug: slug,
      });
      const latest = isRecord(metadata) && versionIn(metadata.currentVersionNumber);
      if (!latest) throw new RequestRefused(200, 'it has no saved version');
      return latest;
    });
  }

  private async addVersion(name: string, { user, slug }: ListedKernel, version: number): Promise<void> {
    const { step, kaggle } = this;
    const which = { userName: user, kernelSlug: slug, versionLabel: `v${version}` };
    const outcome = await this.ask(
      { ask: 'how a version of a notebook ended', user, slug, version },
      async () => {
        const { status = 'QUEUED' } = await kaggle.call(`${KERNELS}/GetKernelSessionStatus`, which);
        const ended = OUTCOMES.get(asText(status).toLowerCase().replaceAll('_', ''));
        if (ended === undefined) throw new RequestRefused(200, `its run has not ended (${asText(status)})`);
        return ended;
      },
    );
    const filter = step.settings.status;
    if (!['C', 'S', 'O'].some((type) => matchesStatus(type + outcome, filter))) return;
    const { source, type } = await this.ask(
      { ask: 'a version of a notebook', user, slug, version },
      async () => {
        const { blob } = await kaggle.call(`${KERNELS}/GetKernel`, which);
        const { source: text, language = 'python', kernelType } = isRecord(blob) ? blob : {};
        const kind = /^python$/i.test(asText(language)) ? asText(kernelType).toLowerCase() : '';
        return {
          source: asText(text),
          type: kind === 'notebook' ? 'C' : kind === 'script' ? 'S' : 'O',
        };
      },
    );
    if (!matchesStatus(type + outcome, filter)) return;
    const file = `${name}_${type}${outcome}.${type === 'C' ? 'ipynb' : type === 'S' ? 'py' : 'txt'}`;
    const reading = type === 'C' ? readNotebook(file, Buffer.from(source)) : undefined;
    if ((reading && 'notebook' in reading ? codeOf(reading.notebook).join('') : source).trim() === '')
      this.empty.push(name);
    else {
      step.write(`notebooks/${file}`, source);
      this.saved++;
    }
  }
}

function versionIn(value: Value | undefined): number | null {
  return /^[1-9]\d{0,5}$/.test(asText(value)) ? Number(value) : null;
}
