// Takes the bodies of functions out of a module before it is parsed. They are most of a library's text, and an
// outline does not need their syntax.

export interface Shortened {
  /** Each body is one identifier. */
  readonly text: string;
  /** Puts the bodies back into a part of `text`. */
  restored(part: string): string;
}

const TOKEN =
  /"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"""|'''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#[^\n]*|\\\n|[()[\]{}]|\n[ \t]*(?=[^\s#])/gs;

export function withoutBodies(source: string): Shortened {
  const bodies: string[] = [];
  let text = '';
  let copied = 0;
  let open: { indent: number; body?: number } | undefined;
  const close = (end: number): void => {
    if (open?.body !== undefined) {
      text += `${source.slice(copied, open.body)}cmbuild_body_${bodies.length}`;
      bodies.push(source.slice(open.body, end).trimEnd());
      copied = end;
    }
    open = undefined;
  };
  let brackets = 0;
  for (const { 0: token, index } of `\n${source}`.matchAll(TOKEN)) {
    if ('([{'.includes(token)) brackets++;
    else if (')]}'.includes(token)) brackets = Math.max(0, brackets - 1);
    if (brackets > 0 || token[0] !== '\n') continue;
    const [indent, start] = [token.length - 1, index + token.length - 1];
    if (open && indent <= open.indent) close(index - 1);
    if (open) open.body ??= start;
    else if (/^(async )?def /.test(source.slice(start, start + 10))) open = { indent };
  }
  close(source.length);
  return {
    text: text + source.slice(copied),
    restored: (part) => part.replace(/cmbuild_body_(\d+)/g, (_all, index) => bodies[Number(index)] ?? ''),
  };
}
