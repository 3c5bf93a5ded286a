// The rule `bugs.program`: has a model write the buggy or the patched program for a post.

import { defineRule, type RuleContext } from '../../src/index.js';
import { readRecord, writeJson } from '../lib/json.js';
import { fenced, shortened } from '../lib/llm-text.js';
import { HISTORY_FILE, LOCK_FILE, PACKAGES_FILE } from '../python/index.js';
import {
  DRAFTING_SETTINGS,
  type DraftingSettings,
  draftAndReview,
  notTried,
} from './llm/draft-and-review.js';
import { parseProgram } from './llm/parse-program.js';
import {
  PROGRAM_PROMPTS,
  PROMPT_NAMES,
  programText,
  prompt,
  readVisiblePost,
  SHARED_PROMPTS,
  type VisiblePost,
} from './llm/prompts.js';
import { OPTIONAL_ANSWER_INPUT, QUESTION_INPUT } from './reading/post-inputs.js';
import {
  type DraftResult,
  type GeneratedProgram,
  type Guidance,
  hasNoUsableDraft,
  type Program,
  type ProgramRun,
  totalUsage,
} from './records.js';
import {
  describeFailure,
  ProgramRunner,
  RUN_LIMITS,
  type RunSettings,
  runText,
  SECONDS_SCHEMA,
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
  revision: 2,
  data: [SHARED_PROMPTS, PROGRAM_PROMPTS, PACKAGES_FILE, HISTORY_FILE],
  llm: true,
  prompts: PROMPT_NAMES,
  maxima: ['revisions'],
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
    question: QUESTION_INPUT,
    answer: OPTIONAL_ANSWER_INPUT,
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
    const post = await readVisiblePost(step);
    const guidance: Guidance[] = [];
    for (const file of Object.keys(HEADINGS).flatMap((name) => step.files(name)))
      guidance.push(await readRecord<Guidance>([file], 'guidance.json', 'piece'));
    const buggy =
      step.files('buggy').length > 0
        ? await readRecord<GeneratedProgram>(step.files('buggy'), 'program.json', 'program')
        : undefined;

    const last: { program: Program | null; evidence: ProgramRun | null } = { program: null, evidence: null };
    const result =
      resultIfBlocked(post, guidance, buggy) ??
      (await writeProgram(step, post, guidance, buggy?.program ?? null, last));
    step.tag(result.outcome);
    if (last.evidence?.ending === 'limit') step.limitedBy('memory');
    writeJson(step, 'program.json', {
      ...result,
      ...totalUsage([result, ...guidance]),
      ...last,
      guidance,
    } satisfies GeneratedProgram);
    if (last.program) step.write('program.py', last.program.code);
    if (last.evidence?.lock) step.write(LOCK_FILE, last.evidence.lock);
  },
});

/** The result to record if an input that the program needs is missing. No model is called then. */
function resultIfBlocked(
  post: VisiblePost,
  guidance: readonly Guidance[],
  buggy: GeneratedProgram | undefined,
): DraftResult | undefined {
  if (post.side === 'patched' && post.answer === null) return notTried('the post has no answer');
  if (buggy && !buggy.program) return notTried('there is no buggy program');
  const failed = guidance.find(hasNoUsableDraft);
  return failed && { ...notTried(`for its ${failed.piece}, ${failed.reason}`), outcome: failed.outcome };
}

/** Stores the latest program and its run in `last`. */
function writeProgram(
  step: Step,
  post: VisiblePost,
  guidance: readonly Guidance[],
  buggy: Program | null,
  last: { program: Program | null; evidence: ProgramRun | null },
): Promise<DraftResult> {
  const { side, date, python_version } = post;
  const day = step.settings.as_of_post ? date : null;
  const task =
    step.settings.prompt ??
    `${prompt(step, PROGRAM_PROMPTS, side)}\n\n${prompt(step, PROGRAM_PROMPTS, 'rules')}`;
  const runner = new ProgramRunner(step);
  const buggySection = (maxLength: number): string[] =>
    buggy ? [`# The buggy program\n\n${programText(buggy, maxLength)}`] : [];
  return draftAndReview(step, {
    post,
    task,
    request: (maxLength) =>
      [
        ...guidance.map(
          ({ piece, rounds }) =>
            `# ${HEADINGS[piece]}\n\n${fenced(shortened(rounds.at(-1)?.draft ?? '', maxLength / 4), 'text')}`,
        ),
        ...buggySection(maxLength),
        `# Your task\n\n${task}`,
        ...(day
          ? [`It runs on the Python and the packages of ${day}.`]
          : python_version
            ? [`The asker used Python ${python_version}.`]
            : []),
        prompt(step, PROGRAM_PROMPTS, 'form'),
      ].join('\n\n'),
    read: (reply) => parseProgram(reply, buggy?.python_version ?? python_version, step.settings.packages),
    async check(written) {
      const evidence = await runner.run(written, day, side === 'buggy' ? post.question : undefined);
      Object.assign(last, { program: written, evidence });
      const wrongException =
        side === 'buggy' && evidence.exception ? ', which is not an exception that the post describes' : '';
      const traceback = evidence.exception
        ? `\n\n${fenced(shortened(evidence.stderr.trim(), 1500), 'text')}`
        : '';
      return {
        formatForReview: (maxLength) =>
          [
            programText(written, maxLength),
            runText(evidence, maxLength),
            ...buggySection(maxLength / 2),
          ].join('\n\n'),
        defect: evidence.ran
          ? undefined
          : `It does not run: ${describeFailure(evidence)}${wrongException}${traceback}`,
        unreviewable: evidence.ending === 'not_installed',
      };
    },
  });
}
