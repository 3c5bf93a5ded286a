// The rule `repo.metadata`: fetches a repository's stars, forks, issues and licence from GitHub.

import { defineRule, Fault, isRecord, type Workspace } from '../../src/index.js';
import { gitHubName } from '../lib/git.js';
import { fromGitHub } from '../lib/github.js';
import { writeJson } from '../lib/json.js';
import { type Metadata, NO_METADATA } from './records.js';

export const metadata = defineRule<{ url?: string }>({
  description: 'Asks GitHub for stars, forks, issues and licence, if it can be reached',
  revision: 1,
  settings: {
    url: {
      description: 'The address of the repository; nothing is asked unless it is on GitHub.',
      type: 'string',
    },
  },
  inputs: {},
  out: ['metadata.json'],

  async run(step) {
    const name = gitHubName(step.settings.url ?? '');
    let found: Metadata = { ...NO_METADATA, note: null };
    try {
      if (name !== undefined)
        found = await step.ask({ ask: 'the figures of a repository', name }, () => fetchMetadata(step, name));
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      step.tag('incomplete');
      found = { ...NO_METADATA, note: `${error.message.split('. ')[0]}; --retry incomplete asks again` };
    }
    writeJson(step, 'metadata.json', found);
  },
});

async function fetchMetadata(workspace: Workspace, name: string): Promise<Metadata> {
  const body = await fromGitHub(workspace, `repos/${name}`);
  if (!isRecord(body)) return { ...NO_METADATA, note: 'GitHub shows no such repository' };
  const count = (field: string): number | null => (typeof body[field] === 'number' ? body[field] : null);
  return {
    stars: count('stargazers_count'),
    forks: count('forks_count'),
    open_issues: count('open_issues_count'),
    licence: isRecord(body.license) ? String(body.license.spdx_id) : null,
    updated_at: typeof body.updated_at === 'string' ? body.updated_at.slice(0, 10) : null,
    note: null,
  };
}
