// The server's error responses, which are all `{ error, fix }`, or a page of the same for a browser.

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
  app.setErrorHandler<FastifyError | HttpError | PipelineError>((error, request, reply) => {
    if (error instanceof PipelineError)
      return reply.code(400).send({ error: error.problems[0]?.message, fix: error.problems[0]?.fix });
    if (error instanceof HttpError && request.headers.accept?.includes('text/html'))
      return reply.code(error.statusCode).type('text/html; charset=utf-8').send(errorPage(error));
    if (error instanceof HttpError)
      return reply.code(error.statusCode).send({ error: error.message, fix: error.fix });
    return reply.code(error.statusCode ?? 500).send({
      error: describeInvalid(error) ?? messageOf(error),
      fix: error.statusCode === 415 ? 'Send JSON, with `Content-Type: application/json`.' : undefined,
    });
  });
}

function describeInvalid({ validation: [first] = [] }: FastifyError): string | undefined {
  if (!first) return undefined;
  const { additionalProperty, missingProperty, limit } = first.params;
  if (additionalProperty !== undefined) return `there is no field "${additionalProperty}"`;
  if (missingProperty !== undefined) return `the field "${missingProperty}" is missing`;
  const field = first.instancePath.slice(1);
  if (first.keyword === 'maxLength') return `the field "${field}" is longer than ${limit} characters`;
  return field === '' ? 'the request must be a JSON object' : `the field "${field}" ${first.message}`;
}

function errorPage({ message, fix = '' }: HttpError): string {
  const asHtml = (text: string): string =>
    text.replace(/[&<>]/g, (each) => `&#${each.charCodeAt(0)};`).replace(/`(.*?)`/g, '<code>$1</code>');
  return `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<title>cmbuild</title><body style="max-width: 40em; margin: 3em auto; padding: 0 1em; font: 16px/1.5 system-ui, sans-serif">
<h1>${asHtml(message.charAt(0).toUpperCase() + message.slice(1))}</h1><p>${asHtml(fix)}</p></body></html>\n`;
}
