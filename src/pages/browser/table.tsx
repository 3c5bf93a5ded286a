// A table that sorts and filters. Only a page of its rows is in the document at a time.

import { h, type VNode } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import type { BlockOf, Column, Datum } from '../../api/blocks.js';
import { naturally } from '../../text/order.js';
import { useChoices } from './address.js';
import { textOf, Value } from './datum.js';

type Row = readonly Datum[];

const PAGE = 100;
/** A table of up to this many rows gets no filter. */
const SHORT = 12;
const MOST_CHOICES = 12;
const NUMBER = /^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?)$/i;
/** As pandas, R and JSON write a number that is missing. */
const MISSING = /^(-?nan|<?na>?|n\/a|null|none)$/i;

export function Table({ columns, rows, stacked }: BlockOf<'table'>): VNode {
  const [choices, choose] = useChoices();
  // In the address, a table goes by the name of its first column.
  const keyOf = (what: string): string => `${columns[0]?.name}.${what}`;
  const chosen = (what: string): string => choices.get(keyOf(what)) ?? '';
  const scroller = useRef<HTMLDivElement>(null);
  const set = (what: string, value: string): void => {
    choose((next) => {
      for (const each of ['page', what]) next.delete(keyOf(each));
      if (value !== '') next.set(keyOf(what), value);
    });
    scroller.current?.scrollTo({ top: 0 });
  };
  const turnTo = (page: number): void => {
    set('page', page > 0 ? String(page + 1) : '');
    const frame = scroller.current?.parentElement;
    if (frame && frame.getBoundingClientRect().top < 0) frame.scrollIntoView();
  };

  const query = chosen('filter');
  const page = Math.max(0, Math.trunc(Number(chosen('page')) || 1) - 1);
  const sign = chosen('down') === '' ? 1 : -1;
  const sortedBy = columns.findIndex(
    ({ name }) => name !== '' && name === (chosen('down') || chosen('sort')),
  );
  const filters = columns.map(({ name }) => chosen(`only.${name}`));
  const picked = JSON.stringify(filters);

  const kinds = useMemo(() => columns.map((column, at) => kindOf(rows, at, column)), [columns, rows]);
  const sorted = useMemo(() => {
    const all = sortedBy < 0 ? rows : inOrder(rows, sortedBy, sign, kinds[sortedBy]?.numeric ?? false);
    return all.map((row) => ({ row, text: '' }));
  }, [rows, sortedBy, sign, kinds]);
  const found = useMemo(() => {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    const wanted: string[] = JSON.parse(picked);
    return sorted.filter((entry) => {
      if (wanted.some((text, at) => text !== '' && textOf(entry.row[at]) !== text)) return false;
      if (words.length > 0) entry.text ||= searchedText(entry.row, columns);
      return words.every((word) => entry.text.includes(word));
    });
  }, [sorted, query, picked, columns]);

  const first = PAGE * Math.min(page, Math.max(0, Math.ceil(found.length / PAGE) - 1));
  const shown = found.slice(first, first + PAGE);
  const sortBy = (column: number): void => {
    const isDown = column === sortedBy && sign > 0;
    set(isDown ? 'sort' : 'down', '');
    set(isDown ? 'down' : 'sort', columns[column]?.name ?? '');
  };
  const classOf = (at: number): string =>
    kinds[at]?.numeric || columns[at]?.unit ? 'number' : kinds[at]?.long ? 'long' : '';
  const cellOf = (row: Row, at: number): VNode => (
    <td class={classOf(at)} data-column={columns[at]?.name} data-empty={textOf(row[at]) === '' || undefined}>
      <Value datum={row[at]} unit={columns[at]?.unit} />
    </td>
  );
  return (
    <div class={`table card ${stacked ? 'stacked' : ''}`}>
      {(rows.length > SHORT || found.length < rows.length) && (
        <div class="tools">
          <input
            type="search"
            placeholder="Filter"
            aria-label="Filter the rows"
            value={query}
            onInput={(event) => set('filter', event.currentTarget.value)}
          />
          {columns.map(({ name }, at) => {
            const menu = [...new Set([...(kinds[at]?.choices ?? []), filters[at] ?? ''])].filter(Boolean);
            return (
              (menu.length > 1 || filters[at]) && (
                <select
                  key={name}
                  aria-label={name}
                  value={filters[at] ?? ''}
                  onChange={(event) => set(`only.${name}`, event.currentTarget.value)}
                >
                  <option value="">{name}: all</option>
                  {menu.map((choice) => h('option', { value: choice }, choice))}
                </select>
              )
            );
          })}
          <span class="pager">
            <output class="quiet">
              {found.length > PAGE
                ? `${textOf(first + 1)}–${textOf(first + shown.length)} of ${textOf(found.length)}`
                : `${found.length} of ${textOf(rows.length)}`}
            </output>
            {found.length > PAGE && (
              <>
                <button
                  type="button"
                  aria-label="Previous rows"
                  disabled={first === 0}
                  onClick={() => turnTo(first / PAGE - 1)}
                >
                  ‹
                </button>
                <button
                  type="button"
                  aria-label="Next rows"
                  disabled={first + PAGE >= found.length}
                  onClick={() => turnTo(first / PAGE + 1)}
                >
                  ›
                </button>
              </>
            )}
          </span>
        </div>
      )}
      <div class="scroller" ref={scroller}>
        <table>
          <thead>
            <tr>
              {columns.map(({ name }, column) => {
                const way = sign > 0 ? 'ascending' : 'descending';
                return (
                  <th key={name} class={classOf(column)} aria-sort={column === sortedBy ? way : undefined}>
                    <button type="button" onClick={() => sortBy(column)}>
                      {name}
                    </button>
                  </th>
                );
              })}
            </tr>
          </thead>
          <tbody>
            {shown.map(({ row }) =>
              h(
                'tr',
                null,
                columns.map((_column, at) => cellOf(row, at)),
              ),
            )}
          </tbody>
        </table>
      </div>
    </div>
  );
}

function rawText(datum: Datum | undefined): string {
  return typeof datum === 'number' ? String(datum) : textOf(datum);
}

/** What the reader sees, or can open. A large number is also found without its commas. */
function searchedText(row: Row, columns: readonly Column[]): string {
  const texts = row.flatMap((datum, at) => {
    const text = textOf(datum, columns[at]?.unit);
    if (typeof datum === 'number') return [text, text.replaceAll(',', '')];
    return typeof datum === 'object' ? [text, datum?.note ?? '', datum?.more ?? ''] : text;
  });
  return texts.join('\n').toLowerCase();
}

/** A column of a few badges, or of yes and no, gets a menu of its own. */
function kindOf(
  rows: readonly Row[],
  at: number,
  { hasMenu }: Column,
): { numeric: boolean; long: boolean; choices: string[] } {
  const data = rows.map((row) => row[at] ?? '').filter((datum) => datum !== '');
  const isChoice = (datum: Datum): boolean =>
    typeof datum === 'boolean' || (typeof datum === 'object' && !!datum?.tone);
  const choices = new Set(hasMenu || data.every(isChoice) ? data.map(rawText) : []);
  const present = data.map(rawText).filter((text) => !MISSING.test(text));
  return {
    numeric: present.length > 0 && present.every((text) => NUMBER.test(text)),
    long: data.some((datum) => rawText(datum).length > 36),
    choices: hasMenu || choices.size <= MOST_CHOICES ? [...choices].sort() : [],
  };
}

/** Empty cells and missing numbers come last, either way. */
function inOrder(rows: readonly Row[], column: number, sign: number, numeric: boolean): Row[] {
  const numberIn = (text: string): number => Number(text.replace(/inf\w*/i, 'Infinity'));
  return rows
    .map((row) => ({ row, text: rawText(row[column]).replace(MISSING, numeric ? '' : '$&') }))
    .sort(({ text: a }, { text: b }) =>
      a === '' || b === ''
        ? Number(a === '') - Number(b === '')
        : sign * (numeric ? numberIn(a) - numberIn(b) || 0 : naturally(a, b)),
    )
    .map(({ row }) => row);
}
