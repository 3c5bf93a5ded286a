// The JSON API of a pack's service. Its OpenAPI description is made from the schemas here.

import type { FastifyInstance } from 'fastify';
import type { Service, Viewed } from '../api/view.js';
import type { Site } from '../pages/routes.js';
import { REFUSAL_SCHEMA, Refusal } from './http-errors.js';
import type { Job, Jobs } from './job-queue.js';
import type { Lookout } from './status-poller.js';

export type ServiceFlags = Readonly<Record<string, readonly string[]>>;

const refused = (description: string): object => ({ ...REFUSAL_SCHEMA, description });
const GUARDED = {
  401: refused("The request lacks the server's token"),
  403: refused('The Host or the Origin is not this server'),
};

export function offerJobs(app: FastifyInstance, queues: readonly Jobs[]): void {
  const count = (status: Job['status']): number =>
    queues.flatMap((jobs) => jobs.unfinished()).filter((job) => job.status === status).length;
  const health = {
    description: 'It is up',
    type: 'object',
    properties: { status: { enum: ['ok'] }, queued: { type: 'integer' }, running: { type: 'integer' } },
  };
  app.get(
    '/health',
    {
      schema: {
        operationId: 'health',
        summary: 'Whether the server is up',
        response: { 200: health, ...GUARDED },
      },
    },
    () => ({ status: 'ok', queued: count('queued'), running: count('running') }),
  );

  const response = {
    200: { description: 'The job', anyOf: queues.map(({ service }) => jobSchema(service)) },
    404: refused('There is no such job'),
    ...GUARDED,
  };
  app.get<{ Params: { id: string } }>(
    '/jobs/:id',
    { schema: { operationId: 'job', summary: "A job's progress, and its result once it is done", response } },
    ({ params: { id } }) => {
      const [found] = queues.flatMap((jobs) => [jobs.get(id) ?? []].flat().map((job) => describe(jobs, job)));
      if (!found) throw new Refusal(404, 'there is no such job');
      return found;
    },
  );
}

export function offerService(
  app: FastifyInstance,
  jobs: Jobs,
  flags: ServiceFlags,
  site: Site,
  lookout: Lookout,
): void {
  const { service } = jobs;
  const { name, fields, required, subject } = service;
  for (const [kind, { description }] of Object.entries(service.kinds)) {
    const schema = {
      operationId: `${name}_${kind}`,
      summary: description,
      body: { type: 'object', properties: fields, required, additionalProperties: false },
      response: {
        202: { ...jobSchema(service), description: 'The job, to be asked after at its `url`' },
        400: refused('The request is wrong'),
        413: refused('The request is too large'),
        415: refused('The request is not JSON'),
        429: refused('The queue is full'),
        503: refused('This server cannot keep jobs'),
        ...GUARDED,
      },
    };
    app.post<{ Body: Job['request'] }>(`/${name}/${kind}`, { schema }, ({ body }, reply) => {
      const job = jobs.submit(kind, service.accept(body, flags));
      return reply.code(202).header('location', `/jobs/${job.id}`).send(describe(jobs, job));
    });
  }

  const resultsOf = (rule: string): Viewed[] =>
    site.ledger.targets
      .filter((target) => target.rule === rule)
      .flatMap((target) => target.steps.map((step) => site.viewed({ target, step })));
  const schema = {
    operationId: name,
    summary: "The latest result, from a job or else from the project's own build",
    response: {
      200: { ...service.result, description: 'The result' },
      404: refused('It has none'),
      ...GUARDED,
    },
  };
  app.get<{ Params: Record<string, string> }>(`/${name}/:${subject}`, { schema }, async ({ params }) => {
    const wanted = params[subject] ?? '';
    const own = jobs.all().filter(({ request }) => request[subject] === wanted);
    const outcomes = own.flatMap((job) => jobs.outcomeOf(job) ?? []);
    if (outcomes.length === 0) await lookout.refresh();
    const found = await service.find(wanted, outcomes, resultsOf);
    if (found) return found;
    throw new Refusal(404, `there is no result with that ${subject}`, own[0] && `See /jobs/${own[0].id}.`);
  });
}

function describe(jobs: Jobs, job: Job): object {
  const { id, kind, status, request, progress, created, finished, error } = job;
  const [ahead, result] = [jobs.aheadOf(job), jobs.outcomeOf(job) ?? null];
  return {
    id,
    url: `/jobs/${id}`,
    kind,
    status,
    ...request,
    ahead,
    progress,
    created,
    finished,
    error,
    result,
  };
}

function jobSchema({ kinds, fields, result }: Service): object {
  const time = { type: 'string', format: 'date-time' };
  return {
    type: 'object',
    required: ['id', 'url', 'kind', 'status', 'ahead', 'progress', 'created', 'finished', 'error', 'result'],
    properties: {
      id: { type: 'string' },
      url: { type: 'string' },
      kind: { enum: Object.keys(kinds) },
      status: { enum: ['queued', 'running', 'done', 'failed'] },
      ...fields,
      ahead: { type: 'integer', description: 'How many jobs have to end before it starts' },
      progress: {
        type: 'object',
        properties: {
          done: { type: 'integer' },
          total: { type: 'integer' },
          step: { type: ['string', 'null'] },
        },
      },
      created: time,
      finished: { ...time, type: ['string', 'null'] },
      error: { type: ['string', 'null'] },
      result: { ...result, type: ['object', 'null'] },
    },
  };
}
