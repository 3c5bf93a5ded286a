// Paths as text: in an exception's message, and in the code that an edit writes.

import { posix } from 'node:path';

/** A path in quotes, as `repr` or a shell command gives it. */
const QUOTED = `[bu]?(?:'(.+?)'|"(.+?)"|‘(.+?)’)`;
const MESSAGES = [
  `No such file(?: or directory)?: ${QUOTED}(?=$| ->|\\s*\\n)`,
  `non-existent directory: ${QUOTED}`,
  `unable to open file: name = ${QUOTED}`,
  `File ${QUOTED} does not exist`,
  `${QUOTED}(?: for reading)?: No such file`,
  'File (.+?) does not exist',
  'cannot find or open (.+?),',
  '(?:^|: )([^:\\n]+): (?:Cannot open: )?No such file',
  'Error: (?:file )?(\\S.*?) not found\\.?$',
].map((source) => new RegExp(source, 'm'));

/** Whether the exception may be about a file or a folder that is not there. */
export function isAboutMissingFile(message: string): boolean {
  return (
    /^(FileNotFound|NotADirectory|CalledProcess)Error:/m.test(message) ||
    /No such file|non-existent directory|does ?n[o']t exist|cannot find or open|unable to open (database )?file|^(OS|IO)Error: .*(not found|open)/im.test(
      message,
    )
  );
}

/** The path that the exception says is missing, with slashes. */
export function missingPathIn(message: string): string | undefined {
  const start = message.slice(0, 3000);
  const path = MESSAGES.map((pattern) => pattern.exec(start)?.slice(1).find(Boolean)).find(Boolean);
  return path && withSlashes(path);
}

export function withSlashes(path: string): string {
  return path.replace(/[\\/]+/g, '/');
}

/** Whether it starts from a root, a drive or a home folder. */
export function isAbsolute(path: string): boolean {
  return /^(\/|~|[A-Za-z]:\/)/.test(path);
}

/** Without `.` and `..`. */
export function namesIn(path: string): string[] {
  return path.split('/').filter((part) => !/^\.{0,2}$/.test(part));
}

export function hasExtension(path: string): boolean {
  return /^\.\w{1,10}$/.test(posix.extname(path));
}

/** Whether the text can go inside any kind of Python string as it is. */
export function needsNoEscape(text: string): boolean {
  return !/['"\\{}%\p{Cc}]/u.test(text);
}

export function pythonString(text: string): string {
  return /['\\\p{Cc}]/u.test(text) ? JSON.stringify(text) : `'${text}'`;
}
