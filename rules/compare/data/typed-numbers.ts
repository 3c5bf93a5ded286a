// Reads numbers from bytes, by NumPy's name for their type.

export interface NumberReader {
  /** The bytes of each. */
  readonly size: number;
  read(position: number): number | bigint;
}

type Read = (view: DataView, offset: number, littleEndian: boolean) => number | bigint;

const READERS: Readonly<Record<string, Read>> = {
  b1: (view, at) => BigInt(view.getUint8(at)),
  i1: (view, at) => BigInt(view.getInt8(at)),
  u1: (view, at) => BigInt(view.getUint8(at)),
  i2: (view, at, little) => BigInt(view.getInt16(at, little)),
  u2: (view, at, little) => BigInt(view.getUint16(at, little)),
  i4: (view, at, little) => BigInt(view.getInt32(at, little)),
  u4: (view, at, little) => BigInt(view.getUint32(at, little)),
  i8: (view, at, little) => view.getBigInt64(at, little),
  u8: (view, at, little) => view.getBigUint64(at, little),
  f2: (view, at, little) => fromHalf(view.getUint16(at, little)),
  f4: (view, at, little) => view.getFloat32(at, little),
  f8: (view, at, little) => view.getFloat64(at, little),
};

/** `type` is as in `<f8`. Undefined for any other than booleans, integers and floats. */
export function numberReader(type: string, bytes: Uint8Array): NumberReader | undefined {
  const [, order, name = '', size] = /^([<>|=])([biuf](\d))$/.exec(type) ?? [];
  const read = Object.hasOwn(READERS, name) ? READERS[name] : undefined;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  return (
    read && { size: Number(size), read: (position) => read(view, position * Number(size), order !== '>') }
  );
}

function fromHalf(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return fraction ? Number.NaN : sign * Infinity;
  return sign * (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
}
