// Python code without its comment lines, for searching it as text.

export function withoutComments(code: string): string {
  return code.replace(/^[ \t]*#.*/gm, '');
}
