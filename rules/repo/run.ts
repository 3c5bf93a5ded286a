import { defineRule, type RuleContext } from '../../src/index.js';
import { readRecord, writeJson } from '../lib/json.js';
import {
  compareVersions,
  HISTORY_FILE,
  LOCK_FILE,
  lockText,
  pythonsBy,
  usualVersion,
} from '../python/index.js';
import { type Attempt, type Log, type Plan, stopped } from './records.js';
import { keptPipeline } from './running/exported-pipeline.js';
import { Bench, SCRIPTS } from './running/run-plan.js';
import { dynamicOf, hasFailed } from './scoring/default-scoring.js';
import { repositoryIn } from './source-archive.js';

interface Settings {
  readonly python?: string;
  readonly step_network: boolean;
  readonly dated: boolean;
}

type Step = RuleContext<Settings>;

interface Ran {
  readonly log: Log;
  readonly bench: Bench;
}

const OLDEST_PYTHON = '3.6';
/** What the sandbox is expected to have, or cannot have. Its lack says nothing of the repository. */
const TOOLS =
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
      description: 'Gives the steps the network too, and not the set-up alone.',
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
    const repository = await repositoryIn(step);
    const plan = await readRecord<Plan>(step.files('plan'), 'plan.json', 'steps');
    const attempt =
      repository.unavailable !== null
        ? stopped('unavailable', repository.unavailable)
        : plan.steps.length === 0
          ? stopped('could_not_plan', plan.reason ?? 'the plan has no steps')
          : await tryOut(step, plan, repository.date);
    step.tag(attempt.obstacle?.outcome ?? 'scored');
    writeJson(step, 'run.json', attempt);
  },
});

async function tryOut(step: Step, plan: Plan, date: string | null): Promise<Attempt> {
  const named = step.settings.python ?? plan.env.python;
  const today = await once(step, plan, named ?? (await usualVersion(step)), undefined);
  if (typeof today === 'string') return stopped('sandbox_failed', today);
  const { log } = today;
  const commands = [...log.env_logs, ...log.step_logs.flatMap((each) => each.commands)];
  const [lacking] = commands.flatMap((each) => (hasFailed(each) && TOOLS.exec(each.stderr)?.[1]) || []);
  if (lacking) return stopped('sandbox_failed', `the sandbox has no ${lacking}`, log);

  const wanted =
    step.settings.dated &&
    date !== null &&
    commands.some(hasFailed) &&
    log.env_logs.length > 0 &&
    !commands.some((each) => each.stopped);
  const then = wanted ? await once(step, plan, named ?? pythonOf(date), date) : undefined;
  const best = typeof then === 'object' && dynamicOf(then.log) < dynamicOf(log) ? then : today;
  const pipeline = await keptPipeline(plan, best.log, () => best.bench.freeze());
  if (pipeline !== undefined) step.write('pipeline.yaml', pipeline);
  if (then === undefined || date === null) return { obstacle: null, log, dated: null };
  return {
    obstacle: null,
    log,
    dated:
      typeof then === 'string' ? { date, log: null, reason: then } : { date, log: then.log, reason: null },
  };
}

async function once(step: Step, plan: Plan, python: string, date: string | undefined): Promise<Ran | string> {
  const environment =
    python === 'environment'
      ? step
      : await step.install(LOCK_FILE, lockText({ python, lenient: false, lines: [] }));
  step.log(`--- on the packages of ${date ?? 'today'}`);
  const bench = await Bench.open(step, date ?? 'today', {
    environment,
    date,
    network: step.settings.step_network,
  });
  return typeof bench === 'string' ? bench : { log: await bench.run(plan), bench };
}

/** One that had been out for a year, and so had wheels. */
function pythonOf(date: string): string {
  const all = pythonsBy(`${Number(date.slice(0, 4)) - 1}${date.slice(4)}`);
  return [...all, OLDEST_PYTHON].sort(compareVersions).at(-1) ?? OLDEST_PYTHON;
}
