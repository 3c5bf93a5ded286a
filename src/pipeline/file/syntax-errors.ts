// Turns the YAML parser's errors into messages about the mistakes that people really make.

import type { Place, Problem } from '../../errors.js';
import { LIMITS } from '../../limits.js';

/** For a longer line, no corrected version is suggested. */
const LONGEST_LINE = 1000;

export function syntaxProblem(code: string, message: string, place: Place): Problem {
  if (/(^\s*-?|:)\u00a0/.test(place.text)) {
    return {
      message: 'this line has a no-break space, as text copied from a web page does',
      fix: 'Replace it with a plain space.',
      place,
    };
  }
  if (place.text.startsWith('```'))
    return { message: 'this line is a code fence from Markdown', fix: 'Remove it.', place };
  const quoted = place.text.length > LONGEST_LINE ? undefined : withLookupsQuoted(place.text, message);
  if (quoted !== undefined) {
    return {
      message: 'inside { } or [ ], a value with ${{ needs quotes',
      fix: `Write: ${quoted.trim()}`,
      place,
    };
  }
  if (code === 'RESOURCE_EXHAUSTION') {
    return { message: `values are nested more than ${LIMITS.pipelineDepth} deep, the limit`, place };
  }
  const fixes: Readonly<Record<string, string>> = {
    TAB_AS_INDENT: 'Indent with spaces.',
    BLOCK_AS_IMPLICIT_KEY: 'If the value holds ": ", put it in quotes or write it as a block after "|".',
    MULTIPLE_DOCS: 'Remove the second "---".',
  };
  return {
    message: `invalid YAML: ${code === 'MULTIPLE_DOCS' ? 'the file has several documents' : message}`,
    fix: fixes[code] ?? 'Check the indentation, and put values with : { } [ ] * or # in quotes.',
    place,
  };
}

/** Undefined unless a `${{` stands unquoted within braces or brackets. */
function withLookupsQuoted(line: string, message: string): string | undefined {
  const start = line.search(/[[{]/);
  const flow = start >= 0 && line[start - 1] !== '$' ? start + 1 : 0;
  const bare = /"[^"]*"|'[^']*'|((?:[^\s,[\]{}"']*\$\{\{[^{}]*\}\})+[^\s,[\]{}"']*)/g;
  const rest = line.slice(flow).replace(bare, (all, unquoted?: string) => (unquoted ? `"${unquoted}"` : all));
  const quoted = line.slice(0, flow) + rest;
  return quoted !== line && (flow > 0 || message.includes('flow')) ? quoted : undefined;
}
