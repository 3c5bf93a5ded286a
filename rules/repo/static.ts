import { defineRule } from '../../src/index.js';
import { readRecord, writeJson } from '../lib/json.js';
import { DAY_SCHEMA } from '../python/index.js';
import { type Inspection, type Metadata, NO_METADATA } from './records.js';
import { CHECKLIST_FILE, evidenceFor, findingOf, readChecklist } from './scoring/checklist.js';
import { publishedItems } from './scoring/published-scoring.js';
import { ARCHIVE, readSnapshot, repositoryIn } from './source-archive.js';

export const inspect = defineRule<{ today?: string }>({
  description: "Goes through the checklist, with each item's evidence or the change that would earn it",
  revision: 2,
  data: [CHECKLIST_FILE],
  settings: {
    today: {
      ...DAY_SCHEMA,
      description: "The day up to which a commit's age is counted, in place of today.",
    },
  },
  inputs: {
    repository: { description: 'Give it the target that uses repo.checkout.' },
    metadata: { description: 'Name the target that uses repo.metadata.', optional: true },
    checklist: { description: 'Give it a checklist of your own.', optional: true },
  },
  out: ['static.json'],

  async run(step) {
    const items = await readChecklist(step.files('checklist')[0]);
    const repository = await repositoryIn(step);
    const metadata =
      step.files('metadata').length > 0
        ? await readRecord<Metadata>(step.files('metadata'), 'metadata.json', 'stars')
        : { ...NO_METADATA, note: null };
    const save = (found: Pick<Inspection, 'findings' | 'published'>): void =>
      writeJson(step, 'static.json', { ...repository, ...metadata, ...found } satisfies Inspection);
    if (repository.unavailable !== null) return save({ findings: [], published: [] });

    const now = async (): Promise<string> => new Date().toISOString().slice(0, 10);
    const today =
      step.settings.today ??
      (await (step.offline
        ? step.ask({ ask: "today's date" }, now).catch(now)
        : step.ask({ ask: "today's date" }, now)));
    const ageOf = (day: string | null): number | undefined =>
      day === null ? undefined : Math.max(0, Math.round((Date.parse(today) - Date.parse(day)) / 86_400_000));
    const snapshot = await readSnapshot(step.file('repository', ARCHIVE));
    const reported = (name: string): string | undefined =>
      name === 'has_license' && metadata.licence !== null ? `GitHub reports ${metadata.licence}` : undefined;
    save({
      findings: items.map((item) =>
        findingOf(item, evidenceFor(item, snapshot, ageOf(repository.date)) ?? reported(item.name)),
      ),
      published: publishedItems(snapshot, metadata, ageOf(metadata.updated_at ?? repository.date)),
    });
  },
});
