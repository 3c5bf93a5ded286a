// Reads and checks the catalogue of library changes: renamed and removed APIs, and changed defaults.
// docs/catalogue.md gives its format.

import { type Document, isNode, isSeq, LineCounter, parseDocument } from 'yaml';
import type { InputFile } from '../../src/index.js';
import { isRecord, listPackFiles, readPackFile } from '../../src/index.js';
import { firstLineOf } from '../lib/files/user-files.js';
import type { Json } from '../lib/json.js';
import { Pattern } from './syntax/pattern.js';

export interface Rewrite {
  readonly find: Pattern;
  readonly replace: Pattern;
}

export interface CatalogueEntry {
  /** For the diff: the library, its version, and what changed. */
  readonly reason: string;
  /** Old full names to new ones. Moving `a.b` also moves `a.b.c`. */
  readonly moves: ReadonlyMap<string, string>;
  /** Tried in order. */
  readonly rewrites: readonly Rewrite[];
  /** Regular expressions for the text of a string literal, and what replaces them. */
  readonly strings: readonly (readonly [RegExp, string])[];
  /** What the exception must match. Without it, the exception must name a word that the entry removes. */
  readonly error: RegExp | undefined;
  /** For a hole (a pattern's `$x`), what its text or its full name must match. */
  readonly only: ReadonlyMap<string, RegExp>;
  /** Python that must be true of the holes' values. */
  readonly when: string | undefined;
  /** For a silent change, Python that must be true at least once: the values show the change. */
  readonly shows: string | undefined;
  /** For a silent change, what the notebook's code must match somewhere for it to be looked for. */
  readonly mentions: RegExp | undefined;
  /** The code to change may be far from where the exception is raised. */
  readonly anywhere: boolean;
  /** The day from which the old code still ran, but did something else. */
  readonly silent: string | undefined;
  /** Statements that the new code needs. */
  readonly needs: string | undefined;
  /** Why the arguments or statements that it drops had no effect on the results. */
  readonly harmless: string | undefined;
  /** What the new code no longer does, in words for the user. */
  readonly loses: string | undefined;
  readonly isBuiltIn: boolean;
}

export const CATALOGUE_FILES = listPackFiles(new URL('./catalogue/', import.meta.url));

const FIELDS =
  'in why move rewrite strings error only when shows mentions anywhere silent needs harmless loses old before after'.split(
    ' ',
  );
/** What `$=` stands for in a pattern. */
const ASSIGNMENTS = '= += -= *= /= //= %= **= &= |= ^= <<= >>='.split(' ');
/** In the condition of a silent change, the value of the whole match. */
const RESULT = 'result';

let builtIn: CatalogueEntry[] | undefined;

/** The user's entries come first. Await `pythonParser` before this. */
export async function loadCatalogue(userFiles: readonly InputFile[]): Promise<CatalogueEntry[]> {
  const added = await Promise.all(userFiles.map(async (file) => readEntries(file.name, await file.text())));
  return [...added.flat(), ...builtInEntries()];
}

export function builtInEntries(): readonly CatalogueEntry[] {
  builtIn ??= CATALOGUE_FILES.flatMap((file) => readEntries(file.pathname, readPackFile(file))).map(
    (entry) => ({ ...entry, isBuiltIn: true }),
  );
  return builtIn;
}

export function readEntries(name: string, text: string): CatalogueEntry[] {
  const lineCounter = new LineCounter();
  const refuse = (at: number | undefined, message: string): never => {
    throw new Error(`${name}:${lineCounter.linePos(at ?? 0).line}: ${message}`);
  };
  let document: Document;
  try {
    // Every scalar stays text, so that `1.20` and `None` are what they say.
    document = parseDocument(text.replace(/\r\n?/g, '\n'), {
      lineCounter,
      schema: 'failsafe',
      merge: true,
      logLevel: 'error',
      prettyErrors: false,
    });
  } catch (error) {
    return refuse(0, firstLineOf(error));
  }
  const [syntaxError] = document.errors;
  if (syntaxError) refuse(syntaxError.pos[0], firstLineOf(syntaxError));
  const list = document.get('entries');
  if (!isSeq(list)) return refuse(0, 'a catalogue has a list under `entries`');
  return list.items.map((item) => {
    try {
      const fields: unknown = isNode(item) ? item.toJS(document) : undefined;
      if (!isRecord(fields)) throw new Error('an entry must be a map');
      return parseEntry(fields);
    } catch (error) {
      return refuse(isNode(item) ? item.range?.[0] : 0, firstLineOf(error));
    }
  });
}

export function parseEntry(fields: Json): CatalogueEntry {
  const unknown = Object.keys(fields).find((field) => !FIELDS.includes(field));
  if (unknown !== undefined)
    throw new Error(`there is no field "${unknown}". Choose from: ${FIELDS.join(', ')}`);
  const text = (field: string): string | undefined => {
    const value = fields[field] ?? undefined;
    if (value !== undefined && typeof value !== 'string') throw new Error(`"${field}" must be text`);
    return value?.trim() || undefined;
  };
  const pairs = (field: string): [string, string][] => {
    const value = fields[field] ?? {};
    if (!isRecord(value) || Object.values(value).some((each) => typeof each === 'object' && each !== null))
      throw new Error(`"${field}" must map text to text`);
    return Object.entries(value).map(([from, to]) => [from, String(to ?? '')]);
  };
  const [where, why, error, silent] = [text('in'), text('why'), text('error'), text('silent')];
  if (!where || !why) throw new Error('an entry needs `in`, as in "pandas 2.0", and `why`');
  if (silent !== undefined && !/^\d{4}-\d\d-\d\d$/.test(silent))
    throw new Error('"silent" must be a date, as YYYY-MM-DD');
  const mentions = text('mentions');
  const anywhere = text('anywhere') ?? 'false';
  if (!/^(true|false|yes|no)$/i.test(anywhere)) throw new Error('"anywhere" must be true or false');

  const entry: CatalogueEntry = {
    reason: `${where}: ${why}`,
    moves: new Map(pairs('move')),
    rewrites: pairs('rewrite').flatMap(([from, to]) => rewritesOf(from, to)),
    strings: pairs('strings').map(([from, to]) => [new RegExp(from), to]),
    error: error === undefined ? undefined : new RegExp(error, 's'),
    only: new Map(pairs('only').map(([hole, source]) => [hole, new RegExp(source, 's')])),
    when: text('when'),
    shows: text('shows'),
    mentions: mentions === undefined ? undefined : new RegExp(mentions, 's'),
    anywhere: /^(true|yes)$/i.test(anywhere),
    silent,
    needs: text('needs'),
    harmless: text('harmless'),
    loses: text('loses'),
    isBuiltIn: false,
  };
  if (entry.moves.size + entry.rewrites.length + entry.strings.length === 0)
    throw new Error('an entry needs `move`, `rewrite` or `strings`');
  if (entry.strings.length > 0 && !entry.error) throw new Error('an entry with `strings` needs `error`');
  if (!silent && (entry.shows || mentions)) throw new Error('`shows` and `mentions` need `silent`');
  const tested = holesIn(entry.when, entry.shows).filter((hole) => !silent || hole !== RESULT);
  const notName = [...entry.moves].flat().find((each) => !/^\w+(\.\w+)*$/.test(each));
  if (notName !== undefined) throw new Error(`"${notName}" under \`move\` is not a dotted name`);
  for (const { find, replace } of entry.rewrites) {
    const unknownHole = [...replace.holes, ...tested].find((hole) => !find.holes.has(hole));
    if (unknownHole !== undefined)
      throw new Error(`"${find.written.replaceAll('\n', '; ')}" has no $${unknownHole}`);
  }
  return entry;
}

function rewritesOf(from: string, to: string): Rewrite[] {
  return (from.includes(' $= ') ? ASSIGNMENTS : ['=']).map((operator) => ({
    find: new Pattern(from.replaceAll(' $= ', ` ${operator} `)),
    replace: new Pattern(to.replaceAll(' $= ', ` ${operator} `)),
  }));
}

export function holesIn(...conditions: (string | undefined)[]): string[] {
  return [...new Set([...conditions.join(' ').matchAll(/\$([a-z]\w*)/g)].map(([, hole = '']) => hole))];
}
