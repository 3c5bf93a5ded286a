// The service of `cmbuild serve` that scores one repository, from a form or through the API.

import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import { parse } from 'yaml';
import { type Folder, readPackFile, type Service } from '../../src/index.js';
import { repositoryUrl } from '../lib/git.js';
import { modelsOf, unreadProfiles } from '../lib/pipelines/model-profiles.js';
import { refuseSource } from '../lib/pipelines/template-values.js';
import { readScores, type ScoreWithLog, scoreBadge, scoreDetails } from './view.js';

const DEFAULT_HOSTS = ['github.com', 'gitlab.com', 'bitbucket.org', 'codeberg.org'];
const TEMPLATE = new URL('./template.yaml', import.meta.url);
const STATIC_TARGETS = ['papers', 'checkout', 'metadata', 'static'];
const TARGETS: Readonly<Record<string, readonly string[]>> = {
  quick: [...STATIC_TARGETS, 'quick'],
  advanced: [...STATIC_TARGETS, 'plan', 'run', 'scores'],
};

const SCORE = { type: ['number', 'null'], minimum: 0, maximum: 1 };
const SCORES = { type: 'object', properties: { static: SCORE, dynamic: SCORE, final: SCORE } };
const TEXT = { type: ['string', 'null'] };

export const service: Service<ScoreWithLog> = {
  name: 'score',
  title: 'Score a repository',
  description:
    "How hard is a paper's code to reproduce? A score goes from 0, which is easy, to 1. Lower is better.",
  kinds: {
    quick: {
      label: 'Quick',
      description: 'Checks it against the checklist. None of its code runs.',
      seconds: 600,
    },
    advanced: {
      label: 'Advanced',
      description: 'Also installs it and runs it, in the sandbox.',
      seconds: 7200,
    },
  },
  fields: {
    github_url: {
      type: 'string',
      title: 'Repository: its address, or the path of a folder',
      description: 'Its address, on any allowed host. A server on loopback also takes the path of a folder',
      maxLength: 500,
      examples: ['https://github.com/openai/human-eval'],
    },
    paper_id: {
      type: 'string',
      title: 'Paper ID',
      description: 'Letters, digits, `.`, `_` and `-`. Default: OWNER-NAME',
      maxLength: 100,
      examples: ['P01'],
    },
    title: {
      type: 'string',
      title: "The paper's title",
      maxLength: 500,
      examples: ['Evaluating code models'],
    },
  },
  required: ['github_url'],
  subject: 'paper_id',
  result: {
    type: 'object',
    required: ['paper_id', 'outcome', 'scores', 'published', 'findings', 'fixes'],
    properties: {
      paper_id: { type: 'string' },
      title: { type: 'string' },
      url: TEXT,
      commit: TEXT,
      outcome: { enum: ['scored', 'unavailable', 'could_not_plan', 'sandbox_failed', 'not_run'] },
      reason: TEXT,
      scores: { ...SCORES, description: '0 is easy to reproduce, and 1 is hard' },
      published: { ...SCORES, description: 'By the published scoring' },
      findings: {
        type: 'array',
        items: {
          type: 'object',
          properties: {
            item: { type: 'string' },
            weight: { type: 'number' },
            met: { type: 'boolean' },
            evidence: TEXT,
            fix: TEXT,
            contradicted: { type: 'string', description: 'What the run showed against an item that is met' },
          },
        },
      },
      fixes: { type: 'array', items: { type: 'string' }, description: 'The most important first' },
      runs: {
        type: ['object', 'null'],
        description:
          'Whether it runs as `documented`, on the libraries of its date (`dated`), and once `patched`',
      },
      fix_files: { type: 'object', description: 'The patch and the locks that made it run, by their paths' },
      log: { type: ['object', 'null'], description: 'Each command of the run, with what it printed' },
    },
  },

  accept({ github_url: written = '', paper_id: id, title = '' }, { flags, folder, isLocal }) {
    const source =
      /^[/.~]/.test(written) && isLocal
        ? localFolder(written, folder)
        : allowedUrl(written, flags['repo-host']).href;
    if (id !== undefined && !/^\w[\w.-]*$/.test(id))
      refuseSource(
        'paper_id has a character that is not allowed',
        'Use letters, digits, ".", "_" and "-", as in P01.',
      );
    const named = (isAbsolute(source) ? basename(source) : new URL(source).pathname.slice(1))
      .replace(/\.git$/, '')
      .replace(/[^\w.]+/g, '-')
      .slice(-100)
      .replace(/^\W+/, '');
    return { github_url: source, paper_id: id ?? (named || 'repository'), title };
  },

  pipeline(kind, { github_url: source = '' }, folder) {
    const { vars, targets } = parse(readPackFile(TEMPLATE));
    const names = TARGETS[kind] ?? [];
    // A job must not use a folder or a plan that the project has for another repository with the same id.
    if (!isAbsolute(source)) delete targets.checkout.in;
    delete targets.plan.in.plan;
    if (!folder.trusted) delete targets.static.in.checklist;
    return {
      ...(kind === 'advanced' && modelsOf(folder)),
      vars: { ...vars, sources: [source] },
      targets: Object.fromEntries(names.map((name) => [name, targets[name]])),
    };
  },

  unread: (folder) => [
    ...(unreadProfiles(folder).includes('default') ? ['the model in pipeline.yaml'] : []),
    ...(folder.host.stat(`${dirname(folder.pipelineFile)}/checklist.yaml`) ? ['checklist.yaml'] : []),
  ],

  async outcome({ paper_id = '', title = '' }, result) {
    const [score] = await readScores(result);
    if (!score) throw new Error('the build scored nothing');
    if (score.outcome === 'unavailable') throw new Error(`the repository cannot be read: ${score.reason}`);
    return { ...score, paper_id, title };
  },

  view: scoreDetails,
  titleOf: ({ paper_id, title }) => [paper_id, title].filter(Boolean).join(': '),
  figure: { name: 'Score (lower is better)', of: scoreBadge },

  async find(id, outcomes, resultsOf) {
    const known = [...outcomes];
    for (const result of outcomes.length > 0 ? [] : resultsOf('repo.scores'))
      if (result.paths.includes('repro_scores.json'))
        known.push(...(await readScores(result)).filter(({ paper_id }) => paper_id === id));
    // Prefer a full score of the same commit to a later quick one.
    const [latest] = known;
    const isFullScore = ({ url, commit, outcome }: ScoreWithLog): boolean =>
      url === latest?.url && commit === latest?.commit && outcome !== 'not_run';
    return known.find(isFullScore) ?? latest;
  },
};

/** A relative path starts from the project's folder. */
function localFolder(written: string, { pipelineFile, host }: Folder): string {
  const path = resolve(dirname(pipelineFile), written.replace(/^~(?=\/|$)/, homedir()));
  const fix = 'Give the full path of a folder on this machine, or an https address.';
  if (host.stat(path)?.kind !== 'folder') refuseSource(`there is no folder ${path}`, fix);
  if (path.includes('${{')) refuseSource('a path with ${{ in it cannot be scored', 'Rename the folder.');
  return host.realPath(path);
}

/** Only a host that the user has named may be reached without TLS. */
function allowedUrl(written: string, named: readonly string[] | undefined): URL {
  const address = repositoryUrl(written);
  const url = address === undefined ? undefined : new URL(address);
  const hosts = (named ?? DEFAULT_HOSTS).map((host) => host.toLowerCase());
  const fix = `Give an https address on ${hosts.join(', ')}.`;
  if (!url || !/^https?:$/.test(url.protocol))
    refuseSource(
      'that is not the address of a repository',
      `${fix} A folder's path starts with / or ./, and is taken only on loopback.`,
    );
  if (!hosts.includes(url.host))
    refuseSource(
      `${url.host} is not among the allowed hosts`,
      `${fix} The server's --repo-host names others.`,
    );
  if (url.protocol === 'http:' && !named) refuseSource('that address is not https', fix);
  if (!/^(\/[\w.~+-]+)+$/.test(url.pathname)) refuseSource('that address names no repository', fix);
  return url;
}
