// Reads the cells of an Excel workbook, without its styles and the time at which it was written.

import type { Data, Entries } from '../data/data.js';

/** `members` are those of its zip archive. */
export function readXlsx(members: Readonly<Record<string, Uint8Array>>): Data {
  const xml = (name: string): string => Buffer.from(members[name] ?? []).toString();
  const shared = elements(xml('xl/sharedStrings.xml'), 'si').map(({ inner }) => textIn(inner));
  const names = elements(xml('xl/workbook.xml'), 'sheet').map(({ tag }) => /\bname="([^"]*)"/.exec(tag)?.[1]);
  const cellsOf = (sheet: string): Entries =>
    elements(sheet, 'c').flatMap(({ tag, inner }): Entries => {
      const [place = '', type] = [/\br="(\w+)"/, /\bt="(\w+)"/].map((field) => field.exec(tag)?.[1]);
      const [formula, value = ''] = ['f', 'v'].map((name) => elements(inner, name)[0]?.inner);
      const text =
        formula ?? (type === 's' ? shared[Number(value)] : type === 'inlineStr' ? textIn(inner) : undefined);
      if (text === '' || (text === undefined && value === '')) return [];
      return [
        [
          `cell ${place}`,
          text ??
            (/^-?\d+$/.test(value) ? BigInt(value) : Number.isNaN(Number(value)) ? value : Number(value)),
        ],
      ];
    });
  const sheets = Object.keys(members).filter((name) => /^xl\/worksheets\/[^/]+\.xml$/.test(name));
  const nameOf = (file: string): string => `sheet ${names[Number(/\d+/.exec(file)?.[0]) - 1] ?? file}`;
  return {
    kind: 'map',
    entries: sheets.map((file) => [nameOf(file), { kind: 'map', entries: cellsOf(xml(file)) }]),
  };
}

/** None of the elements that are read here can hold another of its name. */
function elements(xml: string, name: string): { tag: string; inner: string }[] {
  return xml
    .split(new RegExp(`<${name}(?=[\\s/>])`))
    .slice(1)
    .map((part) => {
      const tag = part.slice(0, part.indexOf('>'));
      return { tag, inner: tag.endsWith('/') ? '' : part.slice(tag.length + 1, part.indexOf(`</${name}>`)) };
    });
}

function textIn(xml: string): string {
  return elements(xml, 't')
    .map(({ inner }) => inner)
    .join('');
}
