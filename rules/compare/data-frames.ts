// A pandas table, from the HTML that it is shown as.

/** Its columns may have been reordered, and more or fewer of its rows shown. */
export interface Frame {
  /** Its cells, by the labels of their row and column. */
  readonly grid: ReadonlyMap<string, string>;
  readonly cut: boolean;
}

interface Cell {
  readonly text: string;
  readonly heads: boolean;
}

type Tidy = (text: string) => string;

const LONGEST_LABEL = 1000;

/** Undefined for anything but one such table. */
export function frameIn(html: string, tidy: Tidy): Frame | undefined {
  const start = html.indexOf('class="dataframe"');
  if (start < 0 || html.split('<table').length > 2) return undefined;
  const [header, body] = ['thead', 'tbody'].map((tag) => {
    const from = html.indexOf(`<${tag}>`, start);
    const to = html.indexOf(`</${tag}>`, from);
    return from < 0 || to < 0 ? undefined : rowsIn(html.slice(from, to), tidy);
  });
  if (!header || !body) return undefined;
  const names: string[] = [];
  for (const row of header)
    for (const [column, { text }] of row.entries()) names[column] = `${names[column] ?? ''} ${text}`;
  const grid = new Map<string, string>();
  const counts = new Map<string, number>();
  let cut = false;
  for (const row of body) {
    const label = row
      .flatMap((cell) => (cell.heads ? cell.text : []))
      .join(' ')
      .slice(0, LONGEST_LABEL);
    counts.set(label, (counts.get(label) ?? 0) + 1);
    for (const [column, { text, heads }] of row.entries()) {
      const name = names[column]?.slice(0, LONGEST_LABEL).trim() ?? '';
      cut ||= text === '...';
      if (!heads && text !== '...') grid.set(`${label}#${counts.get(label)}\t${name}`, text);
    }
  }
  return { grid, cut };
}

/** With each cell repeated over the rows and columns that it spans. Undefined if that outgrows the text. */
function rowsIn(html: string, tidy: Tidy): Cell[][] | undefined {
  const written = html.split('</tr>').slice(0, -1);
  const rows = written.map((): Cell[] => []);
  let room = html.length;
  for (const [index, row] of written.entries()) {
    let column = 0;
    for (const [, tag, attributes = '', inner = ''] of row.matchAll(
      /<(t[dh])\b([^<>]*)>(.*?)(?:<\/\1>|$)/gs,
    )) {
      const [down = 1, across = 1] = [/rowspan="(\d+)"/, /colspan="(\d+)"/].map((span) =>
        Math.max(1, Number(span.exec(attributes)?.[1] ?? 1)),
      );
      const text = inner
        .replace(/<[^<>]*>/g, '')
        .replaceAll('&lt;', '<')
        .replaceAll('&gt;', '>')
        .replaceAll('&amp;', '&');
      const cell = { text: tidy(text).trim(), heads: tag === 'th' };
      while (rows[index]?.[column]) column++;
      for (const line of rows.slice(index, index + down)) {
        room -= across + Math.max(0, column - line.length);
        if (room < 0) return undefined;
        for (let at = column; at < column + across; at++) line[at] = cell;
      }
    }
  }
  return rows.map((row) => Array.from(row, (cell) => cell ?? { text: '', heads: false }));
}

/** All of a table's HTML but its styles and the tags that only lay it out. */
export function wholeTextOf(html: string): string {
  return html
    .split('</style>')
    .map((part) => part.split('<style', 1)[0])
    .join('')
    .replace(/<t[dh]\b([^<>]*)>/g, (_all, attributes: string) => {
      const spans = attributes.match(/(row|col)span="\d+"/g) ?? [];
      return ` | ${spans.sort().join(' ')} `;
    })
    .replace(/<\/t[dh]>/g, '\n')
    .replace(/<\/tr>/g, '||\n')
    .replace(/<\/?(div|table|thead|tbody|tr|p|strong)\b[^<>]*>/g, ' ');
}
