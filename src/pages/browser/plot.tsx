// Any column of a target's numbers against any of its dimensions, which the reader picks.

import { h, type VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { BlockOf } from '../../api/blocks.js';
import { Chart } from './chart.js';
import type { Scatter } from './scatter.js';

type Plotted = BlockOf<'plot'>;

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
/** The colours and symbols repeat after this many. */
const MOST_GROUPS = 20;
const NO_GROUPS = '(none)';

export function Plot({ dimensions, columns, points }: Plotted): VNode {
  const [chosen, setChosen] = useState<Readonly<Record<string, string>>>({});
  const [logs, setLogs] = useState<Readonly<Record<string, boolean>>>({});
  const pick = (label: string, options: readonly string[]): string =>
    options.find((option) => option === chosen[label]) ?? options[0] ?? '';
  const itemsIn = (name: string): string[] => [
    ...new Set(points.map(({ items }) => items[dimensions.indexOf(name)] ?? '')),
  ];

  const y = pick('Plot', columns);
  const x = pick('against', dimensions);
  const groupings = [
    ...dimensions.filter((name) => name !== x && itemsIn(name).length <= MOST_GROUPS),
    NO_GROUPS,
  ];
  const by = pick('coloured by', groupings);
  const names = itemsIn(x);
  const isNumeric =
    names.every((name) => NUMBER.test(name)) && new Set(names.map(Number)).size === names.length;
  const shown = points.flatMap(({ step, items, values }) => {
    const [value, item = ''] = [values[columns.indexOf(y)], items[dimensions.indexOf(x)]];
    const group = items[dimensions.indexOf(by)];
    return typeof value === 'number'
      ? { step, value, group, across: isNumeric ? Number(item) : names.indexOf(item) }
      : [];
  });
  const mayBeLog = {
    x: isNumeric && names.every((name) => Number(name) > 0),
    y: shown.every(({ value }) => value > 0),
  };
  const block: Scatter = {
    kind: 'scatter',
    x: { name: x, isLog: mayBeLog.x && !!logs.x, categories: isNumeric ? undefined : names },
    y: { name: y, isLog: mayBeLog.y && !!logs.y },
    series: [...new Set(shown.map(({ group }) => group))].map((group) => ({
      name: group === undefined ? y : `${by}=${group}`,
      points: shown
        .filter((each) => each.group === group)
        .map(({ across, value, step }) => [across, value, step, step]),
    })),
  };

  const menu = (label: string, options: readonly string[], value: string): VNode => (
    <label class="option">
      {label}
      <select
        aria-label={label}
        value={value}
        onChange={(event) => setChosen({ ...chosen, [label]: event.currentTarget.value })}
      >
        {options.map((option) => h('option', { value: option }, option))}
      </select>
    </label>
  );
  const logSwitch = (axis: 'x' | 'y'): VNode | false =>
    mayBeLog[axis] && (
      <label class="option quiet">
        <input
          type="checkbox"
          checked={!!logs[axis]}
          onChange={() => setLogs({ ...logs, [axis]: !logs[axis] })}
        />
        log {axis}
      </label>
    );
  return (
    <section class="card">
      <div class="choices">
        {menu('Plot', columns, y)}
        {menu('against', dimensions, x)}
        {groupings.length > 1 && menu('coloured by', groupings, by)}
        {logSwitch('x')}
        {logSwitch('y')}
      </div>
      <Chart block={block} />
    </section>
  );
}
