// Running one step in a private folder, and committing what it leaves.

import { appendFileSync, chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { relative } from 'node:path';
import { Fault, isFault, messageOf } from '../../errors.js';
import { BudgetSpent } from '../../llm/budget.js';
import { StepReplies } from '../../llm/replies/step-replies.js';
import type { Gpu } from '../../runtime/gpus.js';
import { runsOneProgram } from '../../runtime/shells.js';
import { JobEvicted } from '../../runtime/slurm/request.js';
import { makeFolder, removeFile } from '../../store/disk/files.js';
import { statIfAny } from '../../store/disk/signature.js';
import type { Marks } from '../../store/results.js';
import { SourceChanged } from '../../store/working-copy/sources.js';
import type { Build } from '../build-state.js';
import { hiddenInLogs, unsetSecret } from '../credentials/redaction.js';
import { readSecrets } from '../credentials/secrets.js';
import { takeOpenedFiles } from '../keys/derived/opened-files.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import { filesOf, outputMatcher } from '../keys/prepared-step.js';
import { ToolUse } from '../keys/tool-use.js';
import { idOf, type Outcome } from '../step.js';
import { readEarlierReplies } from '../stored/earlier-replies.js';
import { readLog, readTail, redact } from '../stored/step-logs.js';
import { CheckpointFolder } from './checkpoint-folder.js';
import type { CommandContext } from './command-context.js';
import { OutputFolders } from './commands/output-folders.js';
import { commitResult, type Install, type RunDetails } from './commit-result.js';
import type { Executor } from './executor.js';
import { ActionJournal, Diverged } from './resume/action-journal.js';
import { discardJobs, workToPickUp } from './resume/earlier-jobs.js';
import { requireData, withDataFiles } from './rules/data-inputs.js';
import type { EnvironmentActivator } from './rules/run-rule.js';
import { isUntrusted, runCommand } from './run-command.js';
import { runFile } from './runners/run-file.js';
import { StepFiles } from './step-files.js';

/** How often a cluster may pre-empt a job before the step fails. These do not count as `retries`. */
const MOST_PREEMPTIONS = 10;

export interface RunOptions {
  readonly gpus: readonly Gpu[];
  /** The step starts from scratch, even if there is a checkpoint. */
  readonly forced: boolean;
  /** Its key has a result, which this one is to replace. */
  readonly replaces: boolean;
  /** The marks of the step's last result. */
  readonly earlier: Marks | undefined;
  /** The key of that result. */
  readonly earlierKey: string | undefined;
  readonly install: Install;
  /** Called when the result comes to depend on a model or a prompt. */
  onModelUse(): void;
}

/** Runs the step, and tries again after a failure if its target has `retries`. */
export async function runStep(
  keyed: PreparedStep,
  executor: Executor,
  environments: EnvironmentActivator,
  options: RunOptions,
): Promise<Outcome> {
  const { gpus, forced } = options;
  const { build } = executor;
  const prerequisites = await preparePrerequisites(keyed, build, environments);
  const prepared = withDataFiles(keyed, build);
  const { target } = prepared.step;
  const id = idOf(prepared.step);
  const checkData = await executor.dataSets.guard(prepared);
  const isPersistent = target.runtime === 'slurm' || target.checkpoints.length > 0;
  const persistent = isPersistent ? new CheckpointFolder(build, prepared) : undefined;
  const jobsHome = target.runtime === 'slurm' ? persistent?.home : undefined;
  const isOneJob =
    typeof prepared.work === 'string' && !isUntrusted(prepared, build) && prerequisites.image === undefined;
  const earlier =
    jobsHome === undefined ? undefined : workToPickUp(jobsHome, isOneJob, forced || options.replaces);
  let reattaching = earlier !== undefined;
  if (reattaching) build.notify(`picking up the job that an earlier build sent for ${id}`);
  else if (jobsHome) await discardJobs(executor, jobsHome);

  const replies = new StepReplies(() => readEarlierReplies(prepared, options.earlierKey, executor));
  const outputFolders = new OutputFolders(prepared, build);
  const live = executor.logs.livePath(build.locks.scratch, id);
  const log = persistent ? `${persistent.home}/log` : live;
  // The folder and log are reused only after a single program. A script may leave a process that still writes to them.
  const isReusable = !persistent && typeof prepared.work === 'string' && runsOneProgram(prepared.work);
  if (persistent) {
    if (forced && !reattaching) persistent.remove();
    makeFolder(persistent.home);
    chmodSync(persistent.home, 0o700);
    if (!reattaching) removeFile(log);
    symlinkSync(log, live);
  } else executor.folderRemover.supplyFile(log);
  try {
    for (let tries = 1, preemptions = 0; ; reattaching = false) {
      const began = performance.now();
      const tools = new ToolUse(prepared, executor.tools, prerequisites.activation?.path ?? []);
      const folder = persistent?.folder ?? build.locks.temporaryPath();
      const commandContext: CommandContext = {
        ...prerequisites,
        build,
        executor,
        target,
        folder,
        log,
        env: prepared.env,
        gpus,
        tools,
        secretsRead: {},
        journal: jobsHome && !isOneJob ? new ActionJournal(jobsHome, reattaching ? earlier : []) : undefined,
      };
      let finished = false;
      try {
        if (!persistent) mkdirSync(commandContext.folder);
        else if (!reattaching && (await persistent.reset()))
          appendFileSync(log, 'cmbuild: it starts with the checkpoint of an earlier attempt\n');
        if (typeof prepared.work === 'string' && !reattaching) outputFolders.make(commandContext.folder);
        const inode = statIfAny(commandContext.folder)?.ino;
        const work: RunDetails = prepared.runner
          ? await runFile(prepared, prepared.runner, commandContext, reattaching)
          : typeof prepared.work === 'string'
            ? await runCommand(prepared, prepared.work, commandContext, reattaching)
            : await (await import('./rules/run-rule.js')).runRule(
                prepared,
                prepared.work,
                commandContext,
                environments,
                { replies, onUse: options.onModelUse },
              );
        if (statIfAny(commandContext.folder)?.ino !== inode || !build.isLocked())
          throw new Fault('its folder in cache/ was deleted while it ran, so its outputs may be incomplete');
        finished = true;
        commandContext.journal?.close();
        checkData();
        outputFolders.removeUnused(commandContext.folder);
        if (prepared.languages?.length) tools.noteOpened(takeOpenedFiles(folder));
        const host = tools.finish(options.earlier?.host);
        const hasTools = typeof prepared.work === 'string' || Object.keys(host.tools).length > 0;
        const marks = {
          ...work.marks,
          ...(hasTools && { host }),
          ...(prepared.data.length > 0 && { data: executor.dataSets.timesOf(prepared) }),
        };
        const outcome = await commitResult(
          prepared,
          commandContext,
          { ...work, marks, replies },
          options.replaces,
          options.install,
        );
        persistent?.remove();
        return outcome;
      } catch (error) {
        if (build.signal.aborted || error instanceof SourceChanged || error instanceof BudgetSpent)
          throw error;
        commandContext.journal?.close();
        if (jobsHome) await discardJobs(executor, jobsHome);
        const blamed = finished ? undefined : outputFolders.blamedIn(() => readTail(log, 4096).toString());
        const free =
          blamed !== undefined ||
          error instanceof Diverged ||
          (error instanceof JobEvicted && ++preemptions <= MOST_PREEMPTIONS);
        if (!free && (tries > target.retries || (finished && isFault(error)))) {
          const kept = persistent?.putAside();
          const outcome = failure(
            prepared,
            commandContext,
            error,
            finished,
            (performance.now() - began) / 1000,
          );
          if (!kept) persistent?.remove();
          return outcome;
        }
        replies.startAgain(!free && !isFault(error));
        const what = messageOf(error).split('\n')[0];
        const note =
          blamed !== undefined
            ? `it makes the folder ${blamed} itself, so it starts again without it`
            : free
              ? `${what}, so it is sent again`
              : `attempt ${tries++} of ${target.retries + 1} failed: ${what}`;
        appendFileSync(log, `cmbuild: ${note}\n`);
        build.notify(`${id}: ${note}`);
      } finally {
        if (!persistent) executor.inputs.takeBack(commandContext.folder);
        if (!persistent) executor.folderRemover.remove(commandContext.folder, isReusable);
      }
    }
  } finally {
    if (isReusable && statIfAny(live)?.size === 0)
      executor.folderRemover.spareFile(live, build.locks.temporaryPath());
    else removeFile(live);
  }
}

/** Gets what a step needs only when it has to run: its data, secrets, downloads and environment. */
async function preparePrerequisites(
  prepared: PreparedStep,
  build: Build,
  environments: EnvironmentActivator,
): Promise<Pick<CommandContext, 'activation' | 'image' | 'secrets' | 'links'>> {
  const { target } = prepared.step;
  const links = requireData(prepared);
  const secrets = readSecrets(build.project, target.secrets);
  const unset = unsetSecret(build.project, target);
  if (unset !== undefined)
    throw new Fault(`the secret ${unset} is not set. Export it, or put it in .env beside the pipeline file`);
  const away = filesOf(prepared).flatMap(
    ({ origin, entry }) =>
      (typeof origin === 'object' && 'target' in origin && origin.outcome?.notDownloaded && entry) || [],
  );
  if (away.length > 0) await build.remoteSync.need(away);
  return { ...(await environments.activate(prepared)), secrets, links };
}

/** What the step wrote is kept, since hours of work may have ended in one wrong file name. */
function failure(
  prepared: PreparedStep,
  { build, executor, folder, log, secretsRead }: CommandContext,
  error: unknown,
  finished: boolean,
  seconds: number,
): Outcome {
  const id = idOf(prepared.step);
  const hidden = hiddenInLogs(build.project, prepared.step.target, secretsRead);
  let reason = redact(Buffer.from(messageOf(error)), hidden).toString();
  try {
    removeInputs(prepared, folder);
    if (finished)
      reason += `\nThe files that it wrote are kept in ${relative(process.cwd(), executor.logs.failureFolder(id))}/work`;
    return {
      status: 'failed',
      reason,
      key: prepared.key,
      seconds,
      log: executor.logs.keepFailure(
        id,
        { reason, seconds, at: Date.now(), key: prepared.key, command: prepared.fingerprint.fields.command },
        readLog(log, () => hidden),
        folder,
      ),
    };
  } catch {
    return { status: 'failed', reason, key: prepared.key, seconds };
  }
}

/** Removes the copies of the inputs, except those that may also be outputs. */
function removeInputs(prepared: PreparedStep, folder: string): void {
  const outputs = prepared.out.map(({ pattern }) => outputMatcher(pattern));
  const files = new StepFiles(folder);
  const remove = (path: string): void => {
    try {
      if (path === 'in' || files.stat(path)?.kind !== 'folder') files.remove(path);
    } catch {
      // This only saves space. What is in a read-only folder, or behind a link that leaves the step's, is kept.
    }
  };
  remove('in');
  for (const { path } of filesOf(prepared))
    if (!path.endsWith('/') && !path.startsWith('in/') && !outputs.some((matches) => matches(path)))
      remove(path);
}
