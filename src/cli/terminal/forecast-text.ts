// A dry run's forecast, in words.

import type { BuildReport, ForecastPart, Range } from '../../engine/options-and-events.js';
import { alignColumns } from '../../text/columns.js';
import { formatDollars, formatDuration, plural } from '../../text/units.js';

/** Without a model, a build that is shorter and smaller than this needs no forecast. */
const NOTABLE = { seconds: 60, steps: 20 };
const PARTS_SHOWN = 10;

export function describeForecast({ forecast, counts }: BuildReport): string[] {
  if (!forecast) return [];
  const { steps, calls, tokens, dollars, hours, no_basis, caveats } = forecast;
  const isLong = (hours?.expected ?? 0) * 3600 >= NOTABLE.seconds;
  if (calls === undefined && !isLong && counts.ran < NOTABLE.steps) return [];
  const whole = (amount: number): string => String(Math.round(amount));
  const rows = [
    ...row('calls', calls, whole),
    ...row('tokens', tokens, whole),
    ...row('dollars', dollars, formatDollars),
    ...row(
      'time',
      hours,
      (amount) => formatDuration(amount * 3600),
      ', added up over the steps, which -j runs side by side',
    ),
  ];
  return [
    ...(rows.length > 0
      ? [`Forecast for ${plural(steps, 'step')}, from those that have run:`, alignColumns(rows).trimEnd()]
      : []),
    ...describeParts('No basis for', no_basis),
    ...describeParts('Rough for', caveats),
  ];
}

function row(
  name: string,
  range: Range | null | undefined,
  format: (amount: number) => string,
  note = '',
): string[][] {
  if (!range) return [];
  return [[`  ${name}`, `${format(range.expected)} (${format(range.low)} to ${format(range.high)})${note}`]];
}

function describeParts(lead: string, parts: readonly ForecastPart[]): string[] {
  const lines = parts.slice(0, PARTS_SHOWN).map(({ target, profile, steps, reason }) => {
    const count = steps === null ? '' : ` (${plural(steps, 'step')})`;
    return `${lead} ${target}${profile === null ? '' : ` with ${profile}`}${count}: ${reason}.`;
  });
  const more = parts.length - lines.length;
  return more > 0 ? [...lines, `${lead} ${more} more, which --json lists.`] : lines;
}
