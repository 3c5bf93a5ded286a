// How a result's files are linked to and previewed. Any of them may be untrusted.

import { extname } from 'node:path';
import type { Block } from '../api/blocks.js';
import { digestOf, type FileEntry } from '../store/digest.js';
import { decodeLossy, printable } from '../text/decode.js';
import { parseTable } from '../text/table.js';

const IMAGES: Readonly<Record<string, string>> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.svg': 'image/svg+xml',
};
const PICTURE_BYTES = 2 * 1024 * 1024;
const TEXT_BYTES = 64 * 1024;

/** Where a page finds a file: `files/STEP/FILE`, with digests of the step's id, and of the file's path and content. */
export function fileAddress(step: string, { path, digest }: FileEntry): string {
  return `files/${stepFolderOf(step)}/${digestOf(`${digest} ${path}`).slice(0, 32)}`;
}

export function stepFolderOf(step: string): string {
  return digestOf(step).slice(0, 16);
}

export function mayPreview({ path, size }: FileEntry): boolean {
  return size > 0 && size <= (/\.[ct]sv$/i.test(path) || imageType(path) ? PICTURE_BYTES : TEXT_BYTES);
}

/** Undefined for what is neither a picture nor text. */
export function previewOf(path: string, bytes: Buffer): Block | undefined {
  const type = imageType(path);
  if (type) return { kind: 'image', type, base64: bytes.toString('base64'), label: path };
  const text = decodeLossy(bytes);
  if (text.includes('\0') || /\.pdf$/i.test(path)) return undefined;
  return (
    (/\.[ct]sv$/i.test(path) && tablePreview(Buffer.from(text))) || {
      kind: 'code',
      text: printable(text.slice(0, TEXT_BYTES)),
    }
  );
}

function imageType(path: string): string | undefined {
  return IMAGES[extname(path).toLowerCase()];
}

function tablePreview(bytes: Buffer): Block | undefined {
  try {
    const { columns, rows } = parseTable(bytes);
    return { kind: 'table', columns: columns.map((name) => ({ name })), rows };
  } catch {
    return undefined;
  }
}
