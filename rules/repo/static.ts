// The rule `repo.static`: checks a repository against the checklist, without running its code.

import { defineRule } from '../../src/index.js';
import { readRecord, writeJson } from '../lib/json.js';
import { DAY_SCHEMA } from '../python/index.js';
import { type Metadata, NO_METADATA, type StaticResult } from './records.js';
import { CHECKLIST_FILE, checklistResult, evidenceFor, readChecklist } from './scoring/checklist.js';
import { publishedItems } from './scoring/published-scoring.js';
import { ARCHIVE, readRepository, readSourceFiles } from './source-archive.js';

export const staticCheck = defineRule<{ today?: string }>({
  description: 'Checks each item of the checklist, and gives its evidence or the change that would meet it',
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
    const repository = await readRepository(step);
    const metadata =
      step.files('metadata').length > 0
        ? await readRecord<Metadata>(step.files('metadata'), 'metadata.json', 'stars')
        : { ...NO_METADATA, note: null };
    const save = (found: Pick<StaticResult, 'findings' | 'published'>): void =>
      writeJson(step, 'static.json', { ...repository, ...metadata, ...found } satisfies StaticResult);
    if (repository.unavailable !== null) return save({ findings: [], published: [] });

    const now = async (): Promise<string> => new Date().toISOString().slice(0, 10);
    const today =
      step.settings.today ??
      (await (step.offline
        ? step.ask({ ask: "today's date" }, now).catch(now)
        : step.ask({ ask: "today's date" }, now)));
    const ageOf = (day: string | null): number | undefined =>
      day === null ? undefined : Math.max(0, Math.round((Date.parse(today) - Date.parse(day)) / 86_400_000));
    const source = await readSourceFiles(step.file('repository', ARCHIVE));
    const reported = (name: string): string | undefined =>
      name === 'has_license' && metadata.licence !== null ? `GitHub reports ${metadata.licence}` : undefined;
    save({
      findings: items.map((item) =>
        checklistResult(item, evidenceFor(item, source, ageOf(repository.date)) ?? reported(item.name)),
      ),
      published: publishedItems(source, metadata, ageOf(metadata.updated_at ?? repository.date)),
    });
  },
});
