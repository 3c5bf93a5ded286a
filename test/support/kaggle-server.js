// Kaggle's API on loopback, after the requests and answers that its Python SDK defines.

import { once } from 'node:events';
import { createServer } from 'node:http';

const FIELDS = {
  'kernels.KernelsApiService/ListKernels': 'competition language sortBy pageSize pageToken',
  'kernels.KernelsApiService/GetKernel': 'userName kernelSlug versionLabel',
  'kernels.KernelsApiService/GetKernelSessionStatus': 'userName kernelSlug versionLabel',
  'competitions.CompetitionApiService/DownloadDataFiles': 'competitionName',
  'datasets.DatasetApiService/DownloadDataset': 'ownerSlug datasetSlug fileName',
};

async function listen(t, handle) {
  const server = createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * `kernels` maps `user/slug` to its versions, each `{ source, status, type }`. `files` are downloads
 * by competition or file name. `interfere(call)` may give `[status, body, headers]` to send instead.
 */
export async function serveKaggle(t, { kernels = {}, files = {} }) {
  const kaggle = {
    calls: [],
    storageHeaders: [],
    interfere: () => undefined,
    env: { KAGGLE_API_TOKEN: 'good' },
  };
  const storage = await listen(t, (request, reply) => {
    kaggle.storageHeaders.push(request.headers);
    reply.end(files[request.url.slice(1)]);
  });
  kaggle.url = await listen(t, async (request, reply) => {
    const method = request.url.replace('/v1/', '');
    const body = JSON.parse(Buffer.concat(await request.toArray()));
    const call = [method.split('/')[1], body.kernelSlug, body.versionLabel ?? body.pageToken]
      .filter(Boolean)
      .join(' ');
    kaggle.calls.push({ call, at: performance.now() });
    const send = (status, json, headers) =>
      reply.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(json));
    const interference = kaggle.interfere(call);
    if (interference) return send(...interference);
    if (method === 'users.AccountService/GenerateAccessToken')
      return body.refreshToken === 'lasting' && body.apiVersion === 'API_VERSION_V1'
        ? send(200, { token: 'good', expiresIn: 43200 })
        : send(400, { code: 400 });
    if (!['Bearer good', `Basic ${btoa('ada:key')}`].includes(request.headers.authorization))
      return send(401, { code: 401 });
    if (
      request.method !== 'POST' ||
      Object.keys(body).some((field) => !FIELDS[method]?.split(' ').includes(field))
    )
      return send(400, { code: 400 });

    if (method.includes('Download')) {
      const name = body.competitionName ?? body.fileName;
      return name in files
        ? send(302, {}, { location: `${storage}/${name}` })
        : send(403, { code: 403, message: 'Permission denied' });
    }
    if (method.endsWith('ListKernels')) {
      const at = Number(body.pageToken ?? 0);
      const refs = Object.keys(kernels);
      return send(200, {
        kernels: refs.slice(at, at + 2).map((ref) => ({ ref })),
        ...(at + 2 < refs.length && { nextPageToken: String(at + 2) }),
      });
    }
    const versions = kernels[`${body.userName}/${body.kernelSlug}`];
    const version = body.versionLabel
      ? versions[/^v(\d+)$/.exec(body.versionLabel)?.[1] - 1]
      : versions.at(-1);
    if (!version) return send(200, { code: 404, message: 'Not found' });
    const { source, status = 'COMPLETE', type = 'notebook' } = version;
    if (method.endsWith('Status')) return send(200, { status });
    return send(200, {
      metadata: { currentVersionNumber: versions.length },
      blob: { source, language: 'python', kernelType: type },
    });
  });
  kaggle.hosts = { KAGGLE_API_TOKEN_HOSTS: kaggle.url, KAGGLE_KEY_HOSTS: kaggle.url };
  Object.assign(kaggle.env, kaggle.hosts);
  return kaggle;
}

/** Meta Kaggle's tables for one version of one notebook, with the faults that the real ones have. */
export function metaTables(competition, user, slug, date, score) {
  return {
    'Competitions.csv': `\ufeffId,Slug,Title\n7,${competition},"Two\nlines"\n8,other,x\n`,
    'KernelVersionCompetitionSources.csv':
      'Id,KernelVersionId,SourceCompetitionId\n1,100,7\n2,101,8\n3,102,7\n',
    'KernelVersions.csv': `Id,ScriptId,CreationDate,VersionNumber,Title,RunningTimeInMilliseconds\r\n100,10,${date} 23:10:00,1,"a\0 ""b""\r\nc",61500\r\n101,10,${date},2,5" disk,1\r\n102,10,${date},,draft,\r\n`,
    'Submissions.csv': `Id,SourceKernelVersionId,PrivateScoreFullPrecision\n3,100,${score}\n2,100,9\n4,,1\n5,100,\n`,
    'Kernels.csv': `Id,AuthorUserId,CurrentUrlSlug\n10,20,${slug}\n`,
    'Users.csv': `Id,UserName\n19,other\n20,${user}\n`,
  };
}
