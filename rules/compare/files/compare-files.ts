// Compares two versions of a file: by value where its format is known, and else by its bytes.

import { createHash } from 'node:crypto';
import type { ComparedFile } from '../cells.js';
import { compareData } from '../data/compare-data.js';
import { AGREES, changed, type Finding, isAgreement, skipped } from '../findings.js';
import { readHtml } from '../text/html-text.js';

interface Versions {
  readonly old: ComparedFile;
  readonly now: ComparedFile;
  /** From a second run of the old version. What differs there is noise. */
  readonly twin?: ComparedFile | undefined;
  /** The files that figures were saved to are known, and this is not one. */
  readonly isNoFigure?: boolean;
}

/** Charts and animations in these formats differ in style, fonts and dates. So does a PNG that says that it is a chart. */
const CHART = /\.(pdf|svg|e?ps|gif|mp4|webm|avi)$/i;

export async function compareFiles(
  name: string,
  { old, now, twin, isNoFigure = false }: Versions,
  tolerance: number,
  absolute?: number,
): Promise<Finding> {
  const [before, after] = [await digestOf(old), await digestOf(now)];
  if (before === after) return AGREES;
  const { describeBytes, LARGEST_READ, readValues } = await import('./read-values.js');
  if (Math.max(old.size, now.size, twin?.size ?? 0) > LARGEST_READ)
    return skipped('size_limit', '64 MiB in a file');
  const again = twin && (await digestOf(twin)) !== before ? await twin.bytes() : undefined;
  const [a, b] = [await old.bytes(), await now.bytes()];
  if (CHART.test(name)) return skipped('figure');
  if (/\.html?$/i.test(name)) return compareHtml(name, a, b, again, tolerance);
  if (/\.(png|jpe?g)$/i.test(name)) return compareImages(name, a, b, again, isNoFigure);
  const [oldValues, newValues] = [await readValues(name, a), await readValues(name, b)];
  if (oldValues !== undefined && newValues !== undefined)
    return compareData(oldValues, newValues, again && (await readValues(name, again)), {
      tolerance,
      absolute,
      kind: 'file',
      where: name,
    });
  if (again) return skipped('unseeded');
  return changed({
    kind: 'file',
    where: `${name}, its bytes`,
    old: describeBytes(a.length, before),
    new: describeBytes(b.length, after),
  });
}

async function compareImages(
  name: string,
  old: Buffer,
  now: Buffer,
  twin: Buffer | undefined,
  isNoFigure: boolean,
): Promise<Finding> {
  const { comparePixels } = await import('./pixels.js');
  const found = comparePixels(old, now, 'file', name);
  if (found.changes.length === 0) return found;
  if (twin && !isAgreement(comparePixels(old, twin, 'file', name))) return skipped('unseeded');
  const isChart = [old, now].some((bytes) => /matplotlib/i.test(bytes.toString('latin1', 0, 400)));
  return isChart && !isNoFigure ? skipped('figure') : found;
}

async function compareHtml(
  name: string,
  old: Buffer,
  now: Buffer,
  twin: Buffer | undefined,
  tolerance: number,
): Promise<Finding> {
  const [before, after, again] = [old, now, twin].map((bytes) => bytes && readHtml(bytes.toString()));
  const printed = (text = '') => ({ kind: 'printed', text }) as const;
  const found = compareData(printed(before?.text), printed(after?.text), again && printed(again.text), {
    tolerance,
    kind: 'file',
    where: name,
  });
  return found.changes.length > 0 || String(before?.embedded) === String(after?.embedded)
    ? found
    : skipped('figure');
}

async function digestOf(file: ComparedFile): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of file.chunks()) hash.update(chunk);
  return hash.digest('hex');
}

export function fileOfBytes(bytes: Buffer): ComparedFile {
  return {
    size: bytes.length,
    bytes: async () => bytes,
    chunks: async function* () {
      yield bytes;
    },
  };
}
