// The data set's two charts, as SVG.

import { BarChart, PieChart } from 'echarts/charts';
import { GridComponent, TitleComponent } from 'echarts/components';
import { type EChartsCoreOption, init, use } from 'echarts/core';
import { SVGRenderer } from 'echarts/renderers';
import { cutEnd } from '../lib/tables.js';

type Counts = readonly (readonly [name: string, count: number])[];

use([BarChart, PieChart, GridComponent, TitleComponent, SVGRenderer]);

export function typesChart(types: Counts): string {
  return renderSvg('The commonest types of error', {
    grid: { left: 20, right: 50, top: 50, bottom: 30 },
    xAxis: { type: 'value', minInterval: 1 },
    yAxis: { type: 'category', inverse: true, data: types.map(([name]) => cutEnd(name, 30)) },
    series: [
      { type: 'bar', data: types.map(([, count]) => count), label: { show: true, position: 'right' } },
    ],
  });
}

export function originsChart(origins: Counts): string {
  const data = origins.flatMap(([name, value]) => (value > 0 ? { name, value } : []));
  return renderSvg("Raised in the notebook's code, or in a package", {
    series: [
      {
        type: 'pie',
        radius: ['35%', '62%'],
        top: 30,
        percentPrecision: 1,
        label: { formatter: '{b}: {c} ({d}%)' },
        data,
      },
    ],
  });
}

function renderSvg(text: string, option: EChartsCoreOption): string {
  const chart = init(null, null, { renderer: 'svg', ssr: true, width: 640, height: 380 });
  chart.setOption({
    animation: false,
    backgroundColor: '#fff',
    title: { text, left: 'center', textStyle: { fontSize: 15 } },
    ...option,
  });
  const svg = chart.renderToSVGString();
  chart.dispose();
  // The CSS classes are only for hovering, and their numbers depend on how many charts this process has drawn.
  return `${svg.replace(/<style .*?<\/style>| class="zr\d+-cls-\d+"/gs, '')}\n`;
}
