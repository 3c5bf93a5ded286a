// `cmbuild serve`: the project's pages, and the packs' services.

import { lookup } from 'node:dns/promises';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import swagger from '@fastify/swagger';
import { type FastifyInstance, fastify } from 'fastify';
import type { Service } from '../api/view.js';
import { readSecrets } from '../engine/credentials/secrets.js';
import type { BuildOptions } from '../engine/options-and-events.js';
import { shelfOf } from '../engine/status/result-reader.js';
import { errorCode, messageOf, usageError } from '../errors.js';
import { Site } from '../pages/routes.js';
import { locateForPages, locateForStudy } from '../store/cache-origin.js';
import { Store } from '../store/store.js';
import { guard, isLoopback, tokenFrom } from './access-control.js';
import { offerJobs, offerService, type ServiceFlags } from './api-routes.js';
import { answerErrors } from './http-errors.js';
import { Jobs } from './job-queue.js';
import { offerFiles, offerPages } from './page-routes.js';
import { Lookout } from './status-poller.js';

export interface ServeOptions {
  readonly host: string;
  /** Without one, the usual port if it is free, and else any. */
  readonly port: number | undefined;
  readonly names: readonly string[];
  readonly queue: number;
  readonly services: readonly Service[];
  readonly flags: ServiceFlags;
}

export interface Server {
  readonly url: string;
  /** The one that it made. Undefined if the user chose it. */
  readonly token: string | undefined;
  readonly isLocal: boolean;
  close(): Promise<void>;
}

const USUAL_PORT = 8470;
const BODY_BYTES = 16 * 1024;

export async function serve(build: BuildOptions, options: ServeOptions): Promise<Server> {
  const project = locateForPages(build);
  if (!existsSync(project.root)) throw usageError(`there is no folder ${project.root}`, 'Check -C and -f.');
  if (build.file !== undefined && !existsSync(project.pipeline))
    throw usageError(`there is no ${project.pipeline}`);
  const { address } = await lookup(options.host).catch(() => {
    throw usageError(`--host ${options.host} is no address or name that is known here`);
  });
  // A token that came with the folder would be known to others.
  const chosen = readSecrets(locateForStudy(build), ['CMBUILD_TOKEN']).CMBUILD_TOKEN || undefined;
  const access = { address, names: options.names, token: tokenFrom(chosen) };

  const site = await Site.open(basename(project.root), shelfOf(project), () => true);
  const lookout = new Lookout(site, build);
  const queues = options.services.map((service) => new Jobs(service, build, options.queue));
  const app = await newApp();
  guard(app, access);
  offerPages(app, site, lookout, queues);
  offerFiles(app, site, lookout, new Store(project.store, false));
  offerJobs(app, queues);
  for (const jobs of queues) offerService(app, jobs, options.flags, site, lookout);
  app.get('/openapi.json', { schema: { hide: true } }, () => app.swagger());

  await listen(app, address, options.port);
  for (const jobs of queues) jobs.start();
  const bound = app.server.address();
  const host = /^(0\.0\.0\.0|::)$/.test(address)
    ? 'localhost'
    : address.includes(':')
      ? `[${address}]`
      : address;
  return {
    url: `http://${host}:${typeof bound === 'object' && bound?.port}/`,
    token: chosen === undefined ? access.token : undefined,
    isLocal: isLoopback(address),
    async close() {
      await app.close();
      await Promise.all([lookout.close(), ...queues.map((jobs) => jobs.close())]);
    },
  };
}

async function newApp(): Promise<FastifyInstance> {
  const app = fastify({
    bodyLimit: BODY_BYTES,
    forceCloseConnections: true,
    ajv: { customOptions: { removeAdditional: false, coerceTypes: false } },
  });
  // A form on another site can post plain text without asking first, and cannot post JSON.
  app.removeContentTypeParser('text/plain');
  // The schemas of responses describe them, and are not to filter them.
  app.setSerializerCompiler(() => (data) => JSON.stringify(data));
  answerErrors(app);
  await app.register(swagger, {
    convertConstToEnum: false,
    openapi: {
      openapi: '3.1.0',
      info: { title: 'cmbuild', version: '1' },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
  });
  return app;
}

async function listen(app: FastifyInstance, host: string, port: number | undefined): Promise<void> {
  try {
    await app.listen({ host, port: port ?? USUAL_PORT });
  } catch (error) {
    const isTaken = errorCode(error) === 'EADDRINUSE';
    if (isTaken && port === undefined) return listen(app, host, 0);
    throw usageError(
      isTaken ? `port ${port} is in use` : `cannot listen on ${host}: ${messageOf(error)}`,
      'Choose another with --port or --host. --port 0 takes any that is free.',
    );
  }
}
