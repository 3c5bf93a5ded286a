// Numbers from users' outputs, for a terminal and for JSON.

/** Six significant digits, and every digit before the point. */
export function shortNumber(value: number): string {
  return String(Math.abs(value) >= 1e5 ? Math.round(value) : Number(value.toPrecision(6)));
}

/** JSON has no NaN or Infinity, and null would mean that the number is absent. */
export function printJsonWithNan(value: unknown): void {
  const asText = (_key: string, each: unknown): unknown =>
    typeof each === 'number' && !Number.isFinite(each) ? String(each) : each;
  process.stdout.write(`${JSON.stringify(value, asText)}\n`);
}
