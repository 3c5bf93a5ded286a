// S3, or a server like it, as a remote cache. Credentials and endpoint are found as the AWS tools find them.

import { unescape as percentDecoded } from 'node:querystring';
import { Readable } from 'node:stream';
import {
  GetObjectCommand,
  HeadObjectCommand,
  PutObjectCommand,
  S3Client,
  S3ServiceException,
  Upload,
} from './aws-sdk.js';
import { type Backend, blobPath, LARGEST_RECORD, PermanentError, readAll, resultPath } from './backend.js';
import { requestHandler } from './s3-requests.js';

const PART = { bytes: 16 * 1024 * 1024, most: 10_000 };

export function s3Backend(url: URL, maySign: boolean, warn: (message: string) => void): Backend {
  const { env } = process;
  const endpoint =
    url.searchParams.get('endpoint') || env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || undefined;
  const region = url.searchParams.get('region') ?? (env.AWS_REGION || env.AWS_DEFAULT_REGION || undefined);
  // At Amazon, the region is a part of the host's name.
  if (region && !endpoint && !/^[\w-]+$/.test(region))
    throw new PermanentError('its region is not the name of one');
  env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const shared = { requestHandler: requestHandler() };
  const client = new S3Client({
    ...shared,
    // The clients that fetch credentials, as from SSO, are made with this. The type of the options lacks it.
    ...{ clientConfig: shared },
    expectContinueHeader: false,
    endpoint,
    region: region ?? (() => new S3Client().config.region().catch(() => 'us-east-1')),
    forcePathStyle: endpoint !== undefined,
    followRegionRedirects: true,
    maxAttempts: 1,
    // Servers other than Amazon's reject the checksums that the SDK would otherwise add.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    // A public bucket is read with no credentials at all.
    ...((!maySign || url.searchParams.has('anonymous')) && {
      credentials: { accessKeyId: '', secretAccessKey: '' },
      signer: { sign: async (request) => request },
    }),
  });
  const prefix = percentDecoded(url.pathname).replace(/^\/|\/$/g, '');
  const at = (path: string): { Bucket: string; Key: string } => ({
    Bucket: url.hostname,
    Key: prefix ? `${prefix}/${path}` : path,
  });

  const get = async (
    path: string,
    abortSignal: AbortSignal,
    Range?: string,
  ): Promise<{ chunks: Readable; isWhole: boolean } | undefined> => {
    try {
      const request = new GetObjectCommand({ ...at(path), Range });
      const { Body, ContentRange } = await client.send(request, { abortSignal });
      return Body instanceof Readable ? { chunks: Body, isWhole: !ContentRange } : undefined;
    } catch (error) {
      const name = error instanceof Error ? error.name : '';
      if (name === 'AccessDenied')
        warn(
          'denied a read. Without the right to list a bucket, that is also how it says that a result is missing',
        );
      return ['NoSuchKey', 'AccessDenied', 'InvalidRange'].includes(name) ? undefined : rethrow(error);
    }
  };
  return {
    async getResult(key, signal) {
      const body = await get(resultPath(key), signal);
      return body && (await readAll(body.chunks, LARGEST_RECORD)).toString();
    },
    async putResult(key, Body, _result, abortSignal) {
      await client
        .send(new PutObjectCommand({ ...at(resultPath(key)), Body }), { abortSignal })
        .catch(rethrow);
    },
    hasBlob: (digest, size, abortSignal) =>
      client.send(new HeadObjectCommand(at(blobPath(digest))), { abortSignal }).then(
        ({ ContentLength }) => ContentLength === size,
        (error) => ([403, 404].includes(statusOf(error) ?? 0) ? false : rethrow(error)),
      ),
    getBlob: async (digest, signal) => (await get(blobPath(digest), signal))?.chunks,
    getRange: (digest, range, signal) => get(blobPath(digest), signal, range),
    async putBlob(digest, size, Body, signal) {
      const partSize = Math.max(PART.bytes, Math.ceil(size / PART.most));
      const upload = new Upload({
        client,
        params: { ...at(blobPath(digest)), Body },
        partSize,
        queueSize: 2,
      });
      signal.addEventListener('abort', () => void upload.abort());
      await upload.done().catch(rethrow);
    },
    close: () => client.destroy(),
  };
}

function statusOf(error: unknown): number | undefined {
  return error instanceof S3ServiceException ? error.$metadata.httpStatusCode : undefined;
}

/** Turns what a retry would not cure into a `PermanentError`. */
function rethrow(error: unknown): never {
  const status = statusOf(error) ?? 500;
  if (error instanceof Error && error.name === 'CredentialsProviderError')
    throw new PermanentError('there are no AWS credentials. For a public bucket, add ?anonymous');
  if (!(error instanceof Error) || status >= 500 || status === 429) throw error;
  throw new PermanentError(`it answered ${status}, ${error.name}`);
}
