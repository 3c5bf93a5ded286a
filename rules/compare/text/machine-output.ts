// Recognises output that is about the machine and its packages, and so is no result of the notebook.

import { withoutComments } from '../../lib/comments.js';

const MENTIONED =
  /__version__|\bsys\.version|%watermark|%version_information|\bshow_(config|versions)\(|^[ \t]*(help|dir)\(|^[ \t]*[!%](pip|conda|ls|pwd|nvidia-smi|lsmagic)\b|\bos\.(getcwd|listdir|walk)\(|\b(hash|id)\(|^[ \t]*%?cd\b/m;
const ANY_OUTPUT =
  /%watermark|%version_information|\bshow_(config|versions)\(|^[ \t]*(print ?\()?(help|dir)\(|^[ \t]*[!%](pip|conda|ls|pwd|nvidia-smi|lsmagic)\b|\bos\.getcwd\(|(?<![.\w])(hash|id)\(/m;
const LISTING = /\b(listdir|walk|glob|iterdir)\(/;
const SHORT_VERSION = /\b\d+\.\d\d?\b(?!\.)|version_info\([^()]*\)/g;
const VERSION_NAME = /[\w.]+\.(__version__|version\.version|version_info|version|python_version\(\))/.source;
const ONLY_MACHINE = new RegExp(
  `^(${[
    /[!%] ?(pip3?|conda(?! run)|mamba(?! run)|apt|apt-get|nvidia-smi|nvcc|lsmagic|watermark|version_information|pwd|python3? (-V|--version|-m pip))\b[^;&|]*/
      .source,
    /(help|dir|[\w.]*(show_config|show_versions)|(np|numpy)\.(info|lookfor))\([^()]*\);?|\??\??[\w.]+\?\??|\?\??[\w.]+/
      .source,
    `(print ?)?\\(?((['"][^'"]*['"][,+ ]+)?${VERSION_NAME},? *)+\\)?;?`,
  ].join('|')})$`,
);
const PYTHON_BUILD = /VERSION [|(][^\n]{0,200}\s{0,3}\[(GCC|Clang|MSC)[^\]\n]{0,100}\]/g;
const SILENT = /^((import|from) \S.*|%(load_ext|reload_ext|matplotlib|config|%capture)\b.*|)$/;
const VERSION = /\b\d+\.\d+(\.\d+)+([-+.]?[a-z]+\d*)*\b|\b\d+\.\d+(?=rc|b\d|a\d)\w+/gi;

/** Whether it prints versions, help or folder listings, which differ between machines. */
export function mentionsMachine(source: string): boolean {
  return MENTIONED.test(source);
}

/** Whether that can explain a change in its text between two runs in one sandbox, where only the packages differ. */
export function explainsChange(source: string, old: string, now: string): boolean {
  if (ANY_OUTPUT.test(source)) return true;
  const wordsOf = (text: string): string[] =>
    (/version/.test(source) ? text.replace(SHORT_VERSION, '') : text).match(/[\w.-]+/g) ?? [];
  const lists = LISTING.test(source);
  const [before, after] = [old, now].map((text) => (lists ? wordsOf(text).sort() : wordsOf(text)).join(' '));
  const printsVersion = withoutComments(source)
    .trimEnd()
    .split('\n')
    .some((line, at, all) => /version/.test(line) && (/print|display/.test(line) || at === all.length - 1));
  return (lists || printsVersion) && old !== now && before === after;
}

/** Whether it does nothing else but import. */
export function showsOnlyMachine(source: string): boolean {
  const lines = withoutComments(source)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => !SILENT.test(line));
  return lines.length > 0 && lines.every((line) => line.length < 500 && ONLY_MACHINE.test(line));
}

/** Only numbers with two dots or more are taken for versions, and only where the cell asks for one. */
export function withoutVersions(text: string, source: string): string {
  return /(?<![a-z])version/.test(source)
    ? text.replace(VERSION, 'VERSION').replace(PYTHON_BUILD, 'VERSION')
    : text;
}
