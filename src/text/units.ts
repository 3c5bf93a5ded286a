// Durations, sizes and counts, as people write and read them.

const SECONDS: Readonly<Record<string, number>> = {
  ms: 0.001,
  s: 1,
  sec: 1,
  m: 60,
  min: 60,
  h: 3600,
  d: 86_400,
  w: 604_800,
};

const PART = '(\\d{1,15}(?:\\.\\d+)?) ?(ms|sec|min|[smhdw])';
export const DURATION_PATTERN = `^(\\d{1,15}(\\.\\d+)?|(${PART} ?){1,9})$`;

/** Seconds in `90`, `90s`, `10m` or `1h30m`; undefined for anything else. */
export function parseDuration(value: string | number): number | undefined {
  const text = String(value).trim();
  if (!new RegExp(DURATION_PATTERN).test(text)) return undefined;
  if (/\d$/.test(text)) return Number(text);
  return [...text.matchAll(new RegExp(PART, 'g'))].reduce(
    (seconds, [, amount, unit = '']) => seconds + Number(amount) * (SECONDS[unit] ?? 0),
    0,
  );
}

/** Bytes in `512M`, `4GB` or `4 GiB`. Units are powers of 1024, as in Slurm and Docker. */
export function parseSize(value: string | number): number | undefined {
  const match = /^(\d{1,15}(?:\.\d+)?) ?(?:([kmgt])i?)?b?$/i.exec(String(value).trim());
  if (!match) return undefined;
  return Math.round(Number(match[1]) * 1024 ** ' kmgt'.indexOf(match[2]?.toLowerCase() ?? ' '));
}

export function formatDuration(seconds: number): string {
  if (seconds < 10) return `${Number(seconds.toFixed(2))}s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${whole % 60}s`;
  return `${Math.floor(whole / 3600)}h ${Math.floor((whole % 3600) / 60)}m`;
}

export function formatSize(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** The first `most` names, and how many others there are: "a, b and 3 more". */
export function listSome(names: readonly string[], most: number): string {
  const more = names.length - most;
  return names.slice(0, most).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** To the cent, and a small amount to some significant digits. */
export function formatDollars(dollars: number, digits = 3): string {
  const options =
    dollars >= 1
      ? { minimumFractionDigits: 2, maximumFractionDigits: 2 }
      : { maximumSignificantDigits: digits };
  return `$${dollars.toLocaleString('en-US', { ...options, useGrouping: false })}`;
}
