// Running one step in a private folder, and committing what it leaves.

import { appendFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { relative } from 'node:path';
import { DISK_FULL, Fault, isFault, messageOf } from '../errors.js';
import { LIMITS } from '../limits.js';
import { BudgetSpent } from '../llm/models.js';
import type { Exit } from '../pipeline/rule.js';
import { requireSandbox, withoutNetwork } from '../runtime/sandbox.js';
import { invocation, quoteWord, runsOneProgram } from '../runtime/shells.js';
import { putBytes } from '../store/blobs.js';
import { isDiskFull, removeFile } from '../store/files.js';
import type { Supplier } from '../store/outputs.js';
import { absolute } from '../store/project.js';
import { type Marks, type Result, writeResult } from '../store/results.js';
import { statIfAny } from '../store/signature.js';
import { formatDuration, formatSize } from '../text/units.js';
import { findOutputs, storeOutputs } from './collect.js';
import type { Build } from './context.js';
import { type Job, type Planner, treesOf } from './job.js';
import { readLog } from './logs.js';
import { readSecrets } from './secrets.js';
import { type Site, variablesFor } from './site.js';
import { filesOf, SourceChanged, stageFresh } from './stage.js';
import { idOf, type Outcome } from './step.js';

type Install = (result: Result, supply: Supplier) => Promise<Outcome | undefined>;

/** Runs the job, again after a failure if its target has `retries`. */
export async function attempt(
  job: Job,
  { build, environments }: Planner,
  install: Install,
): Promise<Outcome> {
  const { target } = job.step;
  const id = idOf(job.step);
  const { activation, image } = await environments.enter(job.lock, target);
  const secrets = readSecrets(build.project, target.secrets);
  const unset = target.secrets.find((name) => !name.includes('*') && !(name in secrets));
  if (unset !== undefined)
    throw new Fault(`the secret ${unset} is not set. Export it, or put it in .env beside the pipeline file`);

  const log = build.logs.livePath(build.local.scratch, id);
  // A whole script is more likely than one program to leave something behind that still writes.
  const tidy = typeof job.work === 'string' && runsOneProgram(job.work);
  build.sweeper.supplyFile(log);
  try {
    for (let tries = 1; ; tries++) {
      const began = performance.now();
      const site: Site = {
        build,
        target,
        folder: build.local.draft(),
        log,
        activation,
        image,
        env: job.env,
        secrets,
      };
      let finished = false;
      try {
        mkdirSync(site.folder);
        const { marks, seconds } =
          typeof job.work === 'string'
            ? await runCommand(job, job.work, site)
            : await (await import('./run-rule.js')).runRule(job, job.work, site);
        finished = true;
        return await commit(job, site, marks, seconds, install);
      } catch (error) {
        if (build.signal.aborted || error instanceof SourceChanged || error instanceof BudgetSpent)
          throw error;
        if (tries > target.retries || (finished && isFault(error)))
          return failure(job, site, error, finished, (performance.now() - began) / 1000);
        const note = `attempt ${tries} of ${target.retries + 1} failed: ${messageOf(error).split('\n')[0]}`;
        appendFileSync(log, `cmbuild: ${note}\n`);
        build.notify(`${id}: ${note}`);
      } finally {
        build.sweeper.remove(site.folder, tidy);
      }
    }
  } finally {
    if (tidy && statIfAny(log)?.size === 0) build.sweeper.spareFile(log, build.local.draft());
    else removeFile(log);
  }
}

async function runCommand(job: Job, script: string, site: Site): Promise<{ marks: Marks; seconds: number }> {
  const { build, folder, log } = site;
  const { target } = job.step;
  const confined = !build.options.unsandboxed && target.trusted !== true;
  let exit: Exit;
  let began: number;
  if (site.image !== undefined || (confined && target.trusted === false)) {
    const { StepWorkspace } = await import('./workspace.js');
    const workspace = new StepWorkspace(site, build.signal, job);
    began = performance.now();
    workspace.write('.cmbuild-command', `rm -- "$0"; exec >&2; ${script}`);
    exit = await workspace.run({ argv: ['bash', '-eo', 'pipefail', '.cmbuild-command'] });
  } else {
    await stageFresh(build, filesOf(job), folder);
    let words = invocation(script, (text) => {
      writeFileSync(`${folder}.sh`, text);
      return `${folder}.sh`;
    });
    if (confined && target.network === false) {
      await requireSandbox();
      words = `${withoutNetwork().map(quoteWord).join(' ')} ${words}`;
    }
    began = performance.now();
    const bounds = { signal: build.signal, seconds: target.timeout, memory: target.memory, log };
    const { stopped, exitCode } = await build.shells.run({
      words,
      cwd: folder,
      variables: variablesFor(site, false),
      bounds,
    });
    if (stopped === 'interrupted') throw build.signal.reason;
    exit = { stopped, exitCode };
  }
  // A command that meets a full disk cannot even log why it failed.
  if (exit.exitCode !== 0 && isDiskFull(build.local.scratch)) throw new Fault(DISK_FULL);
  if (exit.stopped || exit.exitCode !== 0)
    throw new Error(describeExit(exit, job) + undeclaredHint(job, script, build));
  return { marks: {}, seconds: (performance.now() - began) / 1000 };
}

function describeExit({ stopped, exitCode }: Exit, { step: { target } }: Job): string {
  if (stopped === 'timeout') return `timed out after ${formatDuration(target.timeout ?? 0)}`;
  if (stopped === 'memory') return `stopped at its memory limit of ${formatSize(target.memory ?? 0)}`;
  if (stopped === 'output')
    return `stopped at the limit on output (${formatSize(LIMITS.logBytes)} of log). Send long output to a file under \`out\``;
  const signal = Object.entries(constants.signals).find(([, number]) => number === exitCode - 128)?.[0];
  return `exit status ${exitCode}${signal ? ` (${signal})` : ''}`;
}

/** The commonest first mistake: a command names a file of the project that is not under `in`. */
function undeclaredHint(job: Job, script: string, build: Build): string {
  const given = [...filesOf(job).map((file) => file.path), ...job.out.map((output) => output.pattern)];
  const words = script
    .slice(0, 4000)
    .split(/[\s'"<>|;&()=]+/)
    .filter((word) => /^[\w.][\w./-]*\w$/.test(word));
  const forgotten = words.find(
    (word) =>
      !given.includes(word.replace(/^\.\//, '')) && statIfAny(absolute(build.project, word))?.isFile(),
  );
  return forgotten === undefined
    ? ''
    : `\n${forgotten} is not in the step's folder. If the command reads it, list it under \`in\`.`;
}

async function commit(
  job: Job,
  { build, folder, log, secrets }: Site,
  marks: Marks,
  seconds: number,
  install: Install,
): Promise<Outcome> {
  const { store } = build;
  const left = await findOutputs(job, folder);
  const files = await storeOutputs(store, folder, left);
  const text = readLog(log, Object.values(secrets));
  for (const listing of treesOf(job).values()) putBytes(store, listing);
  const result: Result = {
    fingerprint: job.fingerprint,
    files,
    marks,
    log: text.length > 0 ? putBytes(store, text) : undefined,
    step: idOf(job.step),
    finished: new Date().toISOString(),
    seconds: Number(seconds.toFixed(3)),
  };
  writeResult(store, job.key, result);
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
      log: build.logs.keepFailure(id, readLog(log, hidden), folder),
    };
  } catch {
    return { status: 'failed', reason, key: job.key, seconds };
  }
}
