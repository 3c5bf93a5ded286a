// The small files that Git LFS and git-annex leave in place of data that has not been downloaded.

const KINDS = {
  lfs: {
    start: /^version https:\/\/(git-lfs|hawser)\.github\.com\/spec\/v1\r?\n(.*\r?\n)*?oid sha256:/,
    name: 'Git LFS',
    remedy: 'git lfs pull',
  },
  annex: { start: /^\/annex\/objects\/\S+--\S*\s*$/, name: 'git-annex', remedy: 'git annex get' },
} as const;

export type Pointer = keyof typeof KINDS;

export function mayBePointer(size: number): boolean {
  return size >= 30 && size <= 1024;
}

export function pointerIn(bytes: Buffer): Pointer | undefined {
  const text = mayBePointer(bytes.length) ? bytes.toString('latin1') : '';
  return (['lfs', 'annex'] as const).find((kind) => KINDS[kind].start.test(text));
}

export function describePointer(path: string, kind: Pointer): { message: string; fix: string } {
  const { name, remedy } = KINDS[kind];
  return {
    message: `${path} is a ${name} pointer, and not the data`,
    fix: `Run \`${remedy}\`.`,
  };
}
