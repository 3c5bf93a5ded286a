// Finds the exception in a program's traceback, and compares it with those in a post.

const EXCEPTION = /\b((?:[A-Z]\w*)?(?:Error|Exception|Warning)|StopIteration)\b(?::[ \t]*(.*))?/g;

/** The first line after the last frame, since the message may have many lines. */
export function exceptionLine(stderr: string): string | null {
  const frames = stderr.lastIndexOf('  File "');
  return frames < 0
    ? null
    : (/^[A-Za-z_][\w.]*(:.*|$)/m.exec(stderr.slice(frames))?.[0].slice(0, 1000) ?? null);
}

/**
 * Whether the post describes this exception. Messages change between versions and quote the user's data, so
 * the same type and a few words in common are enough.
 */
export function matchesPostException(exception: string | null, exitCode: number, post: string): boolean {
  if (exitCode === 139) return /seg(mentation |-)?fault|SIGSEGV/i.test(post);
  const [, type, message = ''] = /^(?:\w+\.)*(\w+):? ?(.*)/.exec(exception ?? '') ?? [];
  const wordsOf = (text: string): string[] =>
    text
      .replace(/(['"]).*?\1/g, '')
      .toLowerCase()
      .match(/[a-z]{2,}/g) ?? [];
  const raised = wordsOf(message);
  if (raised.length >= 4 && wordsOf(post.replace(/['"]/g, ' ')).join(' ').includes(raised.join(' ')))
    return true;
  const named = [...post.matchAll(EXCEPTION)].filter(
    (match) =>
      match[1] === type && !/except\b[^\n:]*$/.test(post.slice(Math.max(0, match.index - 80), match.index)),
  );
  const quoted = named.map((match) => wordsOf(match[2] ?? '')).filter((words) => words.length > 0);
  if (quoted.length === 0 || raised.length === 0) return named.length > 0;
  return quoted.some(
    (words) =>
      3 * words.filter((word) => raised.includes(word)).length >= Math.min(words.length, raised.length),
  );
}
