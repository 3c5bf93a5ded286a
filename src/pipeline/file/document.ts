// YAML text to plain values, with a way back from any value to its line and column.

import { isAlias, isMap, isScalar, isSeq, LineCounter, parseDocument, type Scalar } from 'yaml';
import type { Value } from '../../api/value.js';
import { isRecord } from '../../api/value.js';
import type { Where } from '../../errors.js';
import { PipelineError, type Place, type Problem, usageError } from '../../errors.js';
import { LIMITS } from '../../limits.js';
import { decodeProjectFile } from '../../text/decode.js';
import { formatSize } from '../../text/units.js';
import { withoutStackTraces } from '../../text/without-stack-traces.js';
import { syntaxProblem } from './syntax-errors.js';

export type Path = readonly (string | number)[];

/** Finding a problem's place takes a search, and nobody reads further than this. */
export const MOST_PROBLEMS = 1000;

/** A number or boolean only where printing it gives the same spelling: `3.10` stays text. */
export function spelled(text: string): string | number | boolean {
  if (text === 'true' || text === 'false') return text === 'true';
  return Number.isFinite(Number(text)) && String(Number(text)) === text ? Number(text) : text;
}

export function checkSize(file: string, size: number): void {
  if (size > LIMITS.pipelineBytes)
    throw usageError(
      `${file} is larger than ${formatSize(LIMITS.pipelineBytes)}, the limit`,
      'Put long lists in a CSV file, and fan out over its rows.',
    );
}

export class Document {
  readonly value: Value;
  readonly problems: Problem[] = [];
  private readonly text: string;
  private readonly lines = new LineCounter();
  private readonly yaml: ReturnType<typeof parseDocument>;
  private values = 0;
  private readUnquoted: (text: string) => Value = spelled;

  constructor(
    readonly file: string,
    bytes: Uint8Array,
  ) {
    checkSize(file, bytes.length);
    this.text = decodeProjectFile(bytes, file).replace(/\r\n?/g, '\n');
    this.yaml = parseYaml(file, this.text, this.lines);
    const byLine = new Map<number, Problem>();
    for (const { pos, code, message } of this.yaml.errors.slice(0, 50)) {
      const place = this.placeAt(pos[0]);
      if (!byLine.has(place.line)) byLine.set(place.line, syntaxProblem(code, message, place));
    }
    if (byLine.size > 0) throw new PipelineError([...byLine.values()]);
    this.value = this.convert(this.yaml.contents, 0, new Map());
  }

  /** The same values, with each number and boolean made from its spelling by `read`. */
  mapScalars(read: (text: string) => Value): Value {
    this.values = 0;
    this.readUnquoted = read;
    return this.convert(this.yaml.contents, 0, new Map());
  }

  /** Where the value at `path` is written, or its key; failing that, the nearest thing above. */
  where(path: Path, part: 'key' | 'value' = 'value'): Where {
    return () => this.placeAt(this.offsetOf(path, part));
  }

  /** Where `text` is written within the string at `path`. */
  whereIn(path: Path, text: string): Where {
    return () => {
      const start = this.offsetOf(path, 'value');
      return this.placeAt(Math.max(start, this.text.indexOf(text, start)));
    };
  }

  report(where: Where, message: string, fix?: string): void {
    if (this.problems.length < MOST_PROBLEMS) this.problems.push({ message, fix, place: where() });
  }

  /** Throws every problem reported so far, in the order of the file. */
  finish(): void {
    if (this.problems.length === 0) return;
    const distinct = new Map(this.problems.map((each) => [`${each.place?.line} ${each.message}`, each]));
    throw new PipelineError(
      [...distinct.values()].sort((a, b) => (a.place?.line ?? 0) - (b.place?.line ?? 0)),
    );
  }

  private convert(node: unknown, depth: number, anchors: Map<string, unknown>): Value {
    const refuse = (message: string, fix: string): never => {
      throw new PipelineError([{ message, fix, place: this.placeAt(startOf(node) ?? 0) }]);
    };
    if (depth > LIMITS.pipelineDepth) {
      refuse(
        `values are nested more than ${LIMITS.pipelineDepth} deep, the limit`,
        'Look for an alias inside its own anchor.',
      );
    }
    if (++this.values > LIMITS.pipelineValues) {
      refuse(
        `aliases expand to more than ${LIMITS.pipelineValues} values, the limit`,
        'Use fewer aliases of aliases.',
      );
    }
    if (isAlias(node)) {
      const anchored = anchors.get(node.source);
      if (!anchored)
        refuse(
          `there is no anchor named "${node.source}"`,
          `If this is a glob, put it in quotes: "*${node.source}".`,
        );
      return this.convert(anchored, depth + 1, anchors);
    }
    if (!isScalar(node) && !isSeq(node) && !isMap(node)) return null;
    if (node.anchor) anchors.set(node.anchor, node);
    if (node.tag?.startsWith('!'))
      refuse(`"${node.tag}" reads as a YAML tag`, `To leave files out, put it in quotes: "${node.tag}".`);
    if (isScalar(node)) return scalarValue(node, this.readUnquoted);
    if (isSeq(node)) return node.items.map((item) => this.convert(item, depth + 1, anchors));

    const merged: [string, Value][][] = [];
    const own = new Map<string, Value>();
    for (const pair of node.items) {
      const key = String(isScalar(pair.key) ? scalarValue(pair.key) : pair.key);
      const value = this.convert(pair.value, depth + 1, anchors);
      const where = (): Place => this.placeAt(startOf(pair.key) ?? 0);
      if (key === '<<') {
        for (const base of [value].flat().reverse()) if (isRecord(base)) merged.push(Object.entries(base));
      } else if (own.has(key)) this.report(where, `"${key}" is given twice`, 'Rename or remove one.');
      else if (key === '__proto__') this.report(where, `"${key}" cannot be a name`, 'Rename it.');
      else own.set(key, value);
    }
    return Object.fromEntries([...merged.flat(), ...own]);
  }

  private offsetOf(path: Path, part: 'key' | 'value'): number {
    let node: unknown = this.yaml.contents;
    let offset = startOf(node) ?? 0;
    for (const [index, step] of path.entries()) {
      if (isAlias(node)) node = node.resolve(this.yaml);
      if (isMap(node)) {
        const pair = node.items.find(({ key }) => isScalar(key) && String(scalarValue(key)) === String(step));
        if (!pair) break;
        node = pair.value;
        const atKey = index === path.length - 1 ? part === 'key' : true;
        offset = (atKey ? startOf(pair.key) : startOf(node)) ?? offset;
      } else if (isSeq(node)) {
        node = node.items[Number(step)];
        offset = startOf(node) ?? offset;
      } else return startOf(node) ?? offset;
    }
    return offset;
  }

  private placeAt(offset: number): Place {
    const { line, col } = this.lines.linePos(offset);
    const start = offset - col + 1;
    const end = this.text.indexOf('\n', start);
    return {
      file: this.file,
      line: line || 1,
      column: col || 1,
      text: this.text.slice(start, end < 0 ? undefined : end),
    };
  }
}

function parseYaml(file: string, text: string, lineCounter: LineCounter): ReturnType<typeof parseDocument> {
  try {
    // The library's own check for repeated keys takes quadratic time.
    return withoutStackTraces(() =>
      parseDocument(text, { lineCounter, prettyErrors: false, uniqueKeys: false, resolveKnownTags: false }),
    );
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw usageError(`in ${file}, values are nested more than ${LIMITS.pipelineDepth} deep, the limit`);
  }
}

function startOf(node: unknown): number | undefined {
  return isScalar(node) || isMap(node) || isSeq(node) || isAlias(node) ? node.range?.[0] : undefined;
}

function scalarValue({ value, source }: Scalar, read: (text: string) => Value = spelled): Value {
  if (value === null || typeof value === 'string') return value;
  return read(source ?? String(value));
}
