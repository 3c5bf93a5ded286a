// Running one step in a private folder, and committing what it leaves.

import { appendFileSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { relative } from 'node:path';
import { Fault, isFault, messageOf } from '../errors.js';
import { BudgetSpent } from '../llm/models.js';
import type { Gpu } from '../runtime/gpus.js';
import { runsOneProgram } from '../runtime/shells.js';
import { BatchJob } from '../runtime/slurm/batch-job.js';
import { Displaced } from '../runtime/slurm/request.js';
import { putBytes } from '../store/blobs.js';
import { makeFolder, removeFile } from '../store/files.js';
import type { Supplier } from '../store/outputs.js';
import { type Result, writeResult } from '../store/results.js';
import { statIfAny } from '../store/signature.js';
import { findOutputs, storeOutputs } from './collect.js';
import { type Job, type Planner, treesOf } from './job.js';
import { LastingFolder } from './lasting-folder.js';
import { readLog } from './logs.js';
import { runCommand } from './run-command.js';
import { readSecrets } from './secrets.js';
import type { Site } from './site.js';
import { filesOf, SourceChanged } from './stage.js';
import { idOf, type Outcome } from './step.js';

type Install = (result: Result, supply: Supplier) => Promise<Outcome | undefined>;
type Work = Pick<Result, 'marks' | 'seconds' | 'answers' | 'gpus' | 'cost'>;

/** How often a cluster may take a job away before the step fails. These are not among its `retries`. */
const DISPLACEMENTS = 10;

/** Runs the job, again after a failure if its target has `retries`. */
export async function attempt(
  job: Job,
  planner: Planner,
  gpus: readonly Gpu[],
  install: Install,
): Promise<Outcome> {
  const { build } = planner;
  const { target } = job.step;
  const id = idOf(job.step);
  const surroundings = await prepare(job, planner);
  const lasts = target.runtime === 'slurm' || target.checkpoints.length > 0;
  const lasting = lasts ? new LastingFolder(build.project, job.key, target.checkpoints) : undefined;
  let pickingUp = target.runtime === 'slurm' && !!lasting && new BatchJob(lasting.home).ticket !== undefined;

  const live = build.logs.livePath(build.local.scratch, id);
  const log = lasting ? `${lasting.home}/log` : live;
  // A whole script is more likely than one program to leave something behind that still writes.
  const tidy = !lasting && typeof job.work === 'string' && runsOneProgram(job.work);
  if (lasting) {
    makeFolder(lasting.home);
    if (!pickingUp) removeFile(log);
    symlinkSync(log, live);
  } else build.sweeper.supplyFile(log);
  try {
    for (let tries = 1, displaced = 0; ; pickingUp = false) {
      const began = performance.now();
      const site: Site = {
        ...surroundings,
        build,
        target,
        folder: lasting?.folder ?? build.local.draft(),
        log,
        env: job.env,
        gpus,
      };
      let finished = false;
      try {
        if (!lasting) mkdirSync(site.folder);
        else if (!pickingUp && lasting.reset())
          appendFileSync(log, 'cmbuild: it starts with the checkpoint of an earlier attempt\n');
        const work: Work =
          typeof job.work === 'string'
            ? await runCommand(job, job.work, site, pickingUp)
            : await (await import('./run-rule.js')).runRule(job, job.work, site, planner.environments);
        finished = true;
        const outcome = await commit(job, site, work, install);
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
  if (absent !== undefined) throw new Fault(`it has to run, and its data is not at ${absent}`);
  const secrets = readSecrets(build.project, target.secrets);
  const unset = target.secrets.find((name) => !name.includes('*') && !(name in secrets));
  if (unset !== undefined)
    throw new Fault(`the secret ${unset} is not set. Export it, or put it in .env beside the pipeline file`);
  const away = filesOf(job).flatMap(
    ({ origin, entry }) =>
      (typeof origin === 'object' && 'target' in origin && origin.outcome?.away && entry) || [],
  );
  if (away.length > 0) await build.sharing.need(away);
  return { ...(await environments.enter(job)), secrets, links };
}

async function commit(
  job: Job,
  { build, folder, log, secrets, gpus }: Site,
  work: Work,
  install: Install,
): Promise<Outcome> {
  const { store } = build;
  for (const { name } of job.step.target.versioned) rmSync(`${folder}/in/${name}`, { force: true });
  const names = work.gpus ?? gpus.flatMap(({ name }) => name ?? []);
  const left = await findOutputs(job, folder);
  const files = await storeOutputs(store, folder, left);
  const text = readLog(log, Object.values(secrets));
  for (const listing of treesOf(job).values()) putBytes(store, listing);
  const result: Result = {
    fingerprint: job.fingerprint,
    files,
    marks: work.marks,
    log: text.length > 0 ? putBytes(store, text) : undefined,
    step: idOf(job.step),
    finished: new Date().toISOString(),
    seconds: Number(work.seconds.toFixed(3)),
    answers: work.answers,
    cost: work.cost,
    gpus: names.length > 0 ? names : undefined,
  };
  writeResult(store, job.key, result);
  build.sharing.send(job.key, result);
  const outcome = await install(result, async ({ path }) =>
    left.get(path)?.movable ? `${folder}/${path}` : undefined,
  );
  if (!outcome) throw new Fault('its files vanished from the store as soon as they were written');
  return outcome;
}

/** What the step wrote is kept, since hours of work may have ended in one wrong file name. */
function failure(
  job: Job,
  { build, folder, log, secrets }: Site,
  error: unknown,
  finished: boolean,
  seconds: number,
): Outcome {
  const id = idOf(job.step);
  const hidden = Object.values(secrets).filter((secret) => secret !== '');
  let reason = hidden.reduce((text, secret) => text.replaceAll(secret, '***'), messageOf(error));
  try {
    rmSync(`${folder}/in`, { recursive: true, force: true });
    const outputs = job.out.map((output) => output.pattern);
    for (const { path } of filesOf(job))
      if (!path.endsWith('/') && !path.startsWith('in/') && !outputs.includes(path))
        rmSync(`${folder}/${path}`, { force: true });
    if (finished)
      reason += `\nThe files that it wrote are kept in ${relative(process.cwd(), build.logs.failureFolder(id))}/work`;
    return {
      status: 'failed',
      reason,
      key: job.key,
      seconds,
      log: build.logs.keepFailure(id, { reason, seconds, at: Date.now() }, readLog(log, hidden), folder),
    };
  } catch {
    return { status: 'failed', reason, key: job.key, seconds };
  }
}
