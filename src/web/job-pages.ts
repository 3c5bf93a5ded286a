// The pages of a service: its form at `NAME`, and each job at `job/ID`.

import type { Block, Datum, Page, Tone } from '../api/blocks.js';
import { printable, withoutOverwritten } from '../text/decode.js';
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
  const { name, title, description, fields, required, kinds, figure } = jobs.service;
  const form: Block = {
    kind: 'form',
    fields: Object.entries(fields).map(([field, schema]) => ({
      name: field,
      label: String(schema.title),
      example: String(schema.examples),
      required: required.includes(field),
    })),
    buttons: Object.entries(kinds).map(([kind, { label, description }]) => ({
      label,
      description,
      path: `${name}/${kind}`,
    })),
  };
  const rows = jobs.all().map((job) => {
    const outcome = jobs.outcomeOf(job);
    return [
      { text: jobs.service.titleOf(job.request), route: `job/${job.id}` },
      badgeOf(job),
      outcome ? figure.of(outcome) : null,
      kinds[job.kind]?.label ?? job.kind,
      `${job.created.slice(0, 16).replace('T', ' ')} UTC`,
    ];
  });
  const columns = ['Job', 'State', figure.name, 'Kind', 'Asked for'].map((each) => ({ name: each }));
  const list: Block = {
    kind: 'section',
    title: 'Jobs',
    look: 'plain',
    blocks: [{ kind: 'table', columns, rows, stacked: true }],
  };
  return { title, lead: description, blocks: rows.length > 0 ? [form, list] : [form] };
}

function jobPage(jobs: JobQueue, job: Job): Page {
  const { service } = jobs;
  const { done, total, phase } = job.progress;
  const outcome = jobs.outcomeOf(job);
  const log = printable(withoutOverwritten(jobs.logOf(job)));
  const label =
    job.status === 'queued'
      ? `Waiting for ${plural(jobs.aheadOf(job), 'earlier job')}`
      : `${done} of ${total} steps done. Now: ${phase ?? 'running'}`;
  const blocks: readonly Block[] = outcome
    ? service.view(outcome)
    : job.error !== null
      ? [{ kind: 'text', tone: 'bad', text: printable(`There is no result, because ${job.error}`) }]
      : [
          { kind: 'progress', done, total, label },
          ...(log ? [{ kind: 'code', text: log, follow: true } as const] : []),
        ];
  const action =
    job.finished === null
      ? ({ label: 'Cancel', method: 'POST', path: `jobs/${job.id}/cancel`, route: `job/${job.id}` } as const)
      : ({
          label: 'Delete this job',
          method: 'DELETE',
          path: `jobs/${job.id}`,
          route: service.name,
        } as const);
  return {
    title: service.titleOf(job.request),
    trail: [{ text: service.title, route: service.name }],
    badges: [{ text: service.kinds[job.kind]?.label ?? job.kind, tone: 'quiet' }, badgeOf(job)],
    blocks: [...blocks, { kind: 'actions', actions: [action] }],
  };
}

function badgeOf({ status }: Job): Datum {
  return { text: status, tone: TONES[status] };
}
