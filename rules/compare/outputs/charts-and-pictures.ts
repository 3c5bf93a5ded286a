// Compares lists of things that a cell showed: values, figures, charts and pictures.

import { compareData } from '../data/compare-data.js';
import type { Data } from '../data/data.js';
import { AGREES, type Change, changed, combined, type Finding, NO_FINDING, skipped } from '../findings.js';
import type { Picture } from './readable-outputs.js';

interface Lists<T> {
  readonly old: readonly T[];
  readonly now: readonly T[];
  /** From a second run of the reference. */
  readonly twin?: readonly T[] | undefined;
}

/** `noun` is what each is called in the report. */
export function compareInOrder(
  { old, now, twin }: Lists<Data>,
  kind: Change['kind'],
  noun: string,
  tolerance: number,
): Finding {
  if (old.length !== now.length)
    return twin && twin.length !== old.length
      ? skipped('unseeded')
      : changed({ kind, where: `the number of ${noun}s`, old: String(old.length), new: String(now.length) });
  return combined(
    old.map((each, at) => {
      const where = old.length > 1 ? `${noun} ${at + 1}` : `its ${noun}`;
      return compareData(each, now[at] ?? null, twin?.[at], { tolerance, kind, where });
    }),
  );
}

/** A picture may be of a chart, whose pixels change with its style. Unless `areImages`, those prove no difference. */
export async function comparePictures(
  { old, now, twin }: Lists<Picture>,
  areImages: boolean,
): Promise<Finding> {
  const notCompared = ({ type }: Picture): Finding =>
    /^image\/|pdf$|vega|bokeh|holoviews/.test(type) ? skipped('figure') : skipped('rich_output', type);
  if (old.length !== now.length) return combined([...old, ...now].map(notCompared));
  const found: Finding[] = [NO_FINDING];
  for (const [at, before] of old.entries()) {
    const after = now[at] ?? before;
    if (before.type === after.type && withoutSpaces(before) === withoutSpaces(after)) found.push(AGREES);
    else if (![before, after].every(({ type }) => /^image\/(png|jpeg)$/.test(type)))
      found.push(notCompared(before));
    else {
      const { comparePixels } = await import('../files/pixels.js');
      const [a, b] = [Buffer.from(before.content, 'base64'), Buffer.from(after.content, 'base64')];
      const pixels = comparePixels(a, b, 'image', `image ${at + 1}`);
      const isSteady =
        areImages &&
        (!twin || twin[at]?.content === before.content) &&
        !/matplotlib/i.test(b.toString('latin1', 0, 400));
      found.push(pixels === AGREES || (isSteady && pixels.changes.length > 0) ? pixels : skipped('figure'));
    }
  }
  return combined(found);
}

function withoutSpaces({ content }: Picture): string {
  return content.replace(/\s+/g, '');
}
