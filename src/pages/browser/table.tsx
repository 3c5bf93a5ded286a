// A table that sorts and filters. Only a page of its rows is in the document at a time.

import { h, type VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { BlockOf, Datum } from '../../api/blocks.js';
import { textOf, Value } from './datum.js';

type Row = readonly Datum[];
type Order = { readonly column: number; readonly sign: 1 | -1 };

const PAGE = 100;
/** A table of up to this many rows gets no filter. */
const SHORT = 12;
const MOST_CHOICES = 12;
const NUMBER = /^[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|Infinity|NaN)$/;
const COLLATOR = new Intl.Collator('en', { numeric: true });

export function Table({ columns, rows }: BlockOf<'table'>): VNode {
  const [query, setQuery] = useState('');
  const [filters, setFilters] = useState<Readonly<Record<string, string>>>({});
  const [order, setOrder] = useState<Order>();
  const [page, setPage] = useState(0);

  const kinds = useMemo(() => columns.map((_column, at) => kindOf(rows, at)), [columns, rows]);
  const sorted = useMemo(() => {
    const all = order ? inOrder(rows, order, kinds[order.column]?.numeric ?? false) : rows;
    return all.map((row) => ({ row, text: '' }));
  }, [rows, order, kinds]);
  const found = useMemo(() => {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    const picked = Object.entries(filters).filter(([, text]) => text !== '');
    return sorted.filter((entry) => {
      if (picked.some(([at, text]) => textOf(entry.row[Number(at)]) !== text)) return false;
      if (words.length > 0) entry.text ||= entry.row.map(rawText).join('\n').toLowerCase();
      return words.every((word) => entry.text.includes(word));
    });
  }, [sorted, query, filters]);

  const first = PAGE * Math.min(page, Math.max(0, Math.ceil(found.length / PAGE) - 1));
  const shown = found.slice(first, first + PAGE);
  const fromTop = (change: () => void): void => {
    change();
    setPage(0);
  };
  const classOf = (at: number): string =>
    kinds[at]?.numeric || columns[at]?.unit ? 'number' : kinds[at]?.long ? 'long' : '';
  const cellOf = (row: Row, at: number): VNode => (
    <td class={classOf(at)}>
      <Value datum={row[at]} unit={columns[at]?.unit} />
    </td>
  );
  return (
    <div class="table card">
      {(rows.length > SHORT || found.length < rows.length) && (
        <div class="tools">
          <input
            type="search"
            placeholder="Filter"
            aria-label="Filter the rows"
            value={query}
            onInput={(event) => fromTop(() => setQuery(event.currentTarget.value))}
          />
          {columns.map(({ name }, at) => {
            const choices = [...new Set([...(kinds[at]?.choices ?? []), filters[at] ?? ''])].filter(Boolean);
            return (
              (choices.length > 1 || filters[at]) && (
                <select
                  key={name}
                  aria-label={name}
                  value={filters[at] ?? ''}
                  onChange={(event) =>
                    fromTop(() => setFilters({ ...filters, [at]: event.currentTarget.value }))
                  }
                >
                  <option value="">{name}: all</option>
                  {choices.map((choice) => h('option', { value: choice }, choice))}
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
                  onClick={() => setPage(first / PAGE - 1)}
                >
                  ‹
                </button>
                <button
                  type="button"
                  aria-label="Next rows"
                  disabled={first + PAGE >= found.length}
                  onClick={() => setPage(first / PAGE + 1)}
                >
                  ›
                </button>
              </>
            )}
          </span>
        </div>
      )}
      <div class="scroller">
        <table>
          <thead>
            <tr>
              {columns.map(({ name }, column) => {
                const sign = order?.column === column ? order.sign : undefined;
                return (
                  <th
                    key={name}
                    class={classOf(column)}
                    aria-sort={sign && (sign > 0 ? 'ascending' : 'descending')}
                  >
                    <button
                      type="button"
                      onClick={() => fromTop(() => setOrder({ column, sign: sign === 1 ? -1 : 1 }))}
                    >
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

/** A column of a few badges, or of yes and no, gets a menu of its own. */
function kindOf(rows: readonly Row[], at: number): { numeric: boolean; long: boolean; choices: string[] } {
  const data = rows.map((row) => row[at] ?? '').filter((datum) => datum !== '');
  const isChoice = (datum: Datum): boolean =>
    typeof datum === 'boolean' || (typeof datum === 'object' && !!datum?.tone);
  const choices = new Set(data.every(isChoice) ? data.map(rawText) : []);
  return {
    numeric:
      data.length > 0 && data.every((datum) => typeof datum === 'number' || NUMBER.test(rawText(datum))),
    long: data.some((datum) => rawText(datum).length > 36),
    choices: choices.size <= MOST_CHOICES ? [...choices].sort() : [],
  };
}

/** Empty cells and NaN come last, either way. */
function inOrder(rows: readonly Row[], { column, sign }: Order, numeric: boolean): Row[] {
  return rows
    .map((row) => ({ row, text: rawText(row[column]).replace(/^NaN$/, numeric ? '' : 'NaN') }))
    .sort(({ text: a }, { text: b }) =>
      a === '' || b === ''
        ? Number(a === '') - Number(b === '')
        : sign * (numeric ? Number(a) - Number(b) : COLLATOR.compare(a, b)),
    )
    .map(({ row }) => row);
}
