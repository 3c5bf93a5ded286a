// Reads from an exception's message which modules are missing, and which packages it asks for.

import { canonicalName, knownPackages } from '../../python/index.js';

const NAME = String.raw`([A-Za-z][\w.-]*\w)`;
const QUOTED = `["'\`]${NAME}["'\`]`;
/** pip also takes paths and addresses. */
const NOT_A_FILE = String.raw`(?![\w.-]*(?:[+/]|:/|\.(?:txt|whl|zip|gz)\b))`;
const KIND = '(?:python )?(?:package|library|module)';

/** These are sure to be about a package, whatever the exception's type. */
const COMMANDS = [
  String.raw`\b(?:pip3?|conda) install(?: (?:-c \S+|-[Uqy]+|--(?:upgrade|user|quiet|yes)))* ["']?${NOT_A_FILE}${NAME}`,
  `Missing optional dependency ${QUOTED}`,
  `(?:requires?|needs?|install) the ["'\`]?${NAME}["'\`]? ${KIND}`,
];
/** In these, the word may be no package's name. */
const PHRASES = [
  `(?:requires?|needs?|install|installing|import) (?:the )?(?:${KIND} )?["'\`]?${NOT_A_FILE}${NAME}`,
  `${NAME}["'\`]?(?: ${KIND})? (?:is required|is needed|is not installed|not installed|must be installed)`,
];

/** Dotted names, the one that was raised last first. */
export function missingModules(message: string): string[] {
  const found = [...message.matchAll(/^(?:ModuleNotFound|Import)Error: No module named '?(\w+(?:\.\w+)*)/gm)];
  return [...new Set(found.map(([, module = '']) => module))];
}

/** Names of packages. A word of a loose phrase counts only if it is quoted, or is a well-known package. */
export function namedPackages(message: string): string[] {
  const { packages, replaced } = knownPackages();
  const wellKnown = new Set(packages.values());
  const matches = (patterns: readonly string[]): RegExpExecArray[] =>
    patterns.flatMap((pattern) => [...message.slice(0, 4000).matchAll(new RegExp(pattern, 'gi'))]);
  const loose = /^(ModuleNotFound|Import)Error:|(?<!(pip3?|conda) )\binstall(ed)?\b/i.test(message)
    ? matches(PHRASES)
    : [];
  const likely = loose.filter(
    ([whole, word = '']) => /["'`]/.test(whole) || packages.has(word) || wellKnown.has(canonicalName(word)),
  );
  const names = [...matches(COMMANDS), ...likely].map(
    ([, word = '']) => replaced.get(canonicalName(word)) ?? packages.get(word) ?? canonicalName(word),
  );
  return [...new Set(names)].filter((name) => name !== 'pip' && name !== 'conda');
}
