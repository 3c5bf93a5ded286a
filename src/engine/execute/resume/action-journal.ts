// What a rule's body has done on a cluster, so that a later build can pick its jobs up. That build runs the body
// again in the same folder. Each action that the journal has is not repeated, and gives the result that it gave then.

import { AsyncLocalStorage } from 'node:async_hooks';
import { appendFileSync, existsSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import { errorCode, messageOf } from '../../../errors.js';
import { commandsFolder } from '../../../runtime/slurm/batch-job.js';
import { digestOf } from '../../../store/digest.js';
import { readIfAny, removeFile } from '../../../store/disk/files.js';

/** The body has not done what it did in the earlier build, so the step has to start again. */
export class Diverged extends Error {
  constructor() {
    super('it did not repeat what it did in the earlier build');
  }
}

export interface Action {
  readonly index: number;
  /** The digest of what was asked for. */
  readonly id: string;
  /** Whether an earlier build began it. */
  readonly isReplayed: boolean;
  /** Its encoded result, if an earlier build finished it. */
  result?: string;
}

type Result<T> = { readonly value: T } | { readonly message: string; readonly code: string | undefined };

/** In a command's folder, from when its inputs are in place. It holds the size of the log at that time. */
export const READY_FILE = 'ready';

/** Each later line is `begin ID` or `end INDEX RESULT`. */
const HEADER = 'cmbuild journal 1';
/** A body that has more than this to record is not picked up. */
const MOST_BYTES = 256 * 1024 * 1024;

const unrecorded = new AsyncLocalStorage<true>();

export class ActionJournal {
  /** Aborted with `Diverged`. */
  readonly divergence = new AbortController();
  /** By id, since the actions of a body that does several things at once come in any order. */
  private readonly toReplay = new Map<string, Action[]>();
  private count: number;
  private bytes = 0;
  private unwritten: string[];
  /** Nothing is written until there is a job to pick up. */
  private state: 'waiting' | 'writing' | 'abandoned' | 'closed';

  /** `earlier` is what `resumableActions` gave. */
  constructor(
    private readonly home: string,
    earlier: readonly Action[] = [],
  ) {
    for (const action of earlier)
      if (!this.toReplay.get(action.id)?.push(action)) this.toReplay.set(action.id, [action]);
    this.count = earlier.length;
    this.state = earlier.length > 0 ? 'writing' : 'waiting';
    this.unwritten = earlier.length > 0 ? [] : [HEADER];
  }

  get isReplaying(): boolean {
    return this.toReplay.size > 0;
  }

  folderOf({ index }: Action): string {
    return `${commandsFolder(this.home)}/${index}`;
  }

  /** For work that a later build may skip, such as a lookup whose answer is stored. */
  withoutRecording<T>(work: () => T): T {
    return unrecorded.run(true, work);
  }

  /** Does something that changes nothing, or gives its earlier result. */
  read<T>(what: readonly unknown[], act: () => T): T {
    return this.perform(this.next(what), act, false);
  }

  change(what: readonly unknown[], act: () => void): void {
    this.perform(this.begin(what), act, true);
  }

  /** For a change that takes time. Undefined if it is not to be recorded. */
  begin(what: readonly unknown[]): Action | undefined {
    const action = this.next(what);
    this.flush();
    return action;
  }

  end(action: Action, value: unknown): void {
    this.note(`end ${action.index} ${encode({ value })}`);
    this.flush();
  }

  startWriting(): void {
    if (this.state === 'waiting') this.state = 'writing';
    this.flush();
  }

  /** After something that cannot be replayed. The next build then starts the step again. */
  abandon(): void {
    if (this.state === 'closed') return;
    if (this.state === 'writing') removeFile(journalPath(this.home));
    this.state = 'abandoned';
    this.unwritten = [];
  }

  diverge(): never {
    this.divergence.abort(new Diverged());
    throw this.divergence.signal.reason;
  }

  /** A body that goes on after its step has ended can do nothing more. */
  close(): void {
    this.state = 'closed';
  }

  requireOpen(): void {
    this.divergence.signal.throwIfAborted();
    if (this.state === 'closed') throw new Error('the step has ended');
  }

  private next(what: readonly unknown[]): Action | undefined {
    this.requireOpen();
    if (unrecorded.getStore()) return undefined;
    const id = digestOf(JSON.stringify(what));
    if (this.isReplaying) {
      const [action, ...later] = this.toReplay.get(id) ?? [];
      if (later.length > 0) this.toReplay.set(id, later);
      else this.toReplay.delete(id);
      return action ?? this.diverge();
    }
    this.note(`begin ${id}`);
    return { index: this.count++, id, isReplayed: false };
  }

  private perform<T>(action: Action | undefined, act: () => T, flushes: boolean): T {
    if (!action) return act();
    if (action.result !== undefined) return decode(action.result);
    try {
      const value = act();
      this.note(`end ${action.index} ${encode({ value })}`);
      return value;
    } catch (error) {
      this.note(`end ${action.index} ${encode({ message: messageOf(error), code: errorCode(error) })}`);
      throw error;
    } finally {
      if (flushes) this.flush();
    }
  }

  private note(line: string): void {
    if (this.state !== 'waiting' && this.state !== 'writing') return;
    this.unwritten.push(line);
    this.bytes += line.length;
    if (this.bytes > MOST_BYTES) this.abandon();
  }

  private flush(): void {
    if (this.state === 'writing' && this.unwritten.length > 0)
      appendFileSync(journalPath(this.home), `${this.unwritten.splice(0).join('\n')}\n`);
  }
}

/** The actions of an earlier build. Undefined if it was stopped in the middle of anything but waiting for jobs. */
export function resumableActions(home: string): Action[] | undefined {
  const [header, ...lines] = readIfAny(journalPath(home))?.toString().split('\n') ?? [];
  if (header !== HEADER || lines.pop() !== '') return undefined;
  const actions: Action[] = [];
  for (const line of lines) {
    const [verb, subject = '', result] = line.split(' ');
    const ended = actions[Number(subject)];
    if (verb === 'begin') actions.push({ index: actions.length, id: subject, isReplayed: true });
    else if (verb === 'end' && ended && result && isDecodable(result)) ended.result = result;
    else return undefined;
  }
  const isWhole = ({ index, result }: Action): boolean =>
    result !== undefined || existsSync(`${commandsFolder(home)}/${index}/${READY_FILE}`);
  return actions.length > 0 && actions.every(isWhole) ? actions : undefined;
}

export function journalPath(home: string): string {
  return `${commandsFolder(home)}/journal`;
}

/** Gives an action's earlier value, or throws its earlier error. */
export function decode<T>(text: string): T {
  const result: Result<T> = deserialize(Buffer.from(text, 'base64'));
  if ('value' in result) return result.value;
  throw Object.assign(new Error(result.message), { code: result.code });
}

function encode(result: Result<unknown>): string {
  return serialize(result).toString('base64');
}

function isDecodable(text: string): boolean {
  try {
    return typeof deserialize(Buffer.from(text, 'base64')) === 'object';
  } catch {
    return false;
  }
}
