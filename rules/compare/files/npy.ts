// Reads NumPy's .npy format.

import { type Data, shaped } from '../data/data.js';
import { numberReader } from '../data/typed-numbers.js';

const NANOSECONDS: Readonly<Record<string, bigint>> = {
  ns: 1n,
  us: 10n ** 3n,
  ms: 10n ** 6n,
  s: 10n ** 9n,
  m: 60n * 10n ** 9n,
  h: 3600n * 10n ** 9n,
  D: 86400n * 10n ** 9n,
};
const NOT_A_TIME = -(2n ** 63n);

/** Undefined for an array of objects or of records. Throws if the file is cut short. */
export function readNpy(bytes: Buffer): Data | undefined {
  const [start, length] = bytes[6] === 1 ? [10, bytes.readUInt16LE(8)] : [12, bytes.readUInt32LE(8)];
  const header = bytes.toString('latin1', start, start + length);
  const type = /'descr': '([^']+)'/.exec(header)?.[1] ?? '';
  const shape = (/'shape': \(([^)]*)\)/.exec(header)?.[1]?.match(/\d+/g) ?? []).map(Number);
  const read = valueReader(type, bytes.subarray(start + length));
  if (!read) return undefined;
  return shaped(
    shape,
    header.includes("'fortran_order': True") ? (at) => read(columnFirst(at, shape)) : read,
  );
}

function valueReader(type: string, body: Buffer): ((position: number) => Data) | undefined {
  const [, order = '', letter, digits, unit = ''] = /^(.)(\w)(\d+)(?:\[(\w+)\])?$/.exec(type) ?? [];
  const size = Number(digits);
  if (letter === 'S') return (at) => body.toString('utf8', at * size, (at + 1) * size).replace(/\0+$/, '');
  if (letter === 'U') {
    const point = numberReader(`${order}u4`, body);
    const characters = (at: number) =>
      Array.from({ length: size }, (_, each) => Number(point?.read(at * size + each)));
    return (at) =>
      characters(at)
        .map((code) => (code ? String.fromCodePoint(code) : ''))
        .join('');
  }
  if (letter === 'c') {
    const part = numberReader(`${order}f${size / 2}`, body);
    return part && ((at) => [part.read(2 * at), part.read(2 * at + 1)]);
  }
  if (letter !== 'M' && letter !== 'm') return numberReader(type, body)?.read;
  const [count, scale] = [
    numberReader(`${order}i8`, body),
    Object.hasOwn(NANOSECONDS, unit) ? NANOSECONDS[unit] : undefined,
  ];
  if (!count || !scale) return undefined;
  return (at) => (count.read(at) === NOT_A_TIME ? 'NaT' : BigInt(count.read(at)) * scale);
}

/** Where Fortran's order puts the value that C's order puts at `position`. */
function columnFirst(position: number, shape: readonly number[]): number {
  let [rest, found] = [position, 0];
  for (const length of shape.toReversed()) {
    found = found * length + (rest % length);
    rest = Math.floor(rest / length);
  }
  return found;
}
