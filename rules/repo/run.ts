// The rule `repo.run`: runs a plan on today's packages, and if it fails, on those of the commit's date.

import { defineRule, type RuleContext } from '../../src/index.js';
import { readRecord, writeJson } from '../lib/json.js';
import {
  compareVersions,
  defaultPythonVersion,
  HISTORY_FILE,
  LOCK_FILE,
  lockText,
  pythonsReleasedBy,
} from '../python/index.js';
import { type Plan, type RunLog, type RunResult, unscoredRun } from './records.js';
import { exportPipeline } from './running/exported-pipeline.js';
import { PlanRunner, SCRIPTS } from './running/run-plan.js';
import { dynamicScore, hasFailed } from './scoring/default-scoring.js';
import { readRepository } from './source-archive.js';

interface Settings {
  readonly python?: string;
  readonly step_network: boolean;
  readonly dated: boolean;
}

type Step = RuleContext<Settings>;

interface FinishedRun {
  readonly log: RunLog;
  readonly runner: PlanRunner;
}

const OLDEST_PYTHON = '3.6';
/** Tools that the sandbox should provide, or cannot. If one is missing, the repository is not at fault. */
const MISSING_TOOL =
  /\b(conda|mamba|micromamba|docker|sudo|git|make|gcc|g\+\+|wget|curl|unzip|Rscript|julia): (command )?not found/;

export const run = defineRule<Settings>({
  description: "Runs a plan in the sandbox, and again as of the commit's date if it fails",
  revision: 1,
  data: [...SCRIPTS, HISTORY_FILE],
  settings: {
    python: {
      description:
        "The version of Python, in place of the plan's; the word environment takes the target's own.",
      type: 'string',
      title: 'Python 3.6 or later, or the word environment',
      pattern: '^(environment|3\\.([6-9]|[1-9]\\d))$',
    },
    step_network: {
      description: 'Gives the steps the network, as well as the set-up.',
      type: 'boolean',
      default: false,
    },
    dated: {
      description: "After a failure, runs the plan again on the packages of the commit's date.",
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
          : await runWithFallback(step, plan, repository.date);
    step.tag(attempt.obstacle?.outcome ?? 'scored');
    writeJson(step, 'run.json', attempt);
  },
});

async function runWithFallback(step: Step, plan: Plan, date: string | null): Promise<RunResult> {
  const named = step.settings.python ?? plan.env.python;
  const today = await runOnce(step, plan, named ?? (await defaultPythonVersion(step)), undefined);
  if (typeof today === 'string') return unscoredRun('sandbox_failed', today);
  const { log } = today;
  const commands = [...log.env_logs, ...log.step_logs.flatMap((each) => each.commands)];
  const [missing] = commands.flatMap(
    (each) => (hasFailed(each) && MISSING_TOOL.exec(each.stderr)?.[1]) || [],
  );
  if (missing) return unscoredRun('sandbox_failed', `the sandbox has no ${missing}`, log);

  const retry =
    step.settings.dated &&
    date !== null &&
    commands.some(hasFailed) &&
    log.env_logs.length > 0 &&
    !commands.some((each) => each.stopped);
  const atCommitDate = retry ? await runOnce(step, plan, named ?? pythonForDate(date), date) : undefined;
  const best =
    typeof atCommitDate === 'object' && dynamicScore(atCommitDate.log) < dynamicScore(log)
      ? atCommitDate
      : today;
  const pipeline = await exportPipeline(plan, best.log, () => best.runner.freeze());
  if (pipeline !== undefined) step.write('pipeline.yaml', pipeline);
  if (atCommitDate === undefined || date === null) return { obstacle: null, log, dated: null };
  return {
    obstacle: null,
    log,
    dated:
      typeof atCommitDate === 'string'
        ? { date, log: null, reason: atCommitDate }
        : { date, log: atCommitDate.log, reason: null },
  };
}

async function runOnce(
  step: Step,
  plan: Plan,
  python: string,
  date: string | undefined,
): Promise<FinishedRun | string> {
  const environment =
    python === 'environment'
      ? step
      : await step.install(LOCK_FILE, lockText({ python, lenient: false, lines: [] }));
  step.progress('unpacking the repository');
  step.log(`--- on the packages of ${date ?? 'today'}`);
  const runner = await PlanRunner.open(step, date ?? 'today', {
    environment,
    date,
    network: step.settings.step_network,
  });
  return typeof runner === 'string' ? runner : { log: await runner.run(plan), runner };
}

/** The newest Python that was at least a year old on that date, so that packages had wheels for it. */
function pythonForDate(date: string): string {
  const all = pythonsReleasedBy(`${Number(date.slice(0, 4)) - 1}${date.slice(4)}`);
  return [...all, OLDEST_PYTHON].sort(compareVersions).at(-1) ?? OLDEST_PYTHON;
}
