// The chart of a plot: a point for each step, and a line through the means where the dimension is a number.

import type { BlockOf } from '../../api/blocks.js';
import { textOf } from './datum.js';

type Series = BlockOf<'parity'>['series'];
type Point = Series[number]['points'][number];

export interface Scatter {
  readonly kind: 'scatter';
  /** With `categories`, a point's first number is a position among them. */
  readonly x: {
    readonly name: string;
    readonly isLog: boolean;
    readonly categories: readonly string[] | undefined;
  };
  readonly y: { readonly name: string; readonly isLog: boolean };
  readonly series: Series;
}

export interface Style {
  colour(name: string): string;
  readonly tooltip: object;
  axis(own: object, labels?: object): object;
}

export const SYMBOLS = ['circle', 'diamond', 'triangle', 'rect'];

const FEW_CATEGORIES = 12;

export function describeScatter({ x, y, series }: Scatter): string {
  return `${y.name} against ${x.name}. Points: ${series.map(({ name, points }) => `${name} has ${points.length}`).join(', ')}`;
}

export function scatter({ x, y, series }: Scatter, { colour, axis, tooltip }: Style): object {
  const count = series.reduce((sum, { points }) => sum + points.length, 0);
  const scale = ({ name, isLog }: Scatter['y'], own: object = {}): object =>
    axis(
      { type: isLog ? 'log' : 'value', scale: true, name, nameLocation: 'middle', nameGap: 28, ...own },
      { formatter: (value: number) => textOf(value) },
    );
  const isWhole = series.every(({ points }) => points.every(([across]) => Number.isInteger(across)));
  const drawn = series.flatMap(({ name, points }, index) => {
    const color = colour(`series-${(index % 5) + 1}`);
    const dots = {
      type: 'scatter',
      name,
      color,
      data: points,
      symbol: SYMBOLS[index % SYMBOLS.length],
      symbolSize: count > 2000 ? 3 : count > 50 ? 7 : 11,
      itemStyle: { opacity: 0.8 },
    };
    const line = {
      type: 'line',
      name,
      color,
      data: meansOf(points),
      symbol: 'none',
      silent: true,
      lineStyle: { width: 1.5, opacity: 0.6 },
    };
    return x.categories ? [dots] : [dots, line];
  });
  const formatter = ({ value: [, up, label] }: { value: Point }): string =>
    `${label}\n${y.name}: ${textOf(up)}`;
  return {
    tooltip: { ...tooltip, formatter },
    xAxis: x.categories
      ? axis(
          { type: 'category', data: x.categories, name: x.name, nameLocation: 'middle', nameGap: 28 },
          { width: 100, overflow: 'truncate', ...(x.categories.length <= FEW_CATEGORIES && { interval: 0 }) },
        )
      : scale(x, x.isLog ? { min: 'dataMin', max: 'dataMax' } : { minInterval: isWhole ? 1 : 0 }),
    yAxis: scale(y),
    series: drawn,
  };
}

function meansOf(points: readonly Point[]): number[][] {
  const sums = new Map<number, readonly [sum: number, count: number]>();
  for (const [across, up] of points) {
    const [sum, count] = sums.get(across) ?? [0, 0];
    sums.set(across, [sum + up, count + 1]);
  }
  return [...sums].sort(([a], [b]) => a - b).map(([across, [sum, count]]) => [across, sum / count]);
}
