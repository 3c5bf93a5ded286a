// Reading the messages that step_driver.py recorded, into the notebook's cells.

import { constants } from 'node:os';
import { createInterface } from 'node:readline';
import { type EndedCommand, isRecord, type Value } from '../../../src/index.js';
import { jsonIn } from '../../lib/json.js';
import type { Notebook } from '../reading/document.js';
import { OutputCollector } from '../running/kernel-messages.js';

export const MESSAGES = '.cmbuild-messages';
const OUTPUT_MIB = 100;

export interface RecordedRun {
  readonly notebook: Notebook;
  /** The last cell that was started. */
  readonly index: number | undefined;
  readonly error: string | undefined;
  /** The driver got to its end, with an error or without. */
  readonly hasEnded: boolean;
}

/** Undefined if no kernel started. */
export async function readRun(
  notebook: Notebook,
  { fs, redact }: EndedCommand,
): Promise<RecordedRun | undefined> {
  if (fs.stat(MESSAGES)?.kind !== 'file') return undefined;
  const cells = [...notebook.cells];
  const collector = new OutputCollector(() => undefined, OUTPUT_MIB);
  let { metadata } = notebook;
  let index: number | undefined;
  let error: string | undefined;
  let hasEnded = false;
  for await (const text of createInterface({ input: fs.readStream(MESSAGES) })) {
    // The last line may have been cut short.
    const line = jsonIn(text);
    if (!isRecord(line)) continue;
    if (line.type === 'cell') index = Number(line.index);
    const cell = index === undefined ? undefined : cells[index];
    if (line.type === 'ready') metadata = { ...metadata, language_info: line.language ?? {} };
    else if (line.type === 'ended') hasEnded = true;
    else if (index === undefined || !cell) continue;
    else if (line.type === 'cell') cells[index] = { ...cell, outputs: collector.beginCell() };
    else if (line.type === 'message' && isRecord(line.content))
      collector.onMessage(String(line.kind), line.content);
    else if (line.type === 'died') error = `the kernel died (${describeExit(Number(line.code))})`;
    else if (line.type === 'done') {
      cells[index] = { ...cell, execution_count: typeof line.count === 'number' ? line.count : null };
      if (typeof line.error === 'string') error = line.error;
    }
  }
  fs.remove(MESSAGES);
  const hidden = (value: Value): Value => {
    if (typeof value === 'string') return redact(value);
    return Array.isArray(value) ? value.map(hidden) : isRecord(value) ? hiddenIn(value) : value;
  };
  const hiddenIn = (fields: Readonly<Record<string, Value>>): Record<string, Value> =>
    Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, hidden(value)]));
  const shown = cells.map((cell) => (cell.outputs ? { ...cell, outputs: cell.outputs.map(hiddenIn) } : cell));
  return { notebook: { ...notebook, metadata, cells: shown }, index, error, hasEnded };
}

/** A negative code is the number of a signal. */
function describeExit(code: number): string {
  return (
    Object.entries(constants.signals).find(([, number]) => number === -code)?.[0] ?? `exit status ${code}`
  );
}
