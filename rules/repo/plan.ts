import { readFileSync } from 'node:fs';
import { defineRule, type Message, type RuleContext } from '../../src/index.js';
import { writeJson } from '../lib/json.js';
import { CHARACTERS_PER_TOKEN, contextTokensOf, fenced, shortened } from '../lib/llm-text.js';
import { drawPlan } from './planning/heuristic-plan.js';
import { planIn, readPlan } from './planning/parse-plan.js';
import { quotedSpecifiers } from './planning/shell-commands.js';
import type { Plan } from './records.js';
import { ARCHIVE, readSnapshot, repositoryIn, type Snapshot } from './source-archive.js';

type Step = RuleContext<unknown>;

const PROMPT_FILE = new URL('./prompts/plan.md', import.meta.url);

export const plan = defineRule({
  description: "Plans a run: from the user's file, or by a model, or from the repository itself",
  revision: 1,
  data: [PROMPT_FILE],
  llm: true,
  settings: {},
  inputs: {
    repository: { description: 'Give it the target that uses repo.checkout.' },
    plan: { description: 'Give it a plan of your own, as JSON or YAML.', optional: true },
  },
  out: ['plan.json', 'replies?'],

  async run(step) {
    const { unavailable } = await repositoryIn(step);
    const [given] = step.files('plan');
    const snapshot = (): Promise<Snapshot> => readSnapshot(step.file('repository', ARCHIVE));
    let made: Plan;
    if (unavailable !== null) made = noPlan(unavailable);
    else if (given) {
      const read = await checked(step, await given.text());
      made = { ...(typeof read === 'string' ? noPlan(`in ${given.name}, ${read}`) : read), source: 'user' };
    } else if (step.profile) made = { ...(await byModel(step, await snapshot())), source: 'model' };
    else made = await sound(step, drawPlan(await snapshot()));
    writeJson(step, 'plan.json', made);
  },
});

function noPlan(reason: string): Plan {
  return { env: { setup_commands: [] }, steps: [], reason };
}

async function byModel(step: Step, { paths, readme }: Snapshot): Promise<Plan> {
  const system: Message = { role: 'system', content: readFileSync(PROMPT_FILE, 'utf8').trim() };
  let room = (contextTokensOf(step.profile) * CHARACTERS_PER_TOKEN) / 3;
  let correction: Message[] = [];
  for (let replies = 0; room > 300; ) {
    const text = fenced(shortened(readme?.text ?? 'There is none.', room), 'markdown');
    const files = fenced(paths.join('\n').slice(0, room / 2), 'text');
    const reply = await step.chat([
      system,
      { role: 'user', content: `The README:\n\n${text}\n\nThe files:\n\n${files}` },
      ...correction,
    ]);
    if (reply.ending === 'too_long') {
      room /= 2;
      continue;
    }
    step.write(`replies/${++replies}.txt`, reply.text);
    const read = await checked(step, planIn(reply.text));
    if (typeof read !== 'string') return read;
    if (replies > 1) return noPlan(`the model's plan could not be used, even after one repair: ${read}`);
    correction = [
      { role: 'assistant', content: shortened(reply.text, room / 2) },
      { role: 'user', content: `That plan cannot be used: ${read}. Reply with the whole plan again.` },
    ];
  }
  return noPlan("the README does not fit the model's window");
}

/** Gives what is wrong with it, if anything is. */
async function checked(step: Step, text: string): Promise<Plan | string> {
  const read = readPlan(text);
  if (typeof read === 'string') return read;
  const { env, steps } = withQuotes(read);
  for (const command of [...env.setup_commands, ...steps.flatMap(({ commands }) => commands)]) {
    const fault = await syntaxError(step, command);
    if (fault !== undefined) return `bash cannot read \`${command.slice(0, 200)}\` (${fault})`;
  }
  return { env, steps };
}

/** A line of a README that is no shell after all is left out. */
async function sound(step: Step, drawn: Plan): Promise<Plan> {
  const { env, steps } = withQuotes(drawn);
  const unread: { command: string; reason: string }[] = [];
  for (const command of [...env.setup_commands, ...steps.flatMap(({ commands }) => commands)])
    if ((await syntaxError(step, command)) !== undefined)
      unread.push({ command, reason: 'bash cannot read it' });
  const reads = (command: string): boolean => !unread.some((each) => each.command === command);
  return {
    ...drawn,
    env: { ...env, setup_commands: env.setup_commands.filter(reads) },
    steps: steps.filter(({ commands }) => commands.every(reads)),
    left_out: [...(drawn.left_out ?? []), ...unread],
  };
}

function withQuotes({ env, steps }: Plan): Plan {
  return {
    env: { ...env, setup_commands: env.setup_commands.map(quotedSpecifiers) },
    steps: steps.map((each) => ({ ...each, commands: each.commands.map(quotedSpecifiers) })),
  };
}

/** With -n, bash runs nothing. */
async function syntaxError(step: Step, command: string): Promise<string | undefined> {
  step.write('syntax/command.sh', `${command}\n`);
  const { exitCode, stderr } = await step.run({
    argv: ['bash', '-n', `${step.folder}/syntax/command.sh`],
    onHost: true,
  });
  return exitCode === 0 ? undefined : stderr.split('\n')[0]?.replace(/^.*command\.sh: (line \d+: )?/, '');
}
