// Colours lines for standard error, if it is a colour terminal and NO_COLOR is not set.

const CODES: Readonly<Record<string, number>> = { FAILED: 31, ran: 32, restored: 36 };

/** Colours the status in a step's line. */
export function coloured(text: string): string {
  if (
    process.env.NO_COLOR ||
    !process.stderr.isTTY ||
    !process.stderr.hasColors({ ...process.env, NO_COLOR: undefined })
  )
    return text;
  return text.replace(
    /^(\[ *\d+\/\d+\] )(FAILED|ran|restored)\b/,
    (_all, count, status) => `${count}\u001b[${CODES[status]}m${status}\u001b[39m`,
  );
}
