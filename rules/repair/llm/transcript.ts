// Writes what a model or an outside agent did to transcript.json and transcript.md.

import { printable, type Workspace } from '../../../src/index.js';
import { writeJson } from '../../lib/json.js';
import { fenced } from '../../lib/llm-text.js';
import type { Checkpoints } from '../../notebook/index.js';

export interface TranscriptStep {
  /** Under the methods file and cell, the request of this round. */
  readonly asked?: string;
  /** What the model wrote beside its call. */
  readonly said: string;
  /** Empty if the reply called none. */
  readonly tool: string;
  readonly arguments: Readonly<Record<string, string>>;
  /** What the model was told, with the reviewer's and the user's words. */
  readonly result: string;
}

export interface Transcript {
  readonly format: 1;
  readonly opening: string;
  readonly steps: readonly TranscriptStep[];
  readonly ending: string;
  /** Null where no action is undone. */
  readonly checkpoints: Checkpoints | null;
}

/** All that a model or a notebook wrote is fenced, so that it stays text in a viewer. */
export function saveTranscript(step: Workspace, transcript: Transcript): void {
  const { opening, steps, ending, checkpoints } = transcript;
  const text = (words: string): string[] => (words.trim() === '' ? [] : [fenced(words.trim(), 'text')]);
  const parts = steps.flatMap(({ asked, said, tool, arguments: { code, ...rest }, result }, index) => [
    `## ${index + 1}. ${tool.replace(/\W/g, '').slice(0, 40) || 'no call'}`,
    ...(asked === undefined ? [] : ['It was asked:', ...text(asked), 'It replied:']),
    ...text(
      [
        said,
        ...Object.entries(rest).flatMap(([name, value]) =>
          value && value !== said ? `${name}: ${value}` : [],
        ),
      ].join('\n'),
    ),
    ...(code === undefined ? [] : [fenced(code, 'python')]),
    asked === undefined ? 'It was told:' : 'What came of it:',
    ...text(result),
  ]);
  const how = checkpoints?.reason ? `running cells again (${checkpoints.reason})` : 'forks of the kernel';
  const page = [
    "# The model's transcript",
    ...(checkpoints ? [`Actions were undone by ${how}.`] : []),
    ...text(opening),
    ...parts,
    '## The end',
    ending,
  ];
  writeJson(step, 'transcript.json', transcript);
  step.write('transcript.md', printable(`${page.join('\n\n')}\n`));
}
