// Versions as PEP 440 orders them. Indexes hold some that break it, and these come first.

import pep440 from '@renovatebot/pep440';

export const DAY_SCHEMA = {
  type: 'string',
  title: 'a date, as YYYY-MM-DD',
  pattern: '^\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])$',
};

/** Its normal spelling; undefined if it is no version. */
export function normalVersion(text: string): string | undefined {
  return pep440.clean(text) ?? undefined;
}

/** Thousands of lists name the same few versions, and reading one is slow. */
const orders = new Map<string, number>();

export function compareVersions(a: string, b: string): number {
  const known = orders.get(`${a} ${b}`);
  if (known !== undefined) return known;
  const [hasA, hasB] = [pep440.valid(a) !== null, pep440.valid(b) !== null];
  const order = hasA && hasB ? pep440.compare(a, b) : Number(hasA) - Number(hasB);
  orders.set(`${a} ${b}`, order);
  return order;
}

/** The same for `1.0` and `1.0.0`. */
export function versionKey(version: string): string {
  return (normalVersion(version) ?? version).replace(/^(\d+(?:\.\d+)*?)(\.0)+(?=$|\.?[a-z+])/, '$1');
}

export function isPreRelease(version: string): boolean {
  return pep440.explain(version)?.is_prerelease ?? true;
}

/** A clause that breaks PEP 440, as old packages have them, is mended if it can be and else ignored. */
export function satisfies(version: string, specifier: string): boolean {
  return specifier
    .split(',')
    .map((clause) => clause.replace(/\s+/g, '').replace(/^([<>]=?.*)\.\*$/, '$1'))
    .every(
      (clause) =>
        clause === '' ||
        !pep440.validRange(clause) ||
        pep440.satisfies(version, clause, { prereleases: true }),
    );
}

/** The version of `==1.2`. */
export function exactVersion(specifier: string): string | undefined {
  return /^===?([^,*]+)$/.exec(specifier)?.[1];
}
