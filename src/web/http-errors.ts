// The server's error responses, which are all `{ error, fix }`.

import type { FastifyError, FastifyInstance } from 'fastify';
import { messageOf, PipelineError } from '../errors.js';

export class HttpError extends Error {
  constructor(
    readonly statusCode: number,
    message: string,
    readonly fix?: string,
  ) {
    super(message);
  }
}

export const ERROR_SCHEMA = {
  type: 'object',
  required: ['error'],
  properties: { error: { type: 'string' }, fix: { type: 'string' } },
} as const;

export function addErrorHandlers(app: FastifyInstance): void {
  app.setNotFoundHandler(() => {
    throw new HttpError(404, 'there is nothing at this address', '/openapi.json lists the routes.');
  });
  app.setErrorHandler<FastifyError | HttpError | PipelineError>((error, _request, reply) => {
    if (error instanceof PipelineError)
      return reply.code(400).send({ error: error.problems[0]?.message, fix: error.problems[0]?.fix });
    if (error instanceof HttpError)
      return reply.code(error.statusCode).send({ error: error.message, fix: error.fix });
    const unknown = error.validation?.[0]?.params.additionalProperty;
    return reply.code(error.statusCode ?? 500).send({
      error: unknown === undefined ? messageOf(error) : `there is no field "${unknown}"`,
      fix: error.statusCode === 415 ? 'Send JSON, with `Content-Type: application/json`.' : undefined,
    });
  });
}
