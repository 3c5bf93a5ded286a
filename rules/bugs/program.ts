import { defineRule, type RuleContext } from '../../src/index.js';
import { readRecord, writeJson } from '../lib/json.js';
import { blocksIn, fenced, PYTHON, shortened } from '../lib/llm-text.js';
import { HISTORY_FILE, LOCK_FILE, PACKAGES_FILE } from '../python/index.js';
import {
  DRAFTING_SETTINGS,
  type DraftingSettings,
  draft,
  Malformed,
  notTried,
} from './llm/draft-and-review.js';
import { PROGRAM_PROMPTS, prompt, SHARED_PROMPTS, type View, viewIn } from './llm/prompts.js';
import { requirementsIn, versionIn } from './reading/post-files.js';
import { OPTIONAL_ANSWER, QUESTION } from './reading/post-inputs.js';
import {
  type Evidence,
  type Generated,
  type Guidance,
  hasEnded,
  type Program,
  total,
  type Work,
} from './records.js';
import { vetted } from './running/program-lock.js';
import {
  Executor,
  evidenceText,
  RUN_LIMITS,
  type RunSettings,
  SECONDS_SCHEMA,
  troubleWith,
} from './running/run-program.js';

interface Settings extends DraftingSettings, RunSettings {
  readonly as_of_post: boolean;
  readonly packages: readonly string[];
  readonly prompt?: string;
}

type Step = RuleContext<Settings>;

const HEADINGS = { intent: 'Intent', requirements: 'Functional requirements', reasoning: 'Plan' };

export const program = defineRule<Settings>({
  description: 'Writes the buggy or the patched program for a post, runs it, and has it reviewed',
  revision: 1,
  data: [SHARED_PROMPTS, PROGRAM_PROMPTS, PACKAGES_FILE, HISTORY_FILE],
  llm: true,
  roles: ['reviewer'],
  settings: {
    ...DRAFTING_SETTINGS,
    seconds: SECONDS_SCHEMA,
    as_of_post: {
      description: "Runs the program on the Python and the packages of the post's date.",
      type: 'boolean',
      default: false,
    },
    packages: {
      description: 'Packages that a model may ask for, besides the well-known ones.',
      type: 'array',
      items: { type: 'string' },
      default: [],
    },
    prompt: { description: 'A task for the model, in place of the built-in one.', type: 'string' },
  },
  inputs: {
    question: QUESTION,
    answer: OPTIONAL_ANSWER,
    buggy: {
      description: 'Give it program.json of the buggy side, for the patched side to start from.',
      optional: true,
    },
    intent: { description: "Name the target that writes this side's intent.", optional: true },
    requirements: {
      description: "Name the target that writes this side's functional requirements.",
      optional: true,
    },
    reasoning: { description: "Name the target that writes this side's plan.", optional: true },
  },
  out: ['program.json', 'program.py?', `${LOCK_FILE}?`],
  limits: RUN_LIMITS,
  installs: true,

  async run(step) {
    const view = await viewIn(step);
    const guidance: Guidance[] = [];
    for (const file of Object.keys(HEADINGS).flatMap((name) => step.files(name)))
      guidance.push(await readRecord<Guidance>([file], 'guidance.json', 'piece'));
    const buggy =
      step.files('buggy').length > 0
        ? await readRecord<Generated>(step.files('buggy'), 'program.json', 'program')
        : undefined;

    const last: { program: Program | null; evidence: Evidence | null } = { program: null, evidence: null };
    const work =
      obstacle(view, guidance, buggy) ?? (await write(step, view, guidance, buggy?.program ?? null, last));
    step.tag(work.outcome);
    if (last.evidence?.ending === 'limit') step.limitedBy('memory');
    writeJson(step, 'program.json', {
      ...work,
      ...total([work, ...guidance]),
      ...last,
      guidance,
    } satisfies Generated);
    if (last.program) step.write('program.py', last.program.code);
    if (last.evidence?.lock) step.write(LOCK_FILE, last.evidence.lock);
  },
});

function obstacle(view: View, guidance: readonly Guidance[], buggy: Generated | undefined): Work | undefined {
  if (view.side === 'patched' && view.answer === null) return notTried('the post has no answer');
  if (buggy && !buggy.program) return notTried('there is no buggy program');
  const ended = guidance.find(hasEnded);
  return ended && { ...notTried(`for its ${ended.piece}, ${ended.reason}`), outcome: ended.outcome };
}

/** Keeps the latest program and its run in `last`. */
function write(
  step: Step,
  view: View,
  guidance: readonly Guidance[],
  buggy: Program | null,
  last: { program: Program | null; evidence: Evidence | null },
): Promise<Work> {
  const { side, date, python_version } = view;
  const day = step.settings.as_of_post ? date : null;
  const task =
    step.settings.prompt ?? `${prompt(PROGRAM_PROMPTS, side)}\n\n${prompt(PROGRAM_PROMPTS, 'rules')}`;
  const executor = new Executor(step);
  const given = (room: number): string[] =>
    buggy ? [`# The buggy program\n\n${programText(buggy, room)}`] : [];
  return draft(step, {
    view,
    task,
    request: (room) =>
      [
        ...guidance.map(
          ({ piece, rounds }) =>
            `# ${HEADINGS[piece]}\n\n${fenced(shortened(rounds.at(-1)?.draft ?? '', room / 4), 'text')}`,
        ),
        ...given(room),
        `# Your task\n\n${task}`,
        ...(day
          ? [`It runs on the Python and the packages of ${day}.`]
          : python_version
            ? [`The asker used Python ${python_version}.`]
            : []),
        prompt(PROGRAM_PROMPTS, 'form'),
      ].join('\n\n'),
    read: (reply) => readProgram(reply, buggy?.python_version ?? python_version, step.settings.packages),
    async examine(written) {
      const evidence = await executor.run(written, day, side === 'buggy' ? view.question : undefined);
      Object.assign(last, { program: written, evidence });
      const foreign =
        side === 'buggy' && evidence.exception ? ', which is not an exception that the post describes' : '';
      const traceback = evidence.exception
        ? `\n\n${fenced(shortened(evidence.stderr.trim(), 1500), 'text')}`
        : '';
      return {
        shown: (room) =>
          [programText(written, room), evidenceText(evidence, room), ...given(room / 2)].join('\n\n'),
        flaw: evidence.ran ? undefined : `It does not run: ${troubleWith(evidence)}${foreign}${traceback}`,
        unreviewable: evidence.ending === 'not_installed',
      };
    },
  });
}

export function programText({ code, python_version, requirements }: Program, room: number): string {
  const version = python_version === null ? '' : `Python: ${python_version}\n`;
  return `${version}Requirements: ${requirements.join(', ') || 'none'}\n${fenced(shortened(code.trimEnd(), room), 'python')}`;
}

export async function readProgram(
  reply: string,
  usual: string | null,
  trusted: readonly string[],
): Promise<Program> {
  const blocks = blocksIn(reply).filter(({ language, code }) => PYTHON.test(language) && code.trim() !== '');
  const block = blocks.find(({ language }) => language !== '') ?? blocks[0];
  if (!block) throw new Malformed('it has no complete block of Python code');
  const prose = reply.slice(0, block.start) + reply.slice(block.end);
  const field = (name: string): string =>
    new RegExp(`^[ \\t*#-]*${name}[ *]*:[ *]*(.*(?:\\n[ \\t]*[-*] .*)*)`, 'im').exec(prose)?.[1] ?? '';
  const code = `${block.code.trimEnd()}\n`;
  return {
    code,
    python_version: versionIn(field('Python(?: version)?')) ?? usual,
    requirements: await vetted(
      code,
      requirementsIn(field('Requirements').replace(/^\W*(none|no|only|standard)\b.*|\([^)]*\)?/gis, '')),
      trusted,
    ),
  };
}
