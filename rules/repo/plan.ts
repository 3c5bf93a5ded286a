// The rule `repo.plan`: decides which commands to run to reproduce a repository.

import {
  defineRule,
  type InputFile,
  type Message,
  printable,
  type RuleContext,
  readPackFile,
} from '../../src/index.js';
import { writeJson } from '../lib/json.js';
import { CHARACTERS_PER_TOKEN, choosePrompt, contextTokensOf, fenced, shortened } from '../lib/llm-text.js';
import { HISTORY_FILE, PACKAGES_FILE } from '../python/index.js';
import { describePlan } from './planning/describe-plan.js';
import { extractPlan, parsePlan } from './planning/parse-plan.js';
import { quoteSpecifiers } from './planning/shell-commands.js';
import type { Plan } from './records.js';
import { ARCHIVE, readRepository, readSourceFiles, type SourceFiles } from './source-archive.js';

type Step = RuleContext<unknown>;

const PROMPT_FILE = new URL('./prompts/plan.md', import.meta.url);

export const plan = defineRule<{ files: number }>({
  description: "Plans a run: from the user's file, or by a model, or from the repository itself",
  revision: 3,
  data: [PROMPT_FILE, PACKAGES_FILE, HISTORY_FILE],
  llm: true,
  prompts: ['plan'],
  settings: {
    files: {
      description: 'How many notebooks, and how many scripts, a plan without a model takes.',
      type: 'integer',
      minimum: 1,
      maximum: 15,
      default: 3,
    },
  },
  inputs: {
    repository: { description: 'Give it the target that uses repo.checkout.' },
    plan: { description: 'Give it a plan of your own, as JSON or YAML.', optional: true },
  },
  out: ['plan.json', 'plan.txt', 'replies?'],
  show: 'plan.txt',

  async run(step) {
    const { unavailable, date } = await readRepository(step);
    const [given] = step.files('plan');
    const archive = (): InputFile => step.file('repository', ARCHIVE);
    let made: Plan;
    if (unavailable !== null) made = noPlan(unavailable);
    else if (given) {
      const read = await parseAndCheck(step, await given.text());
      if (typeof read === 'string') throw new Error(`the plan ${given.path} cannot be used: ${read}`);
      made = { ...read, source: 'user' };
    } else if (step.profile)
      made = { ...(await planByModel(step, await readSourceFiles(archive()))), source: 'model' };
    else {
      const { heuristicPlan } = await import('./planning/heuristic-plan.js');
      const source = await readSourceFiles(archive(), true);
      made = await withoutInvalidCommands(
        step,
        await heuristicPlan(step, source, { date, files: step.settings.files }),
      );
    }
    writeJson(step, 'plan.json', made);
    step.write('plan.txt', printable(describePlan(made)));
  },
});

function noPlan(reason: string): Plan {
  return { env: { setup_commands: [] }, steps: [], reason };
}

async function planByModel(step: Step, { paths, readme }: SourceFiles): Promise<Plan> {
  const system: Message = {
    role: 'system',
    content: choosePrompt(step, ['plan'], readPackFile(PROMPT_FILE)),
  };
  let maxLength = (contextTokensOf(step.profile) * CHARACTERS_PER_TOKEN) / 3;
  let correction: Message[] = [];
  for (let replies = 0; maxLength > 300; ) {
    const text = fenced(shortened(readme?.text ?? 'There is none.', maxLength), 'markdown');
    const files = fenced(paths.join('\n').slice(0, maxLength / 2), 'text');
    const reply = await step.chat([
      system,
      { role: 'user', content: `The README:\n\n${text}\n\nThe files:\n\n${files}` },
      ...correction,
    ]);
    if (reply.ending === 'too_long') {
      maxLength /= 2;
      continue;
    }
    step.write(`replies/${++replies}.txt`, reply.text);
    const read = await parseAndCheck(step, extractPlan(reply.text));
    if (typeof read !== 'string') return read;
    if (replies > 1) return noPlan(`the model's plan could not be used, even after one repair: ${read}`);
    correction = [
      { role: 'assistant', content: shortened(reply.text, maxLength / 2) },
      { role: 'user', content: `That plan cannot be used: ${read}. Reply with the whole plan again.` },
    ];
  }
  return noPlan("the README does not fit the model's window");
}

/** Gives the plan, or an error message if it does not fit the schema or bash cannot parse a command. */
async function parseAndCheck(step: Step, text: string): Promise<Plan | string> {
  const read = parsePlan(text);
  if (typeof read === 'string') return read;
  const { env, steps } = withQuotedSpecifiers(read);
  for (const command of [...env.setup_commands, ...steps.flatMap(({ commands }) => commands)]) {
    const error = await syntaxError(step, command);
    if (error !== undefined) return `bash cannot read \`${command.slice(0, 200)}\` (${error})`;
  }
  return { env, steps };
}

/** Moves the README's lines that bash cannot parse to `left_out`. */
async function withoutInvalidCommands(step: Step, plan: Plan): Promise<Plan> {
  const { env, steps } = withQuotedSpecifiers(plan);
  const invalid: { command: string; reason: string }[] = [];
  for (const command of [...env.setup_commands, ...steps.flatMap(({ commands }) => commands)])
    if ((await syntaxError(step, command)) !== undefined)
      invalid.push({ command, reason: 'bash cannot read it' });
  const isValid = (command: string): boolean => !invalid.some((each) => each.command === command);
  return {
    ...plan,
    env: { ...env, setup_commands: env.setup_commands.filter(isValid) },
    steps: steps.filter(({ commands }) => commands.every(isValid)),
    left_out: [...(plan.left_out ?? []), ...invalid],
  };
}

function withQuotedSpecifiers({ env, steps }: Plan): Plan {
  return {
    env: { ...env, setup_commands: env.setup_commands.map(quoteSpecifiers) },
    steps: steps.map((each) => ({ ...each, commands: each.commands.map(quoteSpecifiers) })),
  };
}

/** `bash -n` only parses the command, so it is safe outside the sandbox. */
async function syntaxError(step: Step, command: string): Promise<string | undefined> {
  step.write('syntax/command.sh', `${command}\n`);
  const { exitCode, stderr } = await step.run({
    argv: ['bash', '-n', `${step.folder}/syntax/command.sh`],
    onHost: true,
  });
  return exitCode === 0 ? undefined : stderr.split('\n')[0]?.replace(/^.*command\.sh: (line \d+: )?/, '');
}
