// Comparing versions by PEP 440. Indexes also hold invalid versions, which sort first.

import pep440 from '@renovatebot/pep440';

export const DAY_SCHEMA = {
  type: 'string',
  title: 'a date, as YYYY-MM-DD',
  pattern: '^\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])$',
};

const LONGEST_VERSION = 100;

/** Thousands of files and lists name the same few versions, and parsing one is slow. */
function memoised<Given extends string[], Answer>(
  find: (...given: Given) => Answer,
): (...given: Given) => Answer {
  const answers = new Map<string, { answer: Answer }>();
  return (...given) => {
    const known = answers.get(given.join('\n')) ?? { answer: find(...given) };
    answers.set(given.join('\n'), known);
    return known.answer;
  };
}

/** The normalised form, or undefined if it is not a valid version. */
export const normalVersion = memoised(
  // The library joins the parts of a local version with commas.
  (text: string): string | undefined =>
    text.length > LONGEST_VERSION ? undefined : pep440.clean(text)?.replaceAll(',', '.'),
);

export const compareVersions = memoised((a: string, b: string): number => {
  const [first, second] = [normalVersion(a), normalVersion(b)];
  return first && second ? pep440.compare(first, second) : Number(!!first) - Number(!!second);
});

export const isPreRelease = memoised(
  (version: string): boolean => pep440.explain(version)?.is_prerelease ?? true,
);

/** Old packages have clauses that break PEP 440. Such a clause is corrected if possible, and otherwise ignored. */
export const satisfies = memoised((version: string, specifier: string): boolean =>
  specifier
    .split(',')
    .map((clause) => clause.replace(/\s+/g, '').replace(/^([<>]=?.*)\.\*$/, '$1'))
    .every(
      (clause) =>
        clause === '' ||
        clause.length > LONGEST_VERSION ||
        !pep440.validRange(clause) ||
        (normalVersion(version) === undefined
          ? clause === `===${version}`
          : pep440.satisfies(version.trim(), clause, { prereleases: true })),
    ),
);

/** The same for `1.0` and `1.0.0`. */
export function versionKey(version: string): string {
  return normalVersion(version)?.replace(/^(\d+(?:\.\d+)*?)(\.0)+(?=$|\.?[a-z+])/, '$1') ?? version;
}

/** The version of `==1.2`. */
export function exactVersion(specifier: string): string | undefined {
  return /^===?([^,*]+)$/.exec(specifier)?.[1];
}
