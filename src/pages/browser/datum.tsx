// One value, as text, a badge or a link.

import type { VNode } from 'preact';
import type { Datum, Unit } from '../../api/blocks.js';
import { formatDuration, formatSize } from '../../text/units.js';
import { hrefOf } from './load-pages.js';

const PLAIN = new Intl.NumberFormat('en', { maximumSignificantDigits: 6 });
const UNITS: Readonly<Record<Unit, (value: number) => string>> = {
  percent: (value) => `${PLAIN.format(Number((100 * value).toFixed(1)))}%`,
  seconds: formatDuration,
  bytes: formatSize,
  dollars: (value) => `$${value >= 1 ? value.toFixed(2) : Number(value.toPrecision(2))}`,
  score: (value) => value.toFixed(2),
};

export function textOf(datum: Datum | undefined, unit?: Unit): string {
  if (datum === null || datum === undefined) return '';
  if (typeof datum === 'object') return datum.text;
  if (typeof datum === 'boolean') return datum ? 'yes' : 'no';
  if (typeof datum === 'string') return datum;
  return unit
    ? UNITS[unit](datum)
    : Number.isInteger(datum)
      ? datum.toLocaleString('en')
      : PLAIN.format(datum);
}

export function Value({ datum, unit }: { datum: Datum | undefined; unit?: Unit | undefined }): VNode {
  if (datum === null || datum === undefined) return <span class="quiet">–</span>;
  if (typeof datum !== 'object') return <>{textOf(datum, unit)}</>;
  const { text, tone, step, route = step === undefined ? undefined : `step/${step}`, file, url } = datum;
  const look = tone && `badge ${tone}`;
  if (route !== undefined || file !== undefined)
    return (
      <a class={look} href={file ?? hrefOf(route ?? '')} download={file && text.split('/').at(-1)}>
        {text}
      </a>
    );
  if (!/^https?:\/\//.test(url ?? '')) return <span class={look}>{text}</span>;
  return (
    <a class={look} href={url} target="_blank" rel="noreferrer">
      {text}
    </a>
  );
}

export function Badges({ badges }: { badges: readonly Datum[] }): VNode {
  return (
    <>
      {badges.map((badge) => (
        <Value key={textOf(badge)} datum={badge} />
      ))}
    </>
  );
}
