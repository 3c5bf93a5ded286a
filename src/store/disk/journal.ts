// A map kept as an append-only file of checksummed lines, where the last line for a key wins.
// A line that is cut or damaged is as if it had never been written.

import { closeSync, fstatSync, openSync, writeFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { inFolder, readIfAny, removeFile, writeAtomically } from './files.js';

const HEADER = 'cmbuild journal 1\n';
/** Fewer look-ups than this are cheaper as searches than as an index of every line. */
const SEARCHES = 8;
const SUM = 8;
/** A journal of up to this many bytes is always checked for outdated lines when it is closed. */
const SMALL = 256 * 1024;
const NOTHING = Buffer.alloc(0);

export class Journal {
  /** The file as it was when the journal was made. Once it has an index, it is held as `text`. */
  private bytes: Buffer;
  private text = '';
  private readonly lastByte: number | undefined;
  private starts: Map<string, number> | undefined;
  private readonly written = new Map<string, string>();
  private searches = 0;
  private lines = 0;
  private fd: number | undefined;

  /** Keys must be free of tabs and line breaks, and values of line breaks. */
  constructor(readonly path: string) {
    const bytes = readIfAny(path);
    this.bytes = bytes?.toString('latin1', 0, HEADER.length) === HEADER ? bytes : NOTHING;
    this.lastByte = this.bytes.at(-1);
  }

  get(key: string): string | undefined {
    return (this.written.get(key) ?? this.read(key)) || undefined;
  }

  /** Every key that may have a value. */
  keys(): Iterable<string> {
    const stored = this.index().keys();
    return this.written.size === 0 ? stored : new Set([...stored, ...this.written.keys()]);
  }

  /** False only if no key starts with the prefix. */
  mayHaveKeyFrom(prefix: string): boolean {
    if (this.starts || this.written.size > SEARCHES) return true;
    return (
      this.bytes.includes(`\n${prefix}`) || [...this.written.keys()].some((key) => key.startsWith(prefix))
    );
  }

  set(key: string, value: string): void {
    let lead = '';
    if (this.fd === undefined) {
      const fresh = this.lastByte === undefined && this.written.size === 0;
      this.fd = inFolder(this.path, () => openSync(this.path, fresh ? 'w' : 'a'));
      if (fstatSync(this.fd).size === 0) lead = HEADER;
      else if (this.lastByte !== 10) lead = '\n';
    }
    this.written.set(key, value);
    this.lines++;
    try {
      writeFileSync(this.fd, lead + lineOf(key, value));
    } catch (error) {
      this.release();
      throw error;
    }
  }

  delete(key: string): void {
    this.set(key, '');
  }

  /** Closes the file, and rewrites it if most of its lines are outdated. */
  close(): void {
    if (this.fd === undefined) return;
    this.release();
    if (this.bytes.length > SMALL) return;
    const keys = [...this.keys()];
    if (this.lines > 1.5 * keys.length + 100) this.compact(keys);
  }

  remove(): void {
    this.release();
    removeFile(this.path);
  }

  /** Closes the file and leaves it as it is. */
  release(): void {
    if (this.fd !== undefined) closeSync(this.fd);
    this.fd = undefined;
  }

  private compact(keys: readonly string[]): void {
    const lines = keys.map((key) => {
      const value = this.get(key);
      return value === undefined ? '' : lineOf(key, value);
    });
    writeAtomically(this.path, HEADER + lines.join(''), `${this.path}.draft`);
  }

  private read(key: string): string | undefined {
    const line = !this.starts && ++this.searches <= SEARCHES ? this.search(key) : this.lookUp(key);
    const body = line?.slice(0, -SUM);
    if (!line || !body || Number.parseInt(line.slice(-SUM), 16) !== crc32(body)) return undefined;
    return body.slice(key.length + 1, -1);
  }

  private search(key: string): string | undefined {
    const start = this.bytes.lastIndexOf(`\n${key}\t`) + 1;
    const end = start > 0 ? this.bytes.indexOf(10, start) : -1;
    return end < 0 ? undefined : this.bytes.toString('utf8', start, end);
  }

  private lookUp(key: string): string | undefined {
    const start = this.index().get(key);
    return start === undefined ? undefined : this.text.slice(start, this.text.indexOf('\n', start));
  }

  private index(): Map<string, number> {
    if (this.starts) return this.starts;
    const starts = new Map<string, number>();
    [this.text, this.bytes] = [this.bytes.toString(), NOTHING];
    for (let [start, tab] = [HEADER.length, 0]; start < this.text.length; this.lines++) {
      if (tab < start) tab = this.text.indexOf('\t', start);
      const end = this.text.indexOf('\n', start);
      if (tab < 0 || end < 0) break;
      if (tab < end) starts.set(this.text.slice(start, tab), start);
      start = end + 1;
    }
    this.starts = starts;
    return starts;
  }
}

function lineOf(key: string, value: string): string {
  const line = `${key}\t${value}\t`;
  return `${line}${crc32(line).toString(16).padStart(SUM, '0')}\n`;
}
