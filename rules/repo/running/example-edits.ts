// Carries the edits that `revive` made to a document's examples back into that document.

import { diffArrays } from 'diff';
import { withoutTabs } from '../planning/readme-blocks.js';

const DOCTEST_PROMPT = /(>>>|\.\.\.) $/;

/**
 * `before` and `after` are the code of each example. Undefined if one that was edited is not found in the document.
 * The document's bytes are given as Latin-1, so that all others stay as they are.
 */
export function withEditedExamples(
  document: string,
  before: readonly string[],
  after: readonly string[],
): string | undefined {
  const lines = document.split('\n');
  const written = (code = ''): string[] =>
    Buffer.from(code)
      .toString('latin1')
      .split('\n')
      .map((line) => line.trimEnd())
      .filter(Boolean);
  let from = 0;
  for (const [at, code] of before.entries()) {
    const [old, fresh] = [written(code), written(after[at])];
    const places = placesOf(old, lines, from);
    if (!places && String(old) !== String(fresh)) return undefined;
    if (!places) continue;
    const first = lines[places[0] ?? 0] ?? '';
    const margin = first.trimEnd().slice(0, -(old[0]?.length ?? 0));
    const dressed = (line: string): string =>
      margin.replace(
        DOCTEST_PROMPT,
        /^(\s|[)\]}]|(else|elif|except|finally)\b)/.test(line) ? '... ' : '>>> ',
      ) +
      line +
      (first.endsWith('\r') ? '\r' : '');
    let [index, shift] = [0, 0];
    for (const { value, added, removed } of diffArrays(old, fresh)) {
      if (added)
        lines.splice(
          (index === 0 ? (places[0] ?? 0) : (places[index - 1] ?? 0) + 1) + shift,
          0,
          ...value.map(dressed),
        );
      if (added) shift += value.length;
      for (const _line of added ? [] : value) {
        if (removed) lines.splice((places[index] ?? 0) + shift--, 1);
        index++;
      }
    }
    from = (places.at(-1) ?? 0) + shift + 1;
  }
  return lines.join('\n');
}

/** The numbers of the first lines from `from` on that end with the code's lines, with only blank ones between them. */
function placesOf(code: readonly string[], lines: readonly string[], from: number): number[] | undefined {
  const filled = lines.flatMap((line, at) => (at >= from && !/^\s*(>>>|\.\.\.)?\s*$/.test(line) ? at : []));
  const holds = (at: number | undefined, line: string): boolean => {
    const text = withoutTabs(lines[at ?? -1] ?? '').trimEnd();
    return text.endsWith(line) && /^[\s>]*(\.\.\. )?$/.test(text.slice(0, -line.length));
  };
  const start = filled.findIndex((_place, index) =>
    code.every((line, at) => holds(filled[index + at], line)),
  );
  return start < 0 || code.length === 0 ? undefined : filled.slice(start, start + code.length);
}
