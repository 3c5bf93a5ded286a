// Turning what a finished step left in its folder into a stored result.

import { Fault, PipelineError } from '../../errors.js';
import type { StepReplies } from '../../llm/replies/step-replies.js';
import { putBytes } from '../../store/blobs.js';
import type { Result } from '../../store/results.js';
import type { Store } from '../../store/store.js';
import type { Supplier } from '../../store/working-copy/outputs.js';
import { hiddenInLogs, SecretFound, secretsOf } from '../credentials/redaction.js';
import { generalKeysOf } from '../keys/general-keys.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import { treesOf } from '../keys/prepared-step.js';
import { keepCode } from '../keys/saved-code.js';
import { idOf, type Outcome } from '../step.js';
import { notUploaded } from '../stored/publishing.js';
import { readLog } from '../stored/step-logs.js';
import { findOutputs, storeOutputs } from './collect-outputs.js';
import type { CommandContext } from './command-context.js';
import type { Executor } from './executor.js';

export type Install = (result: Result, supply: Supplier) => Promise<Outcome | undefined>;
export type RunDetails = Pick<Result, 'marks' | 'seconds' | 'answers' | 'gpus' | 'cost'>;

/** With `replaces`, its key has a result already, and the user wants this one. */
export async function commitResult(
  prepared: PreparedStep,
  commandContext: CommandContext,
  work: RunDetails & { readonly replies: StepReplies },
  replaces: boolean,
  install: Install,
): Promise<Outcome> {
  const { build, executor, folder, gpus, secretsRead } = commandContext;
  const { store, project } = build;
  const { target } = prepared.step;
  const names = work.gpus ?? gpus.flatMap(({ name }) => name ?? []);
  const text = readLog(commandContext.log, () => hiddenInLogs(project, target, secretsRead));
  const record = (files: Result['files'], isPrivate: boolean): Result => ({
    fingerprint: prepared.fingerprint,
    files,
    marks: { ...work.marks, ...(isPrivate && { private: true }) },
    log: text.length > 0 ? putBytes(store, text, isPrivate ? 0o700 : undefined) : undefined,
    step: idOf(prepared.step),
    finished: new Date().toISOString(),
    seconds: Number(work.seconds.toFixed(3)),
    answers: work.answers,
    cost: work.cost,
    replies: storeReplies(store, work.replies, isPrivate),
    gpus: names.length > 0 ? names : undefined,
    set: build.options.set ?? [],
  });

  const keepAndRethrow = (error: unknown): never => {
    // Correcting `out` may fix the failure, and the step then need not run again.
    if (error instanceof PipelineError || error instanceof SecretFound)
      executor.undeclared.keep(prepared, folder, record([], false), true);
    throw error instanceof SecretFound
      ? new SecretFound(
          `${error.message}, so nothing was stored\nLeave that file out of \`out\`, and the step will not run again. Or stop it from writing the secret.`,
        )
      : error;
  };
  const left = await findOutputs(prepared, folder).catch(keepAndRethrow);
  const secrets = secretsOf(project, target, secretsRead);
  const { files, isPrivate } = await storeOutputs(store, folder, left, secrets).catch(keepAndRethrow);
  const result = storeAndUpload(prepared, record(files, isPrivate), replaces, executor);
  if (build.writesOutputs) keepCode(prepared, build);
  executor.undeclared.keep(prepared, folder, result);
  const outcome = await install(result, async ({ path }) =>
    left.get(path)?.movable && !isPrivate ? `${folder}/${path}` : undefined,
  );
  if (!outcome) throw new Fault('its files vanished from the store as soon as they were written');
  return outcome;
}

function storeReplies(store: Store, replies: StepReplies, isPrivate: boolean): Result['replies'] {
  if (replies.count === 0) return undefined;
  const text = replies.toText();
  const digest = putBytes(store, text, isPrivate ? 0o700 : undefined);
  return { digest, size: Buffer.byteLength(text), count: replies.count };
}

/** Records a computed result whose files are in the store, and uploads it. */
export function storeAndUpload(
  prepared: PreparedStep,
  made: Result,
  replaces: boolean,
  { build, results }: Executor,
): Result {
  for (const listing of treesOf(prepared).values()) putBytes(build.store, listing);
  const result = results.put(prepared, made, replaces);
  if (result.marks.private) {
    if (build.remoteSync.uploads) build.notifyOnce(notUploaded(result));
    // Until `cmbuild lock` names it, it must not take the locked one's place in the remote cache.
  } else if (!results.locked.differs(prepared.key, result.files)) build.remoteSync.send(prepared.key, result);
  const general = build.verifying
    ? undefined
    : generalKeysOf(prepared).find(({ fits }) => fits(result.marks));
  if (general) {
    const shared = {
      ...result,
      fingerprint: general.fingerprint,
      marks: { ...result.marks, supersedes: undefined },
    };
    results.amend(general.key, shared);
    if (!result.marks.private) build.remoteSync.send(general.key, shared);
  }
  return result;
}
