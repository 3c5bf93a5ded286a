// Compares two PNG or JPEG images by their pixels.

import { decode } from 'jpeg-js';
import { PNG } from 'pngjs';
import { AGREES, type Change, changed, type Finding, skipped } from '../findings.js';

interface Pixels {
  readonly width: number;
  readonly height: number;
  /** Red, green, blue and alpha. */
  readonly data: Uint8Array | Uint16Array;
  /** How far encoders may differ on a channel. */
  readonly error: number;
}

const MOST_MEGAPIXELS = 50;

export function comparePixels(old: Buffer, now: Buffer, kind: Change['kind'], where: string): Finding {
  const [before, after] = [pixelsOf(old), pixelsOf(now)];
  if (!before || !after)
    return skipped('unread', `an image that is damaged, or has over ${MOST_MEGAPIXELS} megapixels`);
  const [oldSize = '', newSize = ''] = [before, after].map(
    ({ width, height }) => `${width} by ${height} pixels`,
  );
  if (oldSize !== newSize) return changed({ kind, where, old: oldSize, new: newSize });
  const error = Math.max(before.error, after.error);
  const at = before.data.findIndex((value, index) => Math.abs(value - (after.data[index] ?? 0)) > error);
  if (at < 0) return AGREES;
  const pixel = Math.floor(at / 4);
  const colour = ({ data }: Pixels): string => `RGBA ${data.subarray(4 * pixel, 4 * pixel + 4).join(', ')}`;
  const place = `${where}, pixel (${pixel % before.width}, ${Math.floor(pixel / before.width)})`;
  return changed({ kind, where: place, old: colour(before), new: colour(after) });
}

function pixelsOf(bytes: Buffer): Pixels | undefined {
  try {
    if (bytes[0] === 0xff)
      return { ...decode(bytes, { useTArray: true, maxResolutionInMP: MOST_MEGAPIXELS }), error: 3 };
    if (bytes.readUInt32BE(16) * bytes.readUInt32BE(20) > MOST_MEGAPIXELS * 1e6) return undefined;
    return { ...PNG.sync.read(bytes, { skipRescale: bytes[24] === 16 }), error: 0 };
  } catch {
    return undefined;
  }
}
