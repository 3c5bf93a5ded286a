// The routes for the browser: the app, its pages, and the files of results. No path on disk comes from a request.

import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { posix } from 'node:path';
import { Readable } from 'node:stream';
import type { FastifyInstance } from 'fastify';
import type { Frame } from '../api/blocks.js';
import { ASSETS, indexHtml, readAsset } from '../pages/assets.js';
import { fileAddress, stepFolderOf } from '../pages/file-previews.js';
import type { ProjectData } from '../pages/project-data.js';
import { frameOf, pageAt } from '../pages/routes.js';
import { digestOf, type FileEntry, isFolderEntry } from '../store/digest.js';
import { statIfAny } from '../store/disk/signature.js';
import type { Store } from '../store/store.js';
import { plural } from '../text/units.js';
import { HttpError } from './http-errors.js';
import { servicePage } from './job-pages.js';
import type { JobQueue } from './job-queue.js';
import type { StatusPoller } from './status-poller.js';

const HIDDEN = { schema: { hide: true } };

export function addPageRoutes(
  app: FastifyInstance,
  project: ProjectData,
  poller: StatusPoller,
  queues: readonly JobQueue[],
): void {
  app.get('/', HIDDEN, (_request, reply) => reply.type('text/html; charset=utf-8').send(indexHtml()));
  for (const [name, type] of Object.entries(ASSETS))
    app.get(`/assets/${name}`, HIDDEN, (_request, reply) =>
      reply.type(`${type}; charset=utf-8`).send(readAsset(name)),
    );

  app.get('/pages/frame', HIDDEN, async (): Promise<Frame> => {
    await poller.refresh();
    const frame = frameOf(project);
    const services = queues.map(({ service }) => ({ text: service.title, route: service.name }));
    const waiting = queues.flatMap((jobs) => jobs.unfinished()).length;
    const activity = frame.activity ?? (waiting > 0 ? plural(waiting, 'job') : undefined);
    return { ...frame, links: [...frame.links, ...services], activity };
  });

  // The browser polls its page every second. `have` is the version that it has, which is not sent again.
  app.get<{ Querystring: { route?: unknown; have?: unknown } }>(
    '/pages/page',
    HIDDEN,
    async ({ query }, reply) => {
      const route = String(query.route ?? '');
      let [page] = queues.flatMap((jobs) => servicePage(jobs, route) ?? []);
      if (!page) await poller.refresh();
      page ??= await pageAt(project, route);
      const text = JSON.stringify(page ?? null);
      const version = digestOf(text);
      const body = version === query.have ? '' : `,"page":${text}`;
      return reply.type('application/json').send(`{"version":"${version}"${body}}`);
    },
  );
}

export function addFileRoutes(
  app: FastifyInstance,
  project: ProjectData,
  poller: StatusPoller,
  store: Store,
): void {
  app.get<{ Params: { folder: string; name: string } }>(
    '/files/:folder/:name',
    HIDDEN,
    async ({ params }, reply) => {
      await poller.refresh();
      const step = project.status.targets
        .flatMap(({ steps }) => steps)
        .find(({ id }) => stepFolderOf(id) === params.folder);
      const file =
        step &&
        project
          .resultOf(step)
          ?.files.find(
            (each) =>
              !isFolderEntry(each) && fileAddress(step.id, each) === `files/${params.folder}/${params.name}`,
          );
      if (!file) throw new HttpError(404, 'no result has such a file');
      const path = store.pathOf('blobs', file.digest);
      if (statIfAny(path)?.size !== file.size)
        throw new HttpError(404, 'the file is not in the store', 'Building its target brings it back.');
      const name = [...Buffer.from(posix.basename(file.path))].map(
        (byte) => `%${byte.toString(16).padStart(2, '0')}`,
      );
      return reply
        .type('application/octet-stream')
        .header('content-length', file.size)
        .header('content-disposition', `attachment; filename*=UTF-8''${name.join('')}`)
        .header('content-security-policy', "sandbox; default-src 'none'")
        .send(Readable.from(readVerified(path, file)));
    },
  );
}

/** Holds back the last chunk until the digest is verified, so that a damaged file is a failed download. */
async function* readVerified(path: string, { digest }: FileEntry): AsyncGenerator<Buffer> {
  const hash = createHash('sha256');
  let held: Buffer | undefined;
  for await (const chunk of createReadStream(path)) {
    if (held) yield held;
    hash.update(chunk);
    held = chunk;
  }
  if (hash.digest('hex') !== digest)
    throw new HttpError(500, 'the stored file is damaged', 'Run `cmbuild cache check --fix`.');
  if (held) yield held;
}
