// Dates as people and services write them.

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];

/** With slashes and the year last, the month comes first, as in the study and on Kaggle. `of` is for the message. */
export function isoDate(text: string, of: string): string {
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
  throw new Error(`the date of ${of} is "${text}". Write it as YYYY-MM-DD or MM/DD/YYYY`);
}

/** For a column that has no convention to go by: throws if all of it would also read with the day first. */
export function checkMonthFirst(dates: readonly string[]): void {
  const slashed = dates.flatMap((text) => {
    const [written, first, second] = /^(\d\d?)\/(\d\d?)\/\d{4}/.exec(text) ?? [];
    return written ? { written, first: Number(first), second: Number(second) } : [];
  });
  const doubtful = slashed.find(({ first, second }) => first !== second);
  if (doubtful && slashed.every(({ first, second }) => first <= 12 && second <= 12))
    throw new Error(
      `${doubtful.written} could have its day or its month first. Write the dates as YYYY-MM-DD`,
    );
}
