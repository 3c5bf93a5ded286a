import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { parse } from 'yaml';
import { defineRule, type Message, type RuleContext } from '../../src/index.js';
import { readRecord, writeJson } from '../notebook/records.js';
import {
  blocksIn,
  CHARACTERS_PER_TOKEN,
  fenced,
  shortened,
  windowOf,
  withoutThoughts,
} from '../prompting/text.js';
import { quotedSpecifiers } from './commands.js';
import { drawPlan } from './drawn-plan.js';
import type { Plan, Repository } from './records.js';
import { ARCHIVE, readSnapshot, type Snapshot } from './snapshot.js';

type Step = RuleContext<unknown>;

const PROMPT_FILE = new URL('./prompts/plan.md', import.meta.url);
const COMMANDS = {
  type: 'array',
  maxItems: 100,
  items: { type: 'string', pattern: '\\S', maxLength: 20_000 },
};
const WITHIN = { type: 'string', not: { pattern: '^[/~]|(^|/)\\.\\.(/|$)' } };
const SCHEMA = {
  type: 'object',
  required: ['steps'],
  properties: {
    env: {
      type: 'object',
      default: {},
      properties: {
        python: { type: 'string', pattern: '^3\\.([6-9]|[1-9]\\d)(\\.\\d+)?$' },
        setup_commands: { ...COMMANDS, default: [] },
      },
    },
    steps: {
      type: 'array',
      minItems: 1,
      maxItems: 50,
      items: {
        type: 'object',
        required: ['id', 'commands'],
        properties: {
          id: { type: 'string' },
          description: { type: 'string', default: '' },
          working_dir: { ...WITHIN, default: '.' },
          commands: { ...COMMANDS, minItems: 1 },
          expected_artifacts: { type: 'array', items: { ...WITHIN, minLength: 1 }, default: [] },
        },
      },
    },
  },
};

const isPlan = new Ajv({ useDefaults: true, allErrors: true }).compile<Plan>(SCHEMA);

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
    const { unavailable } = await readRecord<Repository>(
      step.files('repository'),
      'repository.json',
      'unavailable',
    );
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
  let room = (windowOf(step.profile) * CHARACTERS_PER_TOKEN) / 3;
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
    const said = withoutThoughts(reply.text);
    const read = await checked(
      step,
      blocksIn(said).find(({ code }) => code.includes('steps'))?.code ?? /\{.*\}/s.exec(said)?.[0] ?? '',
    );
    if (typeof read !== 'string') return read;
    if (replies > 1) return noPlan(`the model's plan could not be used, even after one repair: ${read}`);
    correction = [
      { role: 'assistant', content: shortened(reply.text, room / 2) },
      { role: 'user', content: `That plan cannot be used: ${read}. Reply with the whole plan again.` },
    ];
  }
  return noPlan("the README does not fit the model's window");
}

/** Gives what is wrong with it, if anything is. Every scalar is read as text, so 3.10 stays 3.10. */
async function checked(step: Step, text: string): Promise<Plan | string> {
  let value: unknown;
  try {
    value = parse(text, { schema: 'failsafe', logLevel: 'error' });
  } catch (error) {
    return `it is not valid JSON or YAML (${error instanceof Error ? error.message.split('\n')[0] : ''})`;
  }
  if (!isPlan(value)) {
    const words = (keyword: string, message = ''): string =>
      keyword === 'not' ? 'must lie within the repository' : message;
    return (isPlan.errors ?? [])
      .slice(0, 5)
      .map(
        ({ instancePath, keyword, message }) =>
          `${instancePath.slice(1) || 'the plan'} ${words(keyword, message)}`,
      )
      .join('; ');
  }
  const { env, steps } = withQuotes(value);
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
