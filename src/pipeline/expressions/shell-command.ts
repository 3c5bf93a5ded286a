// Writing values into a shell command so that they stay text. The command is scanned once, to learn
// which quotes each value sits in; a place where no quoting is safe is refused.

import { isList } from '../../api/value.js';
import { PipelineError } from '../../errors.js';
import { quoteWord } from '../../text/shell-quote.js';
import type { Document } from '../file/document.js';
import { type Lookup, lookedUp, type Resolver, type Template, textOf } from './template.js';

/** What surrounds a value. In `number`, the shell would evaluate it, so only digits are safe. */
type Quoting = 'bare' | 'single' | 'double' | 'ansi' | 'number';

export type ShellTemplate = readonly (string | { readonly lookup: Lookup; readonly quoting: Quoting })[];

type Frame = 'command' | 'single' | 'double' | 'ansi' | 'backtick' | 'parameter' | 'arithmetic' | 'subscript';

/** Stands for a value while scanning. A command cannot hold it. */
const HOLE = '\0';
const DEEPEST = 100;
const NUMERIC_TEST = '-(?:eq|ne|lt|le|gt|ge)';
const OPERAND_BEFORE = new RegExp(`\\[\\[[^\\n]*\\s(?:${NUMERIC_TEST}|-v)\\s+\\S*$`);
const OPERAND_AFTER = new RegExp(`^\\S*\\s+${NUMERIC_TEST}\\s[^\\n]*\\]\\]`);

export function compileShell(template: Template, document: Document): ShellTemplate {
  const script = template
    .map((part) => (typeof part === 'string' ? part.replaceAll(HOLE, ' ') : HOLE))
    .join('');
  const places = scan(script).reverse();
  return template.flatMap((part): ShellTemplate => {
    if (typeof part === 'string') return [part];
    const place = places.pop() ?? 'comment';
    if (place === 'comment') return [];
    if (typeof place === 'string') return [{ lookup: part, quoting: place }];
    document.report(
      part.where,
      `a value cannot be kept as text ${place.unsafe}`,
      'Put it in a shell variable first (NAME=${{ … }}), and write "$NAME" here.',
    );
    return [];
  });
}

export function renderShell(template: ShellTemplate, resolve: Resolver): string {
  let script = '';
  for (const part of template) {
    if (typeof part === 'string') {
      script += part;
      continue;
    }
    const value = lookedUp(part.lookup, resolve);
    const words = isList(value) ? value.map(textOf) : [textOf(value)];
    const refuse = (message: string): never => {
      throw new PipelineError([{ message, place: part.lookup.where() }]);
    };
    if (words.some((word) => word.includes('\0')))
      refuse('this value holds a NUL byte, which no command can take');
    if (part.quoting === 'number') {
      if (!/^-?\d+$/.test(words.join(' ')))
        refuse(`the shell does arithmetic here, and "${words.join(' ')}" is not a whole number`);
      script += words.join('');
    } else {
      const [close, reopen] = AROUND[part.quoting];
      script += close + words.map(quoteWord).join(' ') + reopen;
    }
  }
  return script;
}

/** The quotes around a value are closed before it and reopened after it, and the value is quoted by itself. */
const AROUND = { bare: ['', ''], single: ["'", "'"], double: ['"', '"'], ansi: ["'", "$'"] } as const;

type Place = Quoting | 'comment' | { readonly unsafe: string };

function scan(script: string): Place[] {
  const places: Place[] = [];
  const frames: Frame[] = ['command'];
  const hereDocuments: { end: string; tabs: boolean }[] = [];
  /** Set once the scan can no longer tell which quotes it is in. */
  let lost: Place | undefined;
  let at = 0;

  const skip = (to: number, place: Place): void => {
    for (; at < to; at++) if (script[at] === HOLE) places.push(place);
  };
  const lineEnd = (): number => (script.includes('\n', at) ? script.indexOf('\n', at) : script.length);
  const enter = (frame: Frame, width: number): void => {
    if (frames.push(frame) > DEEPEST) lost ??= { unsafe: `after quotes or brackets nested ${DEEPEST} deep` };
    at += width;
  };
  const leave = (): void => {
    if (frames.length > 1) frames.pop();
    at++;
  };

  while (at < script.length) {
    const frame = frames.at(-1) ?? 'command';
    const ahead = script.slice(at, at + 200);
    const character = ahead.charAt(0);
    const startsWord = at === 0 || /[\s;&|()]/.test(script.charAt(at - 1));

    if (character === HOLE) skip(at + 1, lost ?? placeOf(frames, script, at));
    else if (frame === 'single') character === "'" ? leave() : at++;
    else if (character === '\\') skip(at + 2, { unsafe: 'after a backslash' });
    else if (frame === 'ansi') character === "'" ? leave() : at++;
    else if (character === '`') frame === 'backtick' ? leave() : enter('backtick', 1);
    else if (frame === 'backtick') at++;
    else if (ahead.startsWith('$$')) at += 2;
    else if (ahead.startsWith(`$${HOLE}`) && frame !== 'double') skip(at + 2, { unsafe: 'after a $' });
    else if (ahead.startsWith('$((')) enter('arithmetic', 2);
    else if (ahead.startsWith('$(')) enter('command', 2);
    else if (ahead.startsWith('${')) enter('parameter', 2);
    else if (ahead.startsWith('$[')) enter('subscript', 2);
    else if (character === '"') frame === 'double' ? leave() : enter('double', 1);
    else if (frame === 'double') at++;
    else if (ahead.startsWith("$'")) enter('ansi', 2);
    else if (character === "'") {
      // Within "${…}" a single quote may or may not quote, depending on the operator.
      if (!lost && frame === 'parameter' && frames.includes('double'))
        lost = { unsafe: 'after a single quote inside "${ }"' };
      enter('single', 1);
    } else if (frame === 'parameter') character === '}' ? leave() : at++;
    else if (frame === 'subscript') character === ']' ? leave() : character === '[' ? enter(frame, 1) : at++;
    else if (character === ')') leave();
    else if (character === '(')
      enter(frame === 'arithmetic' || ahead.startsWith('((') ? 'arithmetic' : 'command', 1);
    else if (frame === 'arithmetic') at++;
    else if (character === '[' && /^\[[^\]\n]*\]\+?=/.test(ahead)) enter('subscript', 1);
    else if (character === '#' && startsWord && script[at - 1] !== ')') skip(lineEnd(), 'comment');
    else if (ahead.startsWith('<<<')) at += 3;
    else if (ahead.startsWith('<<')) {
      const [all = '<<', dash, word = ''] =
        /^<<(-?)[ \t]*((?:'[^']*'|"[^"]*"|\\.|[^\s;&|<>()])*)/.exec(ahead) ?? [];
      hereDocuments.push({ end: word.replace(/['"\\]/g, ''), tabs: dash === '-' });
      skip(at + all.length, { unsafe: 'in a here-document' });
    } else if (character === '\n') {
      at++;
      for (const { end, tabs } of hereDocuments.splice(0)) {
        for (let line: string | undefined; line !== end && at < script.length; at++) {
          line = script.slice(at, lineEnd());
          if (tabs) line = line.replace(/^\t+/, '');
          skip(lineEnd(), { unsafe: 'in a here-document' });
        }
      }
    } else {
      // The `)` of a `case` pattern cannot be told from the end of `$(` without a full parser.
      if (!lost && startsWord && frames.includes('double') && /^case\s/.test(ahead))
        lost = { unsafe: 'after a `case` inside $( )' };
      at++;
    }
  }
  return places;
}

function placeOf(frames: readonly Frame[], script: string, at: number): Place {
  if (frames.includes('backtick')) return { unsafe: 'between backticks (use $( ) instead)' };
  if (frames.includes('arithmetic') || frames.includes('subscript')) return 'number';
  if (frames.includes('parameter')) return { unsafe: 'inside ${ }' };
  if (
    OPERAND_BEFORE.test(script.slice(Math.max(0, at - 500), at)) ||
    OPERAND_AFTER.test(script.slice(at, at + 500))
  ) {
    return 'number';
  }
  const frame = frames.at(-1);
  return frame === 'single' || frame === 'double' || frame === 'ansi' ? frame : 'bare';
}
