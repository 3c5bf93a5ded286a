// The types of the JSON files that the rules of this pack pass to each other.

import type { UsageByRole } from '../lib/study/cost.js';

/** Each post gives two programs, which are called its sides. */
export const SIDES = ['buggy', 'patched'] as const;
/** The kinds of guidance: code intent, functional requirements, and structured chain of thought. */
export const PIECES = ['intent', 'requirements', 'reasoning'] as const;
export const LABELS = ['correct', 'partially correct', 'incorrect', 'unknown'] as const;

export type Side = (typeof SIDES)[number];
export type Piece = (typeof PIECES)[number];
export type Label = (typeof LABELS)[number];

/** `question.json`: the only part of a post that the buggy side is given. */
export type Question = {
  readonly id: string;
  readonly url: string | null;
  readonly licence: string | null;
  readonly author: string | null;
  readonly title: string;
  /** As Markdown. */
  readonly question: string;
  readonly date: string | null;
  readonly python_version: string | null;
};

/** `answer.json`. */
export type Answer = {
  readonly answer: string | null;
  readonly answer_author: string | null;
  readonly answer_licence: string | null;
};

export interface Program {
  readonly code: string;
  readonly python_version: string | null;
  readonly requirements: readonly string[];
}

/** `reference.json`: the programs and labels that come with the data set. No generator sees them. */
export interface Reference {
  readonly programs: Partial<
    Record<Side, Program & { readonly stdout: string | null; readonly damaged: boolean }>
  >;
  /** By a name such as `buggy_intent` or `patched_code`. */
  readonly texts: Readonly<Record<string, string>>;
  readonly labels: Readonly<Record<string, Label>>;
  /** The question contains the buggy reference program, so similarity to it is not measured. */
  readonly in_question: boolean;
}

export interface ProgramRun {
  /** `not_installed`: it was never started. `limit`: on memory or output. */
  readonly ending: 'exited' | 'timeout' | 'limit' | 'not_installed';
  readonly exit_status: number | null;
  readonly stdout: string;
  readonly stderr: string;
  /** The last line of its traceback. */
  readonly exception: string | null;
  /** It exited with 0, or is a buggy program that raised the post's exception. */
  readonly ran: boolean;
  readonly lock: string | null;
}

export interface ModelUsage {
  readonly tokens: number;
  readonly dollars: number | null;
  /** Time spent waiting for models. */
  readonly seconds: number;
}

export interface Round {
  readonly draft: string;
  /** Null if it was not reviewed. */
  readonly label: Label | null;
  readonly reason: string;
}

/** The result of drafting, reviewing and revising one program or one piece of guidance. */
export interface DraftResult extends ModelUsage {
  /** `unaccepted`: even the last revision was not labelled correct. The last three stop work on the post. */
  readonly outcome: 'accepted' | 'unaccepted' | 'malformed' | 'too_long' | 'not_tried';
  readonly reason: string;
  readonly rounds: readonly Round[];
  /** Of its own calls alone. Without it, a table can only give the dollars that were recorded. */
  readonly usage?: UsageByRole;
}

/** `guidance.json`. */
export interface Guidance extends DraftResult {
  readonly piece: Piece;
}

/** `program.json`. Its costs include those of its guidance. */
export interface GeneratedProgram extends DraftResult {
  readonly program: Program | null;
  readonly evidence: ProgramRun | null;
  readonly guidance: readonly Guidance[];
}

export interface Check {
  readonly passed: boolean;
  readonly reason: string;
  /** What the assertion is about. */
  readonly kind: 'crash' | 'result' | 'output' | null;
}

/** `pair.json`. */
export interface Pair extends Question, Answer {
  readonly buggy: GeneratedProgram;
  readonly patched: GeneratedProgram;
  readonly check: Check;
}

export function hasNoUsableDraft({ outcome }: DraftResult): boolean {
  return outcome !== 'accepted' && outcome !== 'unaccepted';
}

export function totalUsage(all: readonly ModelUsage[]): ModelUsage {
  const sum = (field: keyof ModelUsage): number =>
    Number(all.reduce((subtotal, each) => subtotal + (each[field] ?? 0), 0).toFixed(6));
  return {
    tokens: sum('tokens'),
    dollars: all.some(({ dollars }) => dollars === null) ? null : sum('dollars'),
    seconds: sum('seconds'),
  };
}

export function parseLabel(text: string): Label | undefined {
  const plain = text
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, ' ');
  return LABELS.find((label) => label === plain);
}
