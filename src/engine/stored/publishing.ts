// What leaves this machine in a lock, an archive, a report or a remote cache.

import { Fault } from '../../errors.js';
import type { Target } from '../../pipeline/model.js';
import { putBytes, readBlob } from '../../store/blobs.js';
import type { FileEntry } from '../../store/digest.js';
import { statIfAny } from '../../store/disk/signature.js';
import type { Project } from '../../store/project.js';
import { type Result, readResult, repliesOf } from '../../store/results.js';
import type { Store } from '../../store/store.js';
import { hiddenInLogs, refuseSecrets, SecretFound, secretIn, secretsOf } from '../credentials/redaction.js';
import { parseId, type Step } from '../step.js';
import { redact } from './step-logs.js';

/** Whether a target's values, files and logs are published. For other targets only digests are. */
export function isPublished(target: Target, isNamed: boolean): boolean {
  return isNamed || target.verify.rerun;
}

/** The keys of the published steps whose results hold replies of a model. Other steps' replies are not shared. */
export function keysWithReplies(steps: readonly Step[], named: ReadonlySet<Step>, store: Store): Set<string> {
  return new Set(
    steps
      .filter((step) => step.target.profile && isPublished(step.target, named.has(step)))
      .flatMap(({ outcome }) => (outcome?.key && readResult(store, outcome.key)?.replies ? outcome.key : [])),
  );
}

export function sharedFiles(result: Result, withReplies: boolean): readonly FileEntry[] {
  return withReplies ? [...result.files, ...repliesOf(result)] : result.files;
}

/**
 * Prepares a stored result for sharing. It may have been stored before a value was declared a secret, so its
 * log is redacted again, and it is refused if one of `files` holds one.
 */
export async function withoutSecrets(
  result: Result,
  target: Target,
  { project, store }: { project: Project; store: Store },
  files = result.files,
): Promise<Result> {
  const secrets = secretsOf(project, target);
  const held = new Map(
    files
      .map(({ path, digest }) => [path, store.pathOf('blobs', digest)] as const)
      .filter(([, blob]) => statIfAny(blob)?.isFile()),
  );
  await refuseSecrets(held.keys(), (path) => held.get(path) ?? '', secrets).catch((error) => {
    throw error instanceof SecretFound
      ? new Fault(
          `${result.step} cannot be shared: ${error.message}. Stop it from writing that, and run it again`,
        )
      : error;
  });
  const inKey = secretIn(Buffer.from(JSON.stringify(result.fingerprint.fields)), secrets);
  if (inKey)
    throw new Fault(
      `${result.step} cannot be shared: its record holds the secret in ${inKey.name}. Give that only under \`secrets\`, and build again`,
    );
  const log = result.log === undefined ? undefined : readBlob(store, result.log);
  const redacted = log && redact(log, hiddenInLogs(project, target));
  if (!redacted || log?.equals(redacted)) return result;
  return { ...result, log: store.writable ? putBytes(store, redacted) : undefined };
}

export function notUploaded({ step }: Result): string {
  const { target } = parseId(step);
  return `${target} wrote a file that others may not read, so its result was not uploaded. To share it: cmbuild cache push ${target}`;
}
