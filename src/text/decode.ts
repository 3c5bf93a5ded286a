// Bytes to text. A file is UTF-8, unless its byte order mark says UTF-16.

import { isUtf8 } from 'node:buffer';
import { errorCode, messageOf, PipelineError, type Place } from '../errors.js';

/** Throws an error that names the first line that is not text, and the file if `name` is given. */
export function decodeText(bytes: Uint8Array, name?: string): string {
  const refuse = (before: string, problem: string): never => {
    const line = `line ${lineAfter(before)}${name === undefined ? '' : ` of ${name}`}`;
    throw new Error(`${line} ${problem}. Save it as UTF-8`);
  };
  let text: string;
  try {
    text = new TextDecoder(encodingByMark(bytes), { fatal: true }).decode(bytes);
  } catch (error) {
    if (errorCode(error) !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw error;
    return refuse(textBeforeInvalidByte(bytes), `is not ${encodingByMark(bytes).toUpperCase()} text`);
  }
  const zero = text.indexOf('\0');
  return zero < 0 ? text : refuse(text.slice(0, zero), 'holds a zero byte, so it is not UTF-8 text');
}

/** For a file that the pipeline cannot do without. `where` is the place that names it. */
export function decodeProjectFile(bytes: Uint8Array, name: string, where?: () => Place): string {
  try {
    return decodeText(bytes, name);
  } catch (error) {
    throw new PipelineError([{ message: messageOf(error), place: where?.() }]);
  }
}

/** For text that is only shown or searched, such as a log. An invalid byte becomes U+FFFD. */
export function decodeLossy(bytes: Uint8Array): string {
  return new TextDecoder(encodingByMark(bytes)).decode(bytes);
}

/** The number of the line on which this text ends. */
export function lineAfter(text: string): number {
  let line = 1;
  for (const _end of text.matchAll(/\r\n?|\n/g)) line++;
  return line;
}

function encodingByMark([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}

function textBeforeInvalidByte(bytes: Uint8Array): string {
  if (encodingByMark(bytes) !== 'utf-8') return decodeLossy(bytes).split('\ufffd', 1).join('');
  // One character for each byte, since a valid line may hold U+FFFD itself.
  const raw = Buffer.from(bytes).toString('latin1');
  for (const run of raw.matchAll(/[\x80-\xff]+/g))
    if (!isUtf8(Buffer.from(run[0], 'latin1'))) return raw.slice(0, run.index);
  return raw;
}

/** Text that is safe to print: without escape sequences and control characters, which could control the terminal. */
export function printable(text: string): string {
  return (
    text
      // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is removed
      .replace(/\u001b\[[0-9;?]*[ -/]*[@-~]/g, '')
      .replace(/\r\n?/g, '\n')
      .replace(/[^\P{Cc}\n\t]/gu, '')
  );
}

/** Of a line that was written again after each carriage return, as a progress bar is, keeps the last version. */
export function withoutOverwritten(output: string): string {
  return output.replace(
    /[^\n]+/g,
    (line) => line.split('\r').findLast((version) => version.trim() !== '') ?? '',
  );
}
