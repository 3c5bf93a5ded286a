// The JSON API of a pack's service. Its OpenAPI description is made from the schemas here.

import type { FastifyInstance } from 'fastify';
import type { Service, ServiceContext, Viewed } from '../api/view.js';
import type { ProjectData } from '../pages/project-data.js';
import { ERROR_SCHEMA, HttpError } from './http-errors.js';
import type { Job, JobQueue } from './job-queue.js';
import type { StatusPoller } from './status-poller.js';

const errorResponse = (description: string): object => ({ ...ERROR_SCHEMA, description });
const ACCESS_ERRORS = {
  401: errorResponse("The request lacks the server's token"),
  403: errorResponse('The Host or the Origin is not this server'),
};

export function addJobRoutes(app: FastifyInstance, queues: readonly JobQueue[]): void {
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
        response: { 200: health, ...ACCESS_ERRORS },
      },
    },
    () => ({ status: 'ok', queued: count('queued'), running: count('running') }),
  );

  const response = {
    200: { description: 'The job', anyOf: queues.map(({ service }) => jobSchema(service)) },
    404: errorResponse('There is no such job'),
    ...ACCESS_ERRORS,
  };
  const routes = [
    ['GET', '', 'job', "A job's progress, and its result once it is done", (jobs, id) => jobs.get(id)],
    [
      'POST',
      '/cancel',
      'cancel',
      'Stops a job, which then has the status `failed`',
      (jobs, id) => jobs.cancel(id),
    ],
    ['DELETE', '', 'delete', 'Stops a job, and removes it with its result', (jobs, id) => jobs.delete(id)],
  ] as const satisfies [string, string, string, string, (jobs: JobQueue, id: string) => unknown][];
  for (const [method, below, operationId, summary, act] of routes)
    app.route<{ Params: { id: string } }>({
      method,
      url: `/jobs/:id${below}`,
      schema: { operationId, summary, response },
      async handler({ params: { id } }) {
        const jobs = queues.find((each) => each.get(id));
        const job = jobs && (await act(jobs, id));
        if (!job) throw new HttpError(404, 'there is no such job');
        return describe(jobs, job);
      },
    });
}

export function addServiceRoutes(
  app: FastifyInstance,
  jobs: JobQueue,
  context: ServiceContext,
  project: ProjectData,
  poller: StatusPoller,
): void {
  const { service } = jobs;
  const { name, fields, required, subject } = service;
  for (const [kind, { description }] of Object.entries(service.kinds)) {
    const schema = {
      operationId: `${name}_${kind}`,
      summary: description,
      body: { type: 'object', properties: fields, required, additionalProperties: false },
      response: {
        202: { ...jobSchema(service), description: 'The job. Poll its `url` for the result' },
        400: errorResponse('The request is wrong'),
        413: errorResponse('The request is too large'),
        415: errorResponse('The request is not JSON'),
        429: errorResponse('The queue is full'),
        503: errorResponse('This server cannot keep jobs'),
        ...ACCESS_ERRORS,
      },
    };
    app.post<{ Body: Job['request'] }>(`/${name}/${kind}`, { schema }, ({ body }, reply) => {
      const job = jobs.submit(kind, service.accept(body, context));
      return reply.code(202).header('location', `/jobs/${job.id}`).send(describe(jobs, job));
    });
  }

  const resultsOf = (rule: string): Viewed[] =>
    project.status.targets
      .filter((target) => target.rule === rule)
      .flatMap((target) => target.steps.map((step) => project.viewInput({ target, step })));
  const schema = {
    operationId: name,
    summary: "The latest result, from a job or else from the project's own build",
    response: {
      200: { ...service.result, description: 'The result' },
      404: errorResponse('It has none'),
      ...ACCESS_ERRORS,
    },
  };
  app.get<{ Params: Record<string, string> }>(`/${name}/:${subject}`, { schema }, async ({ params }) => {
    const wanted = params[subject] ?? '';
    const own = jobs.all().filter(({ request }) => request[subject] === wanted);
    const outcomes = own.flatMap((job) => jobs.outcomeOf(job) ?? []);
    if (outcomes.length === 0) await poller.refresh();
    const found = await service.find(wanted, outcomes, resultsOf);
    if (found) return found;
    throw new HttpError(404, `there is no result with that ${subject}`, own[0] && `See /jobs/${own[0].id}.`);
  });
}

function describe(jobs: JobQueue, job: Job): object {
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
          phase: { type: 'string', description: 'What a running job is doing, in words' },
        },
      },
      created: time,
      finished: { ...time, type: ['string', 'null'] },
      error: { type: ['string', 'null'] },
      result: { ...result, type: ['object', 'null'] },
    },
  };
}
