// Reads a plan's shell commands: their words, and what kind of work they do.

import { quoteIfNeeded } from '../../../src/index.js';
import { parseRequirement } from '../../python/index.js';

const WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'\\])+/gs;

export const PIP_INSTALL = /^(sudo )?(python[\d.]* -m )?pip[\d.]* install /;
export const DOWNLOAD = /^(wget|curl|unzip|tar|gunzip) /;
export const BUILDS_PACKAGE =
  /^(sudo )?(python[\d.]* setup\.py (install|develop|build)|make (install|cython|inplace|in|build)\b)/;
const MANAGES_ENVIRONMENT =
  /^(sudo )?(python[\d.]* (-m (venv|virtualenv|pip|ipykernel)\b|setup\.py (?!test))|make clean)/;
const ONLY_CHECKS =
  / (--help|-h|--version|-V)$|\b(check|test|verify)[_-]?(env\w*|install\w*|setup|versions?|imports?)\.py$/;
const PLACEHOLDER =
  /(?<!\$)\{[\w -]+\}|<[\w][\w ./|-]*>|\[[\w -]+\]|\.\.\.|path[/_-]to|\b(YOUR|your)[_-]|\$\{?[A-Z]|=[A-Z_]{4,}\b| [A-Z]+_[A-Z_]+( |$)/;

/** The words keep their quotes. */
export function shellWords(command: string): string[] {
  return command.match(WORD) ?? [];
}

/** Unquoted, `pip install wheel<0.37` would redirect input from a file named 0.37. */
export function quoteSpecifiers(command: string): string {
  const quote = (word: string): string =>
    /^[A-Za-z][\w.[\],=!~*-]*[<>]=?\d[\w.,<>=!~*]*$/.test(word) ? quoteIfNeeded(word) : word;
  return command.replace(/\b(?:pip[\d.]*|conda|mamba|micromamba)\b[^\n;&|]*/g, (call) =>
    / (install|create) /.test(call) ? call.replace(WORD, quote) : call,
  );
}

/** The program of each part of a pipe or a list. */
export function programsIn(command: string): string[] {
  return command.split(/\||&&|;/).map((part) => shellWords(part).find((word) => !/^\w+=/.test(word)) ?? '');
}

export function hasPlaceholder(command: string): boolean {
  return PLACEHOLDER.test(command);
}

export function isSetUp(command: string): boolean {
  return [PIP_INSTALL, DOWNLOAD, BUILDS_PACKAGE, MANAGES_ENVIRONMENT].some((pattern) =>
    pattern.test(command),
  );
}

export function runsTests(command: string): boolean {
  return /(^|[ /])(py\.?test|nosetests|nose|unittest|setup\.py test|make (test|check)s?)( |$)/.test(command);
}

/** False if all that it does is to install, to move files, to import a module or to print help. */
export function doesWork(command: string): boolean {
  const onlyImports =
    /^python[\d.]* -c ['"](\s*(import|from) [\w., ]+;?|\s*print\([\w.]*(__version__|['"][^'"]*['"])\);?)+['"]$/;
  const housekeeping =
    /^(|#.*|ls|cd|pwd|echo|cat|head|true|which|export|source|\.|mkdir|cp|mv|rm|chmod|touch|git|conda|mamba|micromamba|pip[\d.]*)$/;
  const parts = onlyImports.test(command) ? [] : command.split(/&&|;|\n/).map((part) => part.trim());
  return parts.some(
    (part) =>
      !isSetUp(part) &&
      !ONLY_CHECKS.test(part) &&
      !programsIn(part).every((program) => housekeeping.test(program)),
  );
}

/** The packages that these commands give pip by name. */
export function packagesInstalledBy(commands: readonly string[]): string[] {
  const words = commands
    .flatMap((command) => command.match(/\bpip[\d.]* install [^;&|\n]*/g) ?? [])
    .flatMap((call) =>
      shellWords(call)
        .slice(2)
        .filter((_word, at, all) => !/^-[rcefi]$/.test(all[at - 1] ?? '')),
    );
  return namesOf(words.map((word) => word.replace(/['"]/g, '')).filter((word) => /^\w[^/]*$/.test(word)));
}

export function namesOf(requirements: readonly string[]): string[] {
  return requirements.flatMap((line) => parseRequirement(line)?.name ?? []);
}
