// Running one step in a private folder, and committing what it leaves.

import { appendFileSync, chmodSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { relative } from 'node:path';
import { Fault, isFault, messageOf } from '../../errors.js';
import { BudgetSpent } from '../../llm/models.js';
import { matcher } from '../../pipeline/glob.js';
import type { Gpu } from '../../runtime/gpus.js';
import { runsOneProgram } from '../../runtime/shells.js';
import { BatchJob } from '../../runtime/slurm/batch-job.js';
import { Displaced } from '../../runtime/slurm/request.js';
import { makeFolder, removeFile } from '../../store/disk/files.js';
import { statIfAny } from '../../store/disk/signature.js';
import type { Marks } from '../../store/results.js';
import { SourceChanged } from '../../store/working-copy/sources.js';
import { hiddenInLogs, unsetSecret } from '../credentials/redaction.js';
import { readSecrets } from '../credentials/secrets.js';
import type { Job, Planner } from '../keys/prepare-step.js';
import { idOf, type Outcome } from '../step.js';
import { LastingFolder } from './checkpoint-folder.js';
import type { Site } from './command-context.js';
import { commit, type Install, type Work } from './commit-result.js';
import { readLog, redact } from './logs.js';
import { runCommand } from './run-command.js';
import { filesOf } from './stage-inputs.js';
import { ToolUse } from './tool-use.js';

/** How often a cluster may take a job away before the step fails. These are not among its `retries`. */
const DISPLACEMENTS = 10;

export interface Occasion {
  readonly gpus: readonly Gpu[];
  /** It starts from nothing, whatever checkpoint there is. */
  readonly forced: boolean;
  /** Its key has a result, which this one is to replace. */
  readonly replaces: boolean;
  /** What is known of the step's last result. */
  readonly earlier: Marks | undefined;
  readonly install: Install;
}

/** Runs the job, again after a failure if its target has `retries`. */
export async function attempt(job: Job, planner: Planner, occasion: Occasion): Promise<Outcome> {
  const { gpus, forced } = occasion;
  const { build } = planner;
  const { target } = job.step;
  const id = idOf(job.step);
  const surroundings = await prepare(job, planner);
  const checkData = await build.dataSets.guard(job);
  const lasts = target.runtime === 'slurm' || target.checkpoints.length > 0;
  const lasting = lasts ? new LastingFolder(build, job) : undefined;
  let pickingUp = target.runtime === 'slurm' && !!lasting && new BatchJob(lasting.home).ticket !== undefined;

  const live = build.logs.livePath(build.local.scratch, id);
  const log = lasting ? `${lasting.home}/log` : live;
  // A whole script is more likely than one program to leave something behind that still writes.
  const tidy = !lasting && typeof job.work === 'string' && runsOneProgram(job.work);
  if (lasting) {
    if (forced && !pickingUp) lasting.remove();
    makeFolder(lasting.home);
    chmodSync(lasting.home, 0o700);
    if (!pickingUp) removeFile(log);
    symlinkSync(log, live);
  } else build.sweeper.supplyFile(log);
  try {
    for (let tries = 1, displaced = 0; ; pickingUp = false) {
      const began = performance.now();
      const tools = new ToolUse(job, build, surroundings.activation?.path ?? []);
      const site: Site = {
        ...surroundings,
        build,
        target,
        folder: lasting?.folder ?? build.local.draft(),
        log,
        env: job.env,
        gpus,
        tools,
        secretsRead: {},
      };
      let finished = false;
      try {
        if (!lasting) mkdirSync(site.folder);
        else if (!pickingUp && (await lasting.reset()))
          appendFileSync(log, 'cmbuild: it starts with the checkpoint of an earlier attempt\n');
        const inode = statIfAny(site.folder)?.ino;
        const work: Work =
          typeof job.work === 'string'
            ? await runCommand(job, job.work, site, pickingUp)
            : await (await import('./run-rule.js')).runRule(job, job.work, site, planner.environments);
        if (statIfAny(site.folder)?.ino !== inode || !build.isLocked())
          throw new Fault('its folder in cache/ was deleted while it ran, so its outputs may be incomplete');
        finished = true;
        checkData();
        const host = tools.finish(occasion.earlier?.host);
        const hasTools = typeof job.work === 'string' || Object.keys(host.tools).length > 0;
        const marks = {
          ...work.marks,
          ...(hasTools && { host }),
          ...(job.data.length > 0 && { data: build.dataSets.timesOf(job) }),
        };
        const outcome = await commit(job, site, { ...work, marks }, occasion.replaces, occasion.install);
        lasting?.remove();
        return outcome;
      } catch (error) {
        if (build.signal.aborted || error instanceof SourceChanged || error instanceof BudgetSpent)
          throw error;
        if (lasting) new BatchJob(lasting.home).withdraw();
        const free = error instanceof Displaced && ++displaced <= DISPLACEMENTS;
        if (!free && (tries > target.retries || (finished && isFault(error)))) {
          const kept = lasting?.putAside();
          const outcome = failure(job, site, error, finished, (performance.now() - began) / 1000);
          if (!kept) lasting?.remove();
          return outcome;
        }
        const what = messageOf(error).split('\n')[0];
        const note = free
          ? `${what}, so it is sent again`
          : `attempt ${tries++} of ${target.retries + 1} failed: ${what}`;
        appendFileSync(log, `cmbuild: ${note}\n`);
        build.notify(`${id}: ${note}`);
      } finally {
        if (!lasting) build.sweeper.remove(site.folder, tidy);
      }
    }
  } finally {
    if (tidy && statIfAny(live)?.size === 0) build.sweeper.spareFile(live, build.local.draft());
    else removeFile(live);
  }
}

/** All that a step needs only when it has to run. */
async function prepare(
  job: Job,
  { build, environments }: Planner,
): Promise<Pick<Site, 'activation' | 'image' | 'secrets' | 'links'>> {
  const { target } = job.step;
  const links = target.versioned.map(({ name }) => job.inputs[name]?.linked ?? '');
  // A cluster's data need not be mounted where cmbuild runs.
  const absent = target.runtime === 'slurm' ? undefined : links.find((path) => !statIfAny(path));
  if (absent !== undefined)
    throw new Fault(
      `it has to run, and its data is not at ${absent}\nTo restore its result without the data, run \`cmbuild lock\` where the data is, and share cmbuild.lock.`,
    );
  const secrets = readSecrets(build.project, target.secrets);
  const unset = unsetSecret(build.project, target);
  if (unset !== undefined)
    throw new Fault(`the secret ${unset} is not set. Export it, or put it in .env beside the pipeline file`);
  const away = filesOf(job).flatMap(
    ({ origin, entry }) =>
      (typeof origin === 'object' && 'target' in origin && origin.outcome?.away && entry) || [],
  );
  if (away.length > 0) await build.sharing.need(away);
  return { ...(await environments.enter(job)), secrets, links };
}

/** What the step wrote is kept, since hours of work may have ended in one wrong file name. */
function failure(
  job: Job,
  { build, folder, log, secretsRead }: Site,
  error: unknown,
  finished: boolean,
  seconds: number,
): Outcome {
  const id = idOf(job.step);
  const hidden = hiddenInLogs(build.project, job.step.target, secretsRead);
  let reason = redact(Buffer.from(messageOf(error)), hidden).toString();
  try {
    removeInputs(job, folder);
    if (finished)
      reason += `\nThe files that it wrote are kept in ${relative(process.cwd(), build.logs.failureFolder(id))}/work`;
    return {
      status: 'failed',
      reason,
      key: job.key,
      seconds,
      log: build.logs.keepFailure(
        id,
        { reason, seconds, at: Date.now() },
        readLog(log, () => hidden),
        folder,
      ),
    };
  } catch {
    return { status: 'failed', reason, key: job.key, seconds };
  }
}

/** Those that may be outputs too stay. */
function removeInputs(job: Job, folder: string): void {
  const outputs = job.out.map(({ pattern }) => (pattern === '' ? () => true : matcher(pattern)));
  try {
    rmSync(`${folder}/in`, { recursive: true, force: true });
    for (const { path } of filesOf(job))
      if (!path.endsWith('/') && !path.startsWith('in/') && !outputs.some((matches) => matches(path)))
        rmSync(`${folder}/${path}`, { force: true });
  } catch {
    // This only saves space. A folder that the step made read-only is kept as it is.
  }
}
