// Versions as PEP 440 orders them. Indexes hold some that break it, and these come first.

import pep440 from '@renovatebot/pep440';

export const DAY_SCHEMA = {
  type: 'string',
  title: 'a date, as YYYY-MM-DD',
  pattern: '^\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])$',
};

const LONGEST_VERSION = 100;

/** Thousands of files and lists name the same few versions, and reading one is slow. */
function remembered<Given extends string[], Answer>(
  find: (...given: Given) => Answer,
): (...given: Given) => Answer {
  const answers = new Map<string, { answer: Answer }>();
  return (...given) => {
    const known = answers.get(given.join('\n')) ?? { answer: find(...given) };
    answers.set(given.join('\n'), known);
    return known.answer;
  };
}

/** Its normal spelling; undefined if it is no version. */
export const normalVersion = remembered(
  // The library joins the parts of a local version with commas.
  (text: string): string | undefined =>
    text.length > LONGEST_VERSION ? undefined : pep440.clean(text)?.replaceAll(',', '.'),
);

export const compareVersions = remembered((a: string, b: string): number => {
  const [first, second] = [normalVersion(a), normalVersion(b)];
  return first && second ? pep440.compare(first, second) : Number(!!first) - Number(!!second);
});

export const isPreRelease = remembered(
  (version: string): boolean => pep440.explain(version)?.is_prerelease ?? true,
);

/** A clause that breaks PEP 440, as old packages have them, is mended if it can be and else ignored. */
export const satisfies = remembered((version: string, specifier: string): boolean =>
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
