// The rule `repo.run`: runs a plan as documented, and if that fails, on old libraries and after a repair.

import { defineRule, Fault, type RuleContext } from '../../src/index.js';
import { readRecord, writeJson } from '../lib/json.js';
import { defaultPythonVersion, HISTORY_FILE, isOldPython, PACKAGES_FILE } from '../python/index.js';
import { type NeededPackages, neededPackages } from './planning/needed-packages.js';
import { type LockedRun, type Plan, type RunLog, type RunResult, unscoredRun } from './records.js';
import { exportPipeline } from './running/exported-pipeline.js';
import { datedLocks, newestLock, packagesForToday } from './running/locks.js';
import { repairSteps } from './running/repair-steps.js';
import { RepositoryShell, SCRIPTS } from './running/repository-shell.js';
import { PlanRunner } from './running/run-plan.js';
import { dynamicScore, hasFailed } from './scoring/default-scoring.js';
import { ARCHIVE, readRepository, readSourceFiles, type SourceFiles } from './source-archive.js';

interface Settings {
  readonly python?: string;
  readonly step_network: boolean;
  readonly dated: boolean;
  readonly repair: boolean;
}

type Step = RuleContext<Settings>;

/** What the later runs start from. */
interface FirstRun {
  readonly plan: Plan;
  readonly log: RunLog;
  readonly source: SourceFiles;
  readonly needed: NeededPackages;
}

/** Tools that the sandbox should provide, or cannot. If one is missing, the repository is not at fault. */
const MISSING_TOOL =
  /\b(conda|mamba|micromamba|docker|sudo|git|make|gcc|g\+\+|wget|curl|unzip|Rscript|julia): (command )?not found/;

export const run = defineRule<Settings>({
  description:
    'Runs a plan in the sandbox. If it fails, runs it on the libraries of its date, and after a repair',
  revision: 2,
  data: [...SCRIPTS, HISTORY_FILE, PACKAGES_FILE],
  settings: {
    python: {
      description:
        "The version of Python, in place of the plan's; the word environment takes the target's own.",
      type: 'string',
      title: 'Python 2.7, or 3.5 or later, or the word environment',
      pattern: '^(environment|2\\.7|3\\.([5-9]|[1-9]\\d))$',
    },
    step_network: {
      description: 'Gives the steps the network, as well as the set-up.',
      type: 'boolean',
      default: false,
    },
    dated: {
      description: "After a failure, runs the plan again on the libraries of the code's date.",
      type: 'boolean',
      default: true,
    },
    repair: {
      description:
        "After a failure, has `revive` repair the code for today's libraries, and runs the plan again.",
      type: 'boolean',
      default: true,
    },
  },
  inputs: {
    repository: { description: 'Give it the target that uses repo.checkout.' },
    plan: { description: 'Give it plan.json.' },
  },
  out: ['run.json', 'pipeline.yaml?'],
  installs: true,
  limits: { command_timeout: 600, memory: 8 * 1024 ** 3 },

  async run(step) {
    const repository = await readRepository(step);
    const plan = await readRecord<Plan>(step.files('plan'), 'plan.json', 'steps');
    const attempt =
      repository.unavailable !== null
        ? unscoredRun('unavailable', repository.unavailable)
        : plan.steps.length === 0
          ? unscoredRun('could_not_plan', plan.reason ?? 'the plan has no steps')
          : await runEachWay(step, plan, repository.date);
    step.tag(attempt.obstacle?.outcome ?? 'scored');
    writeJson(step, 'run.json', attempt);
  },
});

async function runEachWay(step: Step, given: Plan, committed: string | null): Promise<RunResult> {
  const needsKernel = given.steps.some(({ commands }) => commands.length === 0);
  const packages = [...new Set([...(given.env.packages ?? []), ...(needsKernel ? ['ipykernel'] : [])])];
  const plan = { ...given, env: { ...given.env, packages } };
  const python = step.settings.python ?? plan.env.python ?? (await defaultPythonVersion(step));
  const lock = python === 'environment' ? undefined : await newestLock(step, python, packages);
  step.log('--- as documented');
  const runner = new PlanRunner(
    step,
    await RepositoryShell.open(step, 'documented', { lock, isLocked: false }),
  );
  const log = await runner.run(plan);
  await keepAsPipeline(step, plan, log, runner);

  const commands = [...log.env_logs, ...log.step_logs.flatMap((each) => each.commands)];
  const [missing] = commands.flatMap(
    (each) => (hasFailed(each) && MISSING_TOOL.exec(each.stderr)?.[1]) || [],
  );
  const first: RunResult = {
    ...(missing
      ? unscoredRun('sandbox_failed', `the sandbox has no ${missing}`, log)
      : { obstacle: null, log, dated: null }),
    added: packages,
  };
  // Other packages do not help a step that reached a limit, or that lacks a tool other than conda.
  const mayHelp = commands.some(
    (each) =>
      hasFailed(each) && (log.env_logs.includes(each) || !(each.stopped || MISSING_TOOL.test(each.stderr))),
  );
  if (!mayHelp && !isOldPython(python)) return first;
  const source = await readSourceFiles(step.file('repository', ARCHIVE), true);
  const start = { plan, log, source, needed: await neededPackages(step, plan.steps, source, committed) };
  const dated =
    step.settings.dated && mayHelp && committed !== null ? await runDated(step, start, committed) : null;
  const patched = step.settings.repair ? await orReason(() => runPatched(step, start, committed)) : null;
  return { ...first, dated, patched };
}

/** Gives the best of the runs, if there is more than one date to try. */
async function runDated(step: Step, start: FirstRun, committed: string): Promise<RunResult['dated']> {
  const { plan } = start;
  const named = step.settings.python ?? plan.env.python;
  let best: (LockedRun & { date: string; log: RunLog }) | undefined;
  const failure = await orReason(async () => {
    step.progress('choosing the libraries of its date');
    for await (const chosen of datedLocks(step, {
      ...start,
      committed,
      python: named === 'environment' ? undefined : named,
    })) {
      step.log(`--- on the libraries of ${chosen.date}`);
      const shell = await RepositoryShell.open(step, chosen.date, { lock: chosen.lock, isLocked: true });
      const runner = new PlanRunner(step, shell);
      const log = await runner.run(plan, best?.log ?? start.log);
      if (best && dynamicScore(best.log) <= dynamicScore(log)) break;
      best = { ...chosen, notes: [...(await shell.failedBuilds()), ...chosen.notes], log, reason: null };
      if (dynamicScore(log) < dynamicScore(start.log)) await keepAsPipeline(step, plan, log, runner);
      if (!log.step_logs.some(({ commands }) => commands.some((each) => hasFailed(each) && !each.stopped)))
        break;
    }
    return { log: null, reason: null };
  });
  return best ?? { date: committed, ...failure };
}

/** The verdict comes from running the whole plan again, in a fresh copy that has only the patch and the lock. */
async function runPatched(
  step: Step,
  { plan, log, source, needed }: FirstRun,
  date: string | null,
): Promise<NonNullable<RunResult['patched']>> {
  step.log('--- repairing it');
  const python = await defaultPythonVersion(step);
  const packages = packagesForToday(plan, source, needed);
  const newest = await newestLock(step, python, packages);
  const copy = await RepositoryShell.open(step, 'unpatched', { lock: newest, isLocked: true });
  await new PlanRunner(step, copy).setUp(plan.env);
  // A step that ran on the packages of the repository's own set-up may not run on the newest ones.
  const ranOnNewest =
    log.python === python &&
    !plan.env.setup_commands.some((command) => /\b(-r|conda|uv)\b| -r /.test(command));
  const steps = plan.steps.flatMap((planned, at) => {
    const own = log.step_logs[at];
    const isNeeded =
      own && !own.commands.some(({ stopped }) => stopped) && (!ranOnNewest || own.commands.some(hasFailed));
    return isNeeded ? { planned, log: own } : [];
  });
  const {
    patch,
    lock = newest,
    edited,
    ...findings
  } = await repairSteps(step, { repository: copy.repository, source, steps, packages, date });
  step.log('--- after the patch');
  const runner = new PlanRunner(
    step,
    await RepositoryShell.open(step, 'patched', { lock, isLocked: true, patch }),
  );
  const after = await runner.run({ ...plan, steps: plan.steps.map((each) => edited.get(each) ?? each) }, log);
  return { log: after, reason: null, lock, ...findings, patch_base64: patch.toString('base64') };
}

/** A set of packages that cannot be resolved or installed is a finding. A fault of this machine is not. */
async function orReason<Run extends LockedRun>(run: () => Promise<Run>): Promise<Run | LockedRun> {
  try {
    return await run();
  } catch (error) {
    if (
      error instanceof Fault ||
      !(error instanceof Error) ||
      error instanceof TypeError ||
      error.name === 'AbortError'
    )
      throw error;
    return { log: null, reason: error.message };
  }
}

async function keepAsPipeline(step: Step, plan: Plan, log: RunLog, runner: PlanRunner): Promise<void> {
  const pipeline = await exportPipeline(plan, log, () => runner.freeze());
  if (pipeline !== undefined) step.write('pipeline.yaml', pipeline);
}
