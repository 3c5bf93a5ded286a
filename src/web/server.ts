// The server of `cmbuild serve`, with the project's pages and the packs' services.

import { lookup } from 'node:dns/promises';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import swagger from '@fastify/swagger';
import { type FastifyInstance, fastify } from 'fastify';
import type { Service, ServiceContext } from '../api/view.js';
import { readSecrets } from '../engine/credentials/secrets.js';
import type { BuildOptions } from '../engine/options-and-events.js';
import { createResultReader } from '../engine/status/result-reader.js';
import { errorCode, messageOf, usageError } from '../errors.js';
import { folderOf } from '../operations/packs/pack-commands.js';
import { ProjectData } from '../pages/project-data.js';
import { locateForPages, locateUntrusted } from '../store/cache-origin.js';
import { Store } from '../store/store.js';
import { addAccessControl, isLoopback, tokenFrom } from './access-control.js';
import { addJobRoutes, addServiceRoutes } from './api-routes.js';
import { addErrorHandlers } from './http-errors.js';
import { JobQueue } from './job-queue.js';
import { addFileRoutes, addPageRoutes } from './page-routes.js';
import { StatusPoller } from './status-poller.js';

export interface ServeOptions {
  readonly host: string;
  /** Default: DEFAULT_PORT if it is free, and else any free port. */
  readonly port: number | undefined;
  readonly names: readonly string[];
  readonly queue: number;
  readonly services: readonly Service[];
  /** The time limit of each job. Default: that of its kind. */
  readonly jobSeconds: number | undefined;
  readonly flags: ServiceContext['flags'];
}

export interface Server {
  readonly url: string;
  /** The generated token. Undefined if the user chose it. */
  readonly token: string | undefined;
  readonly isLocal: boolean;
  close(): Promise<void>;
}

const DEFAULT_PORT = 8470;
const BODY_BYTES = 16 * 1024;

export async function serve(build: BuildOptions, options: ServeOptions): Promise<Server> {
  const project = locateForPages(build);
  if (!existsSync(project.root)) throw usageError(`there is no folder ${project.root}`, 'Check -C and -f.');
  if (build.file !== undefined && !existsSync(project.pipeline))
    throw usageError(`there is no ${project.pipeline}`);
  const { address } = await lookup(options.host).catch(() => {
    throw usageError(`--host ${options.host} cannot be resolved to an address`);
  });
  // The .env of an untrusted folder is not read: whoever wrote it would know the token.
  const chosen = readSecrets(locateUntrusted(build), ['CMBUILD_TOKEN']).CMBUILD_TOKEN || undefined;
  const access = { address, names: options.names, token: tokenFrom(chosen) };

  const data = await ProjectData.open(basename(project.root), createResultReader(project));
  const poller = new StatusPoller(data, build);
  const queues = options.services.map(
    (service) => new JobQueue(service, build, options.queue, options.jobSeconds),
  );
  const app = await newApp();
  addAccessControl(app, access);
  addPageRoutes(app, data, poller, queues);
  addFileRoutes(app, data, poller, new Store(project.store, false));
  addJobRoutes(app, queues);
  // A name under --allow-host means a proxy, through which others reach a server on loopback.
  const isLocal = isLoopback(address) && options.names.length === 0;
  const context = { flags: options.flags, folder: folderOf(build), isLocal };
  for (const jobs of queues) addServiceRoutes(app, jobs, context, data, poller);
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
      await Promise.all([poller.close(), ...queues.map((jobs) => jobs.close())]);
    },
  };
}

async function newApp(): Promise<FastifyInstance> {
  const app = fastify({
    bodyLimit: BODY_BYTES,
    forceCloseConnections: true,
    ajv: { customOptions: { removeAdditional: false, coerceTypes: false } },
  });
  // A form on another website can post plain text with no CORS preflight. It cannot post JSON.
  app.removeContentTypeParser('text/plain');
  // Response schemas are only documentation. Fastify's own serializer would drop fields that they omit.
  app.setSerializerCompiler(() => (data) => JSON.stringify(data));
  addErrorHandlers(app);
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
    await app.listen({ host, port: port ?? DEFAULT_PORT });
  } catch (error) {
    const isTaken = errorCode(error) === 'EADDRINUSE';
    if (isTaken && port === undefined) return listen(app, host, 0);
    throw usageError(
      isTaken ? `port ${port} is in use` : `cannot listen on ${host}: ${messageOf(error)}`,
      'Choose another with --port or --host. --port 0 takes any that is free.',
    );
  }
}
