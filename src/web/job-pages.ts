// The pages of a service: its form at `NAME`, and each job at `job/ID`.

import type { Block, Datum, Page, Tone } from '../api/blocks.js';
import { printable } from '../text/decode.js';
import { plural } from '../text/units.js';
import type { Job, JobQueue } from './job-queue.js';

const TONES: Readonly<Record<Job['status'], Tone>> = {
  queued: 'quiet',
  running: 'busy',
  done: 'good',
  failed: 'bad',
};

export function servicePage(jobs: JobQueue, route: string): Page | undefined {
  if (route === jobs.service.name) return formPage(jobs);
  const job = route.startsWith('job/') ? jobs.get(route.slice('job/'.length)) : undefined;
  return job && jobPage(jobs, job);
}

function formPage(jobs: JobQueue): Page {
  const { name, title, description, fields, required, kinds, subject } = jobs.service;
  const form: Block = {
    kind: 'form',
    fields: Object.entries(fields).map(([field, schema]) => ({
      name: field,
      label: String(schema.title),
      example: String(schema.examples),
      required: required.includes(field),
    })),
    buttons: Object.entries(kinds).map(([kind, words]) => ({ ...words, path: `${name}/${kind}` })),
  };
  const rows = jobs
    .all()
    .map((job) => [
      { text: job.request[subject] ?? job.id, route: `job/${job.id}` },
      kinds[job.kind]?.label ?? job.kind,
      badgeOf(job),
      `${job.created.slice(0, 16).replace('T', ' ')} UTC`,
    ]);
  const columns = ['Job', 'Kind', 'State', 'Asked for'].map((each) => ({ name: each }));
  const list: Block = {
    kind: 'section',
    title: 'Jobs',
    look: 'plain',
    blocks: [{ kind: 'table', columns, rows }],
  };
  return { title, lead: description, blocks: rows.length > 0 ? [form, list] : [form] };
}

function jobPage(jobs: JobQueue, job: Job): Page {
  const { service } = jobs;
  const { done, total, step } = job.progress;
  const outcome = jobs.outcomeOf(job);
  const log = printable(jobs.logOf(job));
  const label =
    job.status === 'queued'
      ? `Waiting for ${plural(jobs.aheadOf(job), 'earlier job')}`
      : `${done} of ${total} steps done${step ? `, now at ${step.split(':')[0]}` : ''}`;
  const blocks: readonly Block[] = outcome
    ? service.view(outcome)
    : job.error !== null
      ? [{ kind: 'code', tone: 'bad', text: printable(job.error) }]
      : [
          { kind: 'progress', done, total, label },
          ...(log ? [{ kind: 'code', text: log, follow: true } as const] : []),
        ];
  return {
    title: job.request[service.subject] ?? job.id,
    trail: [{ text: service.title, route: service.name }],
    badges: [{ text: service.kinds[job.kind]?.label ?? job.kind, tone: 'quiet' }, badgeOf(job)],
    blocks,
  };
}

function badgeOf({ status }: Job): Datum {
  return { text: status, tone: TONES[status] };
}
