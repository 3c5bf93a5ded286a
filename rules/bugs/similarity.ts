// The rule `bugs.similarity`: compares a generated pair with the reference programs.

import { diffArrays } from 'diff';
import { defineRule, type RuleContext } from '../../src/index.js';
import { readRecord, writeJson } from '../lib/json.js';
import { roundedMean } from '../lib/statistics.js';
import { parsePython, pythonParser } from '../python/index.js';
import { REFERENCE_INPUT, readReference } from './reading/post-inputs.js';
import { type Pair, SIDES } from './records.js';

/** `similarity.json`: the mean over the sides that have both a program and a reference. */
export interface Similarity {
  readonly by_tokens: number | null;
  readonly by_embeddings: number | null;
}

const MAX_TOKENS = 5000;

export const similarity = defineRule({
  description: 'Measures how similar a pair is to the reference, by tokens and by embeddings',
  revision: 1,
  settings: {},
  inputs: {
    pair: { description: 'Give it pair.json of one post.' },
    reference: REFERENCE_INPUT,
  },
  out: ['similarity.json'],

  async run(step) {
    const pair = await readRecord<Pair>(step.files('pair'), 'pair.json', 'check');
    const { programs, in_question } = await readReference(step);
    await pythonParser();
    const [tokens, embeddings]: [number[], number[]] = [[], []];
    for (const side of SIDES) {
      const [generated, expected] = [pair[side].program, programs[side]];
      if (!generated || !expected || expected.damaged || (side === 'buggy' && in_question)) continue;
      tokens.push(tokenSimilarity(generated.code, expected.code));
      if (step.profile)
        embeddings.push(cosine(await embed(step, generated.code), await embed(step, expected.code)));
    }
    writeJson(step, 'similarity.json', {
      by_tokens: roundedMean(tokens),
      by_embeddings: roundedMean(embeddings),
    } satisfies Similarity);
  },
});

/** Twice the length of the longest common subsequence of tokens, over both lengths. Comments do not count. */
function tokenSimilarity(a: string, b: string): number {
  const [one = [], other = []] = [a, b].map((code) =>
    parsePython(code)
      .all()
      .flatMap((node) => (node.children.length === 0 ? node.text : []))
      .slice(0, MAX_TOKENS),
  );
  const shared = diffArrays(one, other).reduce(
    (sum, part) => sum + (part.added || part.removed ? 0 : part.count),
    0,
  );
  return (2 * shared) / (one.length + other.length || 1);
}

/** Halves the text until it fits the model. */
async function embed(step: RuleContext<unknown>, text: string): Promise<readonly number[]> {
  const vector = await step.embed(text);
  if (!vector && text.length < 100)
    throw new Error('the embedding model rejects even a short text as too long');
  return vector ?? embed(step, text.slice(0, text.length / 2));
}

function cosine(a: readonly number[], b: readonly number[]): number {
  const dot = (x: readonly number[], y: readonly number[]): number =>
    x.reduce((sum, value, at) => sum + value * (y[at] ?? 0), 0);
  return dot(a, b) / (Math.sqrt(dot(a, a) * dot(b, b)) || 1);
}
