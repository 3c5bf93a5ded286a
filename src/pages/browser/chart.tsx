// Charts. Everything is painted on a canvas, tooltips too, so that no label is treated as HTML.

import { BarChart, CustomChart, LineChart, ScatterChart } from 'echarts/charts';
import { GridComponent, LegendComponent, TooltipComponent } from 'echarts/components';
import { type EChartsCoreOption, init, use } from 'echarts/core';
import { CanvasRenderer } from 'echarts/renderers';
import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { BlockOf } from '../../api/blocks.js';
import { hrefOf } from './address.js';
import { textOf } from './datum.js';
import { describeScatter, type Scatter, type Style, SYMBOLS, scatter } from './scatter.js';

type ChartBlock = BlockOf<'bars'> | BlockOf<'parity'> | Scatter;
type Colour = (name: string) => string;
type Point = BlockOf<'parity'>['series'][number]['points'][number];

type Range = Readonly<Record<'min' | 'max' | 'step', number>>;

use([
  BarChart,
  CustomChart,
  LineChart,
  ScatterChart,
  GridComponent,
  LegendComponent,
  TooltipComponent,
  CanvasRenderer,
]);

/** With more values than this, a few far outliers are hidden at first, so that they do not squeeze the rest. */
const FEW_VALUES = 40;

export function Chart({ block }: { block: ChartBlock }): VNode {
  const element = useRef<HTMLDivElement>(null);
  const [withOutliers, setWithOutliers] = useState(false);
  // Compared as text, since a changed page has new objects even for a chart that is the same.
  const text = JSON.stringify(block);
  useEffect(() => {
    const host = element.current;
    if (!host) return undefined;
    const drawn: ChartBlock = JSON.parse(text);
    const chart = init(host);
    const paint = (): void =>
      chart.setOption(
        optionFor(drawn, withOutliers, (name) => getComputedStyle(host).getPropertyValue(`--${name}`)),
      );
    paint();
    chart.on('click', ({ value }) => {
      if (Array.isArray(value) && typeof value[3] === 'string') location.hash = hrefOf(`step/${value[3]}`);
    });
    const [scheme, sizes] = [
      matchMedia('(prefers-color-scheme: dark)'),
      new ResizeObserver(() => chart.resize()),
    ];
    scheme.addEventListener('change', paint);
    sizes.observe(host);
    return () => {
      scheme.removeEventListener('change', paint);
      sizes.disconnect();
      chart.dispose();
    };
  }, [text, withOutliers]);
  const isList = block.kind === 'bars' && block.sideways;
  const height = isList
    ? 70 + block.categories.length * (12 + 16 * block.series.length)
    : block.kind === 'bars'
      ? 260
      : 360;
  const outliers = block.kind === 'parity' ? outliersIn(block) : 0;
  return (
    <>
      <div ref={element} role="img" aria-label={describe(block)} style={{ height: `${height}px` }} />
      {outliers > 0 && (
        <label class="option quiet">
          <input type="checkbox" checked={withOutliers} onChange={() => setWithOutliers(!withOutliers)} />
          Include those that lie far out: {textOf(outliers)}
        </label>
      )}
    </>
  );
}

function outliersIn(block: BlockOf<'parity'>): number {
  const { min, max } = rangeOf(block, false);
  return block.series
    .flatMap(({ points }) => points)
    .filter(([x, y]) => Math.min(x, y) < min || Math.max(x, y) > max).length;
}

function describe(block: ChartBlock): string {
  if (block.kind === 'scatter') return describeScatter(block);
  if (block.kind === 'parity') {
    const counts = block.series.map(({ name, points }) => `${name} has ${points.length}`);
    return `${block.y} against ${block.x}, with a band of ${textOf(block.band, 'percent')}. Points: ${counts.join(', ')}`;
  }
  const listed = (values: readonly (number | null)[]): string =>
    block.categories.map((category, at) => `${category} ${textOf(values[at], block.unit)}`).join(', ');
  return block.series.map(({ name, values }) => `${name}: ${listed(values)}`).join('. ');
}

function optionFor(block: ChartBlock, withOutliers: boolean, colour: Colour): EChartsCoreOption {
  const text = { color: colour('quiet') };
  const hasLegend = block.kind === 'parity' || block.series.length > 1;
  const axis = (own: object, labels: object = {}): object => ({
    axisLine: { lineStyle: { color: colour('line') } },
    axisTick: { show: false },
    splitLine: { lineStyle: { color: colour('line') } },
    nameTextStyle: text,
    axisLabel: { ...text, hideOverlap: true, ...labels },
    ...own,
  });
  const tooltip = {
    renderMode: 'richText',
    confine: true,
    backgroundColor: colour('card'),
    borderColor: colour('line'),
    textStyle: { color: colour('text'), fontSize: 12 },
  };
  return {
    animation: false,
    color: [1, 2, 3, 4, 5].map((number) => colour(`series-${number}`)),
    textStyle: { fontFamily: getComputedStyle(document.body).fontFamily },
    legend: {
      show: hasLegend,
      type: 'scroll',
      top: 0,
      left: 0,
      itemWidth: 12,
      itemHeight: 12,
      textStyle: text,
      pageTextStyle: text,
    },
    grid: {
      left: 4,
      right: 24,
      top: hasLegend ? 40 : 12,
      bottom: 4,
      outerBoundsMode: 'same',
      outerBoundsContain: 'all',
    },
    ...(block.kind === 'bars'
      ? bars(block, { colour, axis, tooltip })
      : block.kind === 'scatter'
        ? scatter(block, { colour, axis, tooltip })
        : parity(block, withOutliers, { colour, axis, tooltip })),
  };
}

function bars(
  { categories, series, unit, sideways }: BlockOf<'bars'>,
  { colour, axis, tooltip }: Style,
): object {
  const shown = (value: number | null): string => textOf(value, unit);
  const names = axis(
    { type: 'category', data: categories, inverse: sideways },
    { width: 150, overflow: 'break' },
  );
  const amounts = axis(
    { type: 'value', ...(unit ? { min: 0, max: 1 } : { minInterval: 1 }) },
    { formatter: shown },
  );
  const label = {
    show: sideways || categories.length * series.length <= 9,
    position: sideways ? 'right' : 'top',
    color: colour('text'),
    fontSize: 11,
    formatter: ({ value }: { value: number }) => shown(value),
  };
  return {
    tooltip: { ...tooltip, trigger: 'axis', axisPointer: { type: 'shadow' }, valueFormatter: shown },
    xAxis: sideways ? amounts : names,
    yAxis: sideways ? names : amounts,
    series: series.map(({ name, values }) => ({
      type: 'bar',
      name,
      data: values,
      barMaxWidth: 36,
      barMinHeight: 2,
      label,
    })),
  };
}

function rangeOf({ series }: BlockOf<'parity'>, withOutliers: boolean): Range {
  const values = series
    .flatMap(({ points }) => points.flatMap((point) => [point[0], point[1]]))
    .sort((a, b) => a - b);
  const quantile = (share: number): number => values[Math.round(share * (values.length - 1))] ?? 0;
  const reach =
    withOutliers || values.length < FEW_VALUES ? Infinity : 2 * (quantile(0.75) - quantile(0.25)) || Infinity;
  const kept = values.filter((value) => value >= quantile(0.25) - reach && value <= quantile(0.75) + reach);
  const [least = 0, most = 1] = [kept[0], kept.at(-1)];
  const span = most - least || Math.abs(most) || 1;
  const unit = 10 ** Math.floor(Math.log10(span / 6));
  const step = unit * ([1, 2, 5].find((times) => span / (times * unit) <= 7) ?? 10);
  const round = (steps: number): number => Number((steps * step).toPrecision(12));
  return {
    min: round(least === 0 ? 0 : Math.ceil(least / step - 1)),
    max: round(Math.floor(most / step + 1)),
    step,
  };
}

function parity(block: BlockOf<'parity'>, withOutliers: boolean, { colour, axis, tooltip }: Style): object {
  const { x, y, band, series } = block;
  const { min, max, step } = rangeOf(block, withOutliers);
  const count = series.reduce((sum, { points }) => sum + points.length, 0);
  const scale = (name: string): object =>
    axis(
      { type: 'value', min, max, interval: step, name, nameLocation: 'middle', nameGap: 28 },
      { formatter: (value: number) => textOf(value) },
    );
  const corners = min < 0 && max > 0 ? [min, 0, max] : [min, max];
  const edge = (sign: number): number[][] => corners.map((at) => [at, at + sign * band * Math.abs(at)]);
  const shade = {
    type: 'custom',
    name: `within ${textOf(band, 'percent')}`,
    data: [[min, min]],
    color: colour('band'),
    clip: true,
    silent: true,
    renderItem: (_place: unknown, { coord }: { coord(point: number[]): number[] }) => ({
      type: 'polygon',
      shape: { points: [...edge(1), ...edge(-1).reverse()].map((point) => coord(point)) },
      style: { fill: colour('band'), stroke: colour('band'), lineWidth: 1 },
    }),
  };
  const dots = series.map(({ name, points }, index) => ({
    type: 'scatter',
    name,
    data: points,
    symbol: SYMBOLS[index % SYMBOLS.length],
    symbolSize: count > 2000 ? 3 : count > 50 ? 7 : 11,
    large: points.length > 2000,
    itemStyle: { opacity: 0.75 },
  }));
  const formatter = ({ value: [across, up, label] }: { value: Point }): string =>
    `${label}\n${x}: ${textOf(across)}\n${y}: ${textOf(up)}`;
  return { tooltip: { ...tooltip, formatter }, xAxis: scale(x), yAxis: scale(y), series: [...dots, shade] };
}
