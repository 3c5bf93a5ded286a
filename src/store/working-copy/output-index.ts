// The project's index: for each step, which result is in outputs/ and how it got there.
// It can be deleted at any time. The next build makes it again from the store.

import type { FileEntry } from '../digest.js';
import { namesIn } from '../disk/files.js';
import { Journal } from '../disk/journal.js';
import type { Project } from '../project.js';
import type { Marks } from '../results.js';

export interface PlacedFile extends FileEntry {
  readonly signature: number;
}

export interface History {
  readonly status: 'ran' | 'restored';
  readonly reason: string;
  readonly at: number;
  /** The key before this one. */
  readonly previous?: string | undefined;
}

export interface IndexRow {
  readonly key: string;
  /** The id of the store that holds the result. Empty while files are being put in place. */
  readonly store: string;
  readonly files: readonly PlacedFile[];
  readonly marks: Marks;
}

type PackedFile = [path: string, digest: string, size: number, executable: 0 | 1, sign: number];
type PackedRow = [key: string, store: string, files: PackedFile[], marks?: Marks];

const NO_MARKS: Marks = {};
/** No item starts with a slash. */
const PIPELINE_KEY = '/pipeline';

export class OutputIndex {
  private readonly journals = new Map<string, Journal>();

  constructor(private readonly project: Project) {}

  get(target: string, item: string): IndexRow | undefined {
    const line = this.journal(target).get(item);
    if (line === undefined) return undefined;
    const [key, store, files, marks]: PackedRow = JSON.parse(line.slice(0, line.indexOf('\t')));
    return { key, store, files: files.map(unpack), marks: marks ?? NO_MARKS };
  }

  history(target: string, item: string): History | undefined {
    const line = this.journal(target).get(item);
    return (line && JSON.parse(line.slice(line.indexOf('\t') + 1))) ?? undefined;
  }

  set(target: string, item: string, row: IndexRow, history: History | undefined): void {
    const packed: PackedRow = [row.key, row.store, row.files.map(pack)];
    if (Object.keys(row.marks).length > 0) packed.push(row.marks);
    this.journal(target).set(item, `${JSON.stringify(packed)}\t${JSON.stringify(history ?? null)}`);
  }

  delete(target: string, item: string): void {
    this.journal(target).delete(item);
  }

  /** Items that may have a row. */
  *items(target: string): Iterable<string> {
    for (const item of this.journal(target).keys()) if (item !== PIPELINE_KEY) yield item;
  }

  /** False only if no item's folder lies below this one's. */
  mayHaveItemsBelow(target: string, item: string): boolean {
    return this.journal(target).mayHaveKeyFrom(`${item}/`);
  }

  targets(): string[] {
    const files = namesIn(`${this.project.index}/targets`);
    return files.filter((file) => file.endsWith('.log')).map((file) => file.slice(0, -4));
  }

  /** The pipeline file that last built the target. Several may share one outputs folder. */
  pipelineOf(target: string): string | undefined {
    return this.journal(target).get(PIPELINE_KEY);
  }

  setPipeline(target: string, file: string): void {
    if (this.pipelineOf(target) !== file) this.journal(target).set(PIPELINE_KEY, file);
  }

  /** Reads the target's rows now, so that they outlast a deletion of the index. */
  load(target: string): void {
    this.journal(target);
  }

  removeTarget(target: string): void {
    this.journal(target).remove();
  }

  /** Closes the journals that were opened, and gives their paths. */
  close(): string[] {
    return [...this.journals.values()].map((journal) => {
      journal.close();
      return journal.path;
    });
  }

  release(): void {
    for (const journal of this.journals.values()) journal.release();
  }

  private journal(target: string): Journal {
    let journal = this.journals.get(target);
    if (!journal) {
      journal = new Journal(`${this.project.index}/targets/${target}.log`);
      this.journals.set(target, journal);
    }
    return journal;
  }
}

function pack(file: PlacedFile): PackedFile {
  return [file.path, file.digest, file.size, file.executable ? 1 : 0, file.signature];
}

function unpack(file: PackedFile): PlacedFile {
  return { path: file[0], digest: file[1], size: file[2], executable: file[3] === 1, signature: file[4] };
}
