import { diffArrays } from 'diff';
import { defineRule, type RuleContext } from '../../src/index.js';
import { readRecord, writeJson } from '../lib/json.js';
import { roundedMean } from '../lib/statistics.js';
import { parsePython, pythonParser } from '../python/index.js';
import { REFERENCE, referenceIn } from './reading/post-inputs.js';
import { type Pair, SIDES } from './records.js';

/** `similarity.json`: the mean over the sides that have both a program and a reference. */
export interface Similarity {
  readonly by_tokens: number | null;
  readonly by_embeddings: number | null;
}

const MOST_TOKENS = 5000;

export const similarity = defineRule({
  description: 'Measures how like the reference a pair is, by tokens and by embeddings',
  revision: 1,
  settings: {},
  inputs: {
    pair: { description: 'Give it pair.json of one post.' },
    reference: REFERENCE,
  },
  out: ['similarity.json'],

  async run(step) {
    const pair = await readRecord<Pair>(step.files('pair'), 'pair.json', 'check');
    const { programs, in_question } = await referenceIn(step);
    await pythonParser();
    const [tokens, embeddings]: [number[], number[]] = [[], []];
    for (const side of SIDES) {
      const [own, given] = [pair[side].program, programs[side]];
      if (!own || !given || given.damaged || (side === 'buggy' && in_question)) continue;
      tokens.push(byTokens(own.code, given.code));
      if (step.profile)
        embeddings.push(cosine(await vectorOf(step, own.code), await vectorOf(step, given.code)));
    }
    writeJson(step, 'similarity.json', {
      by_tokens: roundedMean(tokens),
      by_embeddings: roundedMean(embeddings),
    } satisfies Similarity);
  },
});

/** The share of all tokens that are in the longest sequence that both have. Comments do not count. */
function byTokens(a: string, b: string): number {
  const [one = [], other = []] = [a, b].map((code) =>
    parsePython(code)
      .all()
      .flatMap((node) => (node.children.length === 0 ? node.text : []))
      .slice(0, MOST_TOKENS),
  );
  const shared = diffArrays(one, other).reduce(
    (sum, part) => sum + (part.added || part.removed ? 0 : part.count),
    0,
  );
  return (2 * shared) / (one.length + other.length || 1);
}

/** Of as much of its start as the model takes. */
async function vectorOf(step: RuleContext<unknown>, text: string): Promise<readonly number[]> {
  const vector = await step.embed(text);
  if (!vector && text.length < 100) throw new Error('the embedding model takes no text, however short');
  return vector ?? vectorOf(step, text.slice(0, text.length / 2));
}

function cosine(a: readonly number[], b: readonly number[]): number {
  const dot = (x: readonly number[], y: readonly number[]): number =>
    x.reduce((sum, value, at) => sum + value * (y[at] ?? 0), 0);
  return dot(a, b) / (Math.sqrt(dot(a, a) * dot(b, b)) || 1);
}
