// Compares two values part by part, and gives the first part that differs.

import { AGREES, type Change, changed, combined, type Finding, isAgreement, skipped } from '../findings.js';
import { compareTexts } from '../text/compare-texts.js';
import { isWithinNoise } from '../tolerance.js';
import {
  type Data,
  type Entries,
  isList,
  isNumber,
  type Structure,
  show,
  showApart,
  structureOf,
} from './data.js';
import { compareNumbers, largestIn, largestOfEach, type NumberOptions, SINGLE_ROUNDING } from './numbers.js';
import { inOrderOf, keyOf, withoutPairs } from './ordering.js';

export interface DataOptions extends NumberOptions {
  /** What a change is reported as. */
  readonly kind: Change['kind'];
  /** The words that the place of a change starts with. */
  readonly where: string;
}

/** A part of the old value, of the new one, and of a second run of the old one if there was such a run. */
interface Sides<T> {
  readonly old: T;
  readonly now: T;
  readonly twin: Data | undefined;
}

interface Place {
  readonly words: string;
  /** The largest number beside it, or for a figure's points the largest of each coordinate. */
  readonly scale: number | readonly number[];
}

const MOST_UNORDERED = 2000;
/** pandas 2 gives these names to what used to have its column's. */
const AUTOMATIC_NAMES = ['count', 'proportion'];
const PLACEHOLDER = /^warn$|deprecated/;
const TIMING = /time|second|duration|elapsed/i;

/** `twin` is the old value in a second run. What differs there is noise. */
export function compareData(old: Data, now: Data, twin: Data | undefined, options: DataOptions): Finding {
  return new DataComparison(options).compare({ old, now, twin }, { words: options.where, scale: 0 });
}

class DataComparison {
  constructor(private readonly options: DataOptions) {}

  compare(sides: Sides<Data>, place: Place): Finding {
    const { old, now } = sides;
    if (old === now) return AGREES;
    if (isNumber(old) && isNumber(now)) return this.numbers({ ...sides, old, now }, place);
    if (isList(old) && isList(now)) return this.lists({ ...sides, old, now }, place);
    const [a, b] = [structureOf(old), structureOf(now)];
    for (const each of [a, b]) if (each?.kind === 'unread') return skipped('unread', each.name);
    const [before, after] = [old, now].map((each) => (isList(each) ? each : itemsOf(each)));
    // Python 2 gave a dictionary's keys as a list.
    if (before && after) return this.sets({ ...sides, old: before, now: after }, place);
    if (a?.kind === 'printed' || b?.kind === 'printed') return this.printed(sides, place);
    if (a?.kind === 'map' && b?.kind === 'map')
      return this.maps({ ...sides, old: a.entries, now: b.entries }, place, '');
    if (a?.kind === 'table' && b?.kind === 'table') return this.tables({ ...sides, old: a, now: b }, place);
    if (a?.kind === 'settings' && b?.kind === 'settings')
      return this.settings({ ...sides, old: a, now: b }, place);
    if (a?.kind === 'marks' && b?.kind === 'marks')
      return this.marks({ ...sides, old: a.rows, now: b.rows }, place);
    if (a?.kind === 'large' && b?.kind === 'large') return this.large({ ...sides, old: a, now: b }, place);
    return a?.kind === 'plot' && b?.kind === 'plot' ? AGREES : this.differ(sides, place);
  }

  private agree(old: Data, now: Data, scale: Place['scale'] = 0): boolean {
    return isAgreement(this.compare({ old, now, twin: undefined }, { words: '', scale }));
  }

  /** A difference, unless the reference's two runs differ here too. */
  private differ({ old, now, twin }: Sides<Data>, place: Place, shown = showApart(old, now)): Finding {
    if (twin !== undefined && !this.agree(old, twin, place.scale))
      return typeof old === 'string' && typeof now === 'string'
        ? { ...AGREES, hasNoise: true }
        : skipped('unseeded');
    return changed({ kind: this.options.kind, where: place.words, old: shown[0] ?? '', new: shown[1] ?? '' });
  }

  private numbers(sides: Sides<number | bigint | boolean>, place: Place): Finding {
    const { old, now, twin } = sides;
    const found = compareNumbers(old, now, Number(place.scale), this.options);
    if (found !== 'differs') return found === 'same' ? AGREES : skipped(found);
    const varies = isNumber(twin) && !this.agree(old, twin, place.scale);
    if (varies && (TIMING.test(place.words) || isWithinNoise(Number(old), Number(twin), Number(now))))
      return { ...AGREES, hasNoise: true };
    return this.differ(sides, place);
  }

  private printed(sides: Sides<Data>, place: Place): Finding {
    const textOf = (data: Data | undefined): string | undefined => {
      const structure = structureOf(data);
      return structure?.kind === 'printed' ? structure.text : data === undefined ? undefined : show(data);
    };
    const found = compareTexts(
      textOf(sides.old) ?? '',
      textOf(sides.now) ?? '',
      textOf(sides.twin),
      this.options.tolerance,
    );
    const changes = found.changes.map((change) => ({
      ...change,
      kind: this.options.kind,
      where: place.words,
    }));
    return { ...found, hasContent: true, changes };
  }

  private lists(sides: Sides<readonly Data[]>, place: Place, nameOf?: (at: number) => string): Finding {
    const { old, now, twin } = sides;
    if (old.length !== now.length)
      return this.differ(
        sides,
        place,
        [old, now].map((list) => `${list.length} values: ${show(list)}`),
      );
    const scale = place.scale || (this.options.kind === 'figure' && largestOfEach(old)) || largestIn(old);
    const scaleAt = (at: number): Place['scale'] =>
      typeof scale === 'number' || isList(old[at]) ? scale : (scale[at] ?? 0);
    const twins = isList(twin) && twin.length === old.length ? twin : undefined;
    const found: Finding[] = [];
    for (const [at, each] of old.entries()) {
      const other = now[at] ?? null;
      if (each === other) continue;
      const words = nameOf ? within(place.words, nameOf(at)) : `${place.words}[${at}]`;
      const finding = this.compare(
        { old: each, now: other, twin: twins?.[at] },
        { words, scale: scaleAt(at) },
      );
      // Where most of a list varies, some of it agrees between two runs by chance.
      if (
        finding.changes.length > 0 &&
        twin !== undefined &&
        (!twins || this.mostlyVary(old, twins, scaleAt(at)))
      )
        return skipped('unseeded');
      if (finding.changes.length > 0) return finding;
      if (finding !== AGREES && found.length < MOST_UNORDERED) found.push(finding);
    }
    return found.length > 0 ? combined(found) : AGREES;
  }

  private mostlyVary(old: readonly Data[], twin: readonly Data[], scale: Place['scale']): boolean {
    const varying = old.filter((each, at) => isNumber(each) && !this.agree(each, twin[at] ?? null, scale));
    return old.length > 4 && varying.length > old.length / 3;
  }

  private sets(sides: Sides<readonly Data[]>, place: Place): Finding {
    const [unmatched, left] = withoutPairs(sides.old, sides.now, (old, now) => this.agree(old, now));
    if (unmatched.length + left.length === 0) return AGREES;
    const twin = sides.twin === undefined ? undefined : isList(sides.twin) ? sides.twin : itemsOf(sides.twin);
    if (unmatched.length !== left.length) {
      const shown = [unmatched, left].map(
        (own, side) =>
          `${(side ? sides.now : sides.old).length} in all${own.length > 0 ? `, with ${show(own[0])}` : ''}`,
      );
      return this.differ({ ...sides, old: { kind: 'set', items: sides.old } }, place, shown);
    }
    const compareOne = (old: Data, at: number): Finding => {
      const position = sides.old.indexOf(old);
      const words =
        sides.old.length > 1 && this.options.kind === 'figure'
          ? `${place.words} ${position + 1}`
          : place.words;
      return this.compare(
        { old, now: left[at] ?? null, twin: twin && (twin[position] ?? null) },
        { ...place, words },
      );
    };
    return firstChangeOf(unmatched, compareOne);
  }

  /** `noun` goes before each key. */
  private maps(sides: Sides<Entries>, place: Place, noun: string, rowOf?: (at: number) => string): Finding {
    const [old, now, twin] = [sides.old, sides.now, entriesOf(sides.twin) ?? []].map(byKey);
    return firstChangeOf([...new Map([...(now ?? []), ...(old ?? [])])], ([key, [name]]) => {
      const [before, after, again] = [old, now, twin].map((entries) => entries?.get(key)?.[1]);
      const here = { words: within(place.words, show(name) && noun + show(name)), scale: 0 };
      if (before === undefined || after === undefined) {
        const varies = sides.twin !== undefined && (before === undefined) !== (again === undefined);
        const change = { kind: this.options.kind, where: here.words, old: show(before), new: show(after) };
        return varies ? skipped('unseeded') : changed(change);
      }
      return rowOf && isList(before) && isList(after)
        ? this.lists({ old: before, now: after, twin: again }, here, rowOf)
        : this.compare({ old: before, now: after, twin: again }, here);
    });
  }

  /** Columns are matched by name. */
  private tables(sides: Sides<Structure & { kind: 'table' }>, place: Place): Finding {
    const { old, now } = sides;
    const twin = structureOf(sides.twin);
    const [before, after] = [old, now].map(({ names }) =>
      names.filter((name) => !AUTOMATIC_NAMES.includes(name)),
    );
    if (before?.length && after?.length && !before.some((name) => after.includes(name)))
      return this.differ(sides, { ...place, words: within(place.words, 'its name') }, [
        before.join(', '),
        after.join(', '),
      ]);
    if (isList(old.rows) && isList(now.rows) && old.rows.length !== now.rows.length) {
      const counts = [old.rows, now.rows].map(({ length }) => String(length));
      return this.differ(sides, { ...place, words: within(place.words, 'its number of rows') }, counts);
    }
    const rowOf = (at: number): string => `row ${show(isList(old.rows) ? old.rows[at] : BigInt(at))}`;
    const columns = (table: typeof now): Finding =>
      this.maps({ old: old.columns, now: table.columns, twin: sides.twin }, place, 'column ', rowOf);
    const rows = this.compare(
      { old: old.rows, now: now.rows, twin: twin?.kind === 'table' ? twin.rows : sides.twin },
      { words: within(place.words, 'its row labels'), scale: 0 },
    );
    if (rows.changes.length === 0) return combined([rows, columns(now)]);
    const reordered = inOrderOf(old, now);
    if (!reordered) return rows;
    const byLabel = columns(reordered);
    // Sorting leaves rows with equal values in any order.
    if (!isAgreement(byLabel) || isAgreement(columns(now))) return byLabel;
    const where = within(place.words, 'the order of its rows');
    return changed({ kind: this.options.kind, where, old: show(old.rows), new: show(now.rows) });
  }

  private settings(sides: Sides<Structure & { kind: 'settings' }>, place: Place): Finding {
    const { old, now, twin } = sides;
    if (old.name !== now.name) return this.differ(sides, place);
    const [before, after] = [byKey(old.entries), byKey(now.entries)];
    const shared = ([key]: Entries[number]): boolean => {
      const [name, was] = [show(key), before.get(keyOf(key))?.[1]];
      // A repair may spell out an old default that was only a placeholder.
      const isDefault =
        old.defaults.includes(name) &&
        (now.defaults.includes(name) || name === 'cv' || PLACEHOLDER.test(show(was)));
      return was !== undefined && after.has(keyOf(key)) && !isDefault;
    };
    return this.maps({ old: old.entries.filter(shared), now: now.entries.filter(shared), twin }, place, '');
  }

  private marks({ old, now, twin }: Sides<readonly Data[]>, place: Place): Finding {
    const structure = structureOf(twin);
    const again = structure?.kind === 'marks' ? structure.rows : twin;
    const found = this.lists({ old, now, twin: again }, place);
    if (found.changes.length === 0) return found;
    // The rows are sorted, so one that has changed has also moved.
    const scale = largestOfEach(old);
    const lone = (own: readonly Data[], others: readonly Data[]): string => {
      const first = own.findIndex((row, at) => !this.agree(row, others[at] ?? null, scale));
      const row = own
        .slice(Math.max(0, first), first + MOST_UNORDERED / 10)
        .find(
          (each) =>
            !others.slice(first, first + MOST_UNORDERED).some((other) => this.agree(each, other, scale)),
        );
      return `${own.length} in all${row === undefined ? '' : `, with ${describeMark(row, place.words)}`}`;
    };
    return changed({ kind: this.options.kind, where: place.words, old: lone(old, now), new: lone(now, old) });
  }

  private large(sides: Sides<Structure & { kind: 'large' }>, place: Place): Finding {
    const { old, now } = sides;
    if (
      old.digest === now.digest ||
      (old.rounded === now.rounded && this.options.tolerance >= SINGLE_ROUNDING)
    )
      return this.compare({ old: old.sample, now: now.sample, twin: undefined }, place);
    const twin = structureOf(sides.twin);
    const words = within(place.words, `a sample of its ${old.size} values`);
    const sampled = {
      old: old.sample,
      now: now.sample,
      twin: twin?.kind === 'large' ? twin.sample : sides.twin,
    };
    const found =
      old.size === now.size ? this.compare(sampled, { words, scale: 0 }) : this.differ(sides, place);
    return found.changes.length > 0 ? found : skipped('size_limit', 'a million numbers in one value');
  }
}

function firstChangeOf<T>(parts: readonly T[], compare: (part: T, at: number) => Finding): Finding {
  const found: Finding[] = [AGREES];
  for (const [at, part] of parts.entries()) {
    const finding = compare(part, at);
    if (finding.changes.length > 0) return finding;
    if (finding !== AGREES) found.push(finding);
  }
  return combined(found);
}

/** A key that is repeated, as a column's name can be, is numbered. */
function byKey(entries: Entries): Map<string, Entries[number]> {
  const found = new Map<string, Entries[number]>();
  const counts = new Map<string, number>();
  for (const entry of entries) {
    const key = keyOf(entry[0]);
    const count = counts.get(key) ?? 0;
    counts.set(key, count + 1);
    found.set(count > 0 ? `${key}\0${count}` : key, entry);
  }
  return found;
}

function itemsOf(data: Data): readonly Data[] | undefined {
  const structure = structureOf(data);
  return structure?.kind === 'set' ? structure.items : undefined;
}

function entriesOf(data: Data | undefined): Entries | undefined {
  const structure = structureOf(data);
  if (structure?.kind === 'table') return structure.columns;
  return structure?.kind === 'map' || structure?.kind === 'settings' ? structure.entries : undefined;
}

function within(outer: string, inner: string): string {
  return [outer, inner].filter(Boolean).join(', ');
}

/** figures.py gives a bar's two corners, and a point's coordinates before its colour value, size and label. */
function describeMark(row: Data, words: string): string {
  if (!isList(row)) return show(row);
  const point = (coordinates: readonly Data[]): string => `(${coordinates.map(show).join(', ')})`;
  if (words.endsWith('bars')) return `one from ${point(row.slice(0, 2))} to ${point(row.slice(2))}`;
  const [colour, size] = row.slice(-3);
  return `one at ${point(row.slice(0, -3))}${colour ? `, colour value ${show(colour)}` : ''}${size === 1 ? '' : `, size ${show(size)}`}`;
}
