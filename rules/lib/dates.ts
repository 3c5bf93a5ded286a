// Parsing dates in the forms that tables and web services use.

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];

/** Gives YYYY-MM-DD. In `1/2/2020` the month comes first, as on Kaggle. `subject` is for the error message. */
export function isoDate(text: string, subject: string): string {
  const {
    year,
    month = '',
    day = '',
  } = (
    /^(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)(?!\d)/.exec(text) ??
    /^(?<month>\d\d?)\/(?<day>\d\d?)\/(?<year>\d{4})(?!\d)/.exec(text) ??
    /^(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>\d{4})(?!\d)/.exec(text) ??
    /^(?<day>\d\d?)[ -](?<month>[a-z]{3})[a-z]*[ ,-]+(?<year>\d{4})(?!\d)/i.exec(text) ??
    /^(?<month>[a-z]{3})[a-z.]* (?<day>\d\d?),? (?<year>\d{4})(?!\d)/i.exec(text)
  )?.groups ?? {};
  const number = String(MONTHS.indexOf(month.toLowerCase()) + 1 || month);
  const iso = `${year}-${number.padStart(2, '0')}-${day.padStart(2, '0')}`;
  if (year && new Date(iso).toJSON()?.startsWith(iso)) return iso;
  throw new Error(`the date of ${subject} is "${text}". Write it as YYYY-MM-DD or MM/DD/YYYY`);
}

/** For a column of unknown format: throws if its dates would all be valid with the day first too. */
export function checkMonthFirst(dates: readonly string[]): void {
  const slashed = dates.flatMap((text) => {
    const [written, first, second] = /^(\d\d?)\/(\d\d?)\/\d{4}/.exec(text) ?? [];
    return written ? { written, first: Number(first), second: Number(second) } : [];
  });
  const ambiguous = slashed.find(({ first, second }) => first !== second);
  if (ambiguous && slashed.every(({ first, second }) => first <= 12 && second <= 12))
    throw new Error(
      `${ambiguous.written} could have its day or its month first. Write the dates as YYYY-MM-DD`,
    );
}
