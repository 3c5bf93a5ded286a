// Filling the templates in docker/. Every word that comes from a list is quoted for the shell.

import { createHash } from 'node:crypto';
import { quoteIfNeeded, readPackFile, withoutLogins } from '../../../src/index.js';
import { HISTORY_FILE, minorOf, pythonForPins } from '../history.js';
import { isLock, parseLock } from '../locking/lock-file.js';
import { pinsIn, readPinList } from '../locking/pin-list.js';
import { parseRequirement } from '../locking/requirement.js';

export interface PackageList {
  readonly python: string;
  readonly lines: readonly string[];
  /** It is a lock, with every dependency in it. */
  readonly complete: boolean;
  /** Packages that fail to install are skipped. */
  readonly lenient: boolean;
}

export interface ImageOptions {
  /** `{python}` in it stands for the list's version. */
  readonly base?: string | undefined;
  readonly corpora?: readonly string[];
}

const TEMPLATES = ['lock.Dockerfile', 'combined.Dockerfile', 'install.sh'] as const;
const templateAt = (name: string): URL => new URL(`../../../docker/${name}`, import.meta.url);
export const TEMPLATE_FILES = [...TEMPLATES.map(templateAt), HISTORY_FILE];

export const IMAGE_SCHEMA = {
  type: 'string',
  title: "an image's name, such as python:3.11",
  pattern: '^\\w([\\w.:/@-]|\\{python\\})*$',
};

const DEFAULT_BASE = 'python:{python}';
/** The Python of Kaggle's image, for a list that neither names nor implies a version. */
const DEFAULT_PYTHON = '3.11';
/** Large packages that get a layer each. The most common come first, so that images share layers. */
const LAYER_PACKAGES = ['numpy', 'pandas', 'scipy', 'matplotlib', 'scikit-learn', 'tensorflow', 'torch'];

const texts = new Map<string, string>();

export function fillDockerTemplate(
  name: (typeof TEMPLATES)[number],
  values: Readonly<Record<string, string>> = {},
): string {
  const text = texts.get(name) ?? readPackFile(templateAt(name));
  texts.set(name, text);
  return text.replace(/\{\{(\w+)\}\}(\n?)/g, (_all, field: string, end: string) =>
    values[field] ? values[field] + end : '',
  );
}

/** Reads a lock or a requirements file. Lists that differ only in order or spelling give the same result. */
export function parsePackageList(text: string, python?: string): PackageList {
  if (isLock(text)) return { ...parseLock(withoutLogins(text)), complete: true };
  const list = readPinList(text);
  const lines = list.lines.map((line) => {
    const { name, extras = [], specifier, marker } = parseRequirement(line) ?? {};
    return name === undefined || extras.length > 0 || marker ? line : name + specifier;
  });
  return {
    python: python ?? list.python ?? pythonForPins(pinsIn(lines)) ?? DEFAULT_PYTHON,
    lines: [
      ...new Set(lines.some((line) => /^ipykernel\b/.test(line)) ? lines : [...lines, 'ipykernel']),
    ].sort(),
    complete: false,
    lenient: false,
  };
}

export function dockerfileFor(
  { python, lines, complete, lenient }: PackageList,
  { base, corpora = [] }: ImageOptions = {},
): string {
  const options = lines.flatMap((line) => (line.startsWith('-') ? line.split(/[ =]+(.*)/, 2) : []));
  const packages = lines.filter((line) => !line.startsWith('-'));
  const pinsOf = (name: string): string[] => packages.filter((line) => line.startsWith(`${name}==`));
  const large = LAYER_PACKAGES.map(pinsOf).filter((layer) => layer.length > 0);
  const pip = (...flags: string[]): string =>
    ['python -m pip install', ...flags, ...options.map(quoteForDockerfile)].join(' ');
  const listed = (words: readonly string[]): string =>
    words.map((word) => ` \\\n    ${quoteForDockerfile(word)}`).join('');
  const last = complete ? pip('--no-deps') : pip('--prefer-binary');
  const install = [
    // A package with no wheel is left to the last layer, which also installs what it needs to build.
    ...large.map(
      (layer) =>
        `RUN ${pip('--no-deps', '--only-binary=:all:')} ${layer.map(quoteForDockerfile).join(' ')} || true`,
    ),
    packages.length > 0 &&
      (lenient
        ? `RUN set --${listed(packages)} \\\n && { ${last} "$@" || for each; do ${last} "$each" || echo "left out $each"; done; }`
        : `RUN ${last}${listed(packages)}`),
  ];
  return fillDockerTemplate('lock.Dockerfile', {
    base: (base ?? DEFAULT_BASE).replaceAll('{python}', minorOf(python)),
    install: install.filter(Boolean).join('\n'),
    corpora: packages.some((line) => /^nltk\b/.test(line)) ? corporaStep('python', corpora) : '',
  });
}

export function corporaStep(python: string, corpora: readonly string[]): string {
  const code =
    'import nltk, os, sys; [nltk.download(name, os.environ["NLTK_DATA"]) for name in sys.argv[1:]]';
  return corpora.length === 0
    ? ''
    : `RUN ${python} -c ${[code, ...corpora].map(quoteForDockerfile).join(' ')}`;
}

export function quoteForDockerfile(word: string): string {
  if (/[\p{Cc}\u2028\u2029]/u.test(word))
    throw new Error(`${JSON.stringify(word)} holds a control character`);
  return quoteIfNeeded(word);
}

/** Short, and the same for the same text. */
export function shortDigest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}
