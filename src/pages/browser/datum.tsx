// One value, as text, a badge or a link.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Datum, Unit } from '../../api/blocks.js';
import { formatDuration, formatSize } from '../../text/units.js';
import { currentRoute, hrefOf } from './address.js';
import { isLive, saveFromReport } from './load-pages.js';

type Rich = Exclude<Datum, string | number | boolean | null>;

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
  const { note, more } = datum;
  if (more !== undefined)
    return (
      <details class="more">
        <summary>{datum.text}</summary>
        <pre>{more}</pre>
      </details>
    );
  return (
    <>
      <Linked {...datum} />
      {note && <small class="note quiet"> {note}</small>}
    </>
  );
}

function Linked({ text, tone, step, route, file, url, anchor, isCode }: Rich): VNode {
  const look = tone && `badge ${tone}`;
  if (isCode) return <code>{text}</code>;
  if (file) return <Download text={text} {...file} />;
  const page = route ?? (step === undefined ? anchor && currentRoute() : `step/${step}`);
  if (page !== undefined)
    return (
      <a class={look} href={hrefOf(page, anchor)}>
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

function Download({ text, address, name }: { text: string; address: string; name: string }): VNode {
  const [problem, setProblem] = useState('');
  const save = (event: Event): void => {
    event.preventDefault();
    saveFromReport(address, name).catch((error) => setProblem(error.message));
  };
  return (
    <>
      <a class="download" href={address} download={name} onClick={isLive ? undefined : save}>
        {text}
      </a>
      {problem && <small class="note bad"> {problem}</small>}
    </>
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
