// The graph of targets, top down, each with a bar of its steps' states.

import dagre from '@dagrejs/dagre';
import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { BlockOf, GraphNode } from '../../api/blocks.js';
import { hrefOf } from './address.js';

interface Point {
  readonly x: number;
  readonly y: number;
}

interface Layout {
  readonly width: number;
  readonly height: number;
  readonly places: ReadonlyMap<string, Point>;
  readonly edges: readonly { readonly path: string; readonly gather: boolean }[];
}

const [WIDTH, HEIGHT] = [164, 54];
/** With more, the layout is slow and the picture is unreadable. */
const MOST_NODES = 150;

export function Graph({ nodes }: BlockOf<'graph'>): VNode {
  const shape = JSON.stringify(nodes.map(({ name, needs }) => ({ name, needs })));
  const layout = useMemo(() => layOut(JSON.parse(shape)), [shape]);
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const host = element.current;
    if (layout) host?.scrollTo((host.scrollWidth - host.clientWidth) / 2, 0);
  }, [layout]);
  if (!layout) return <p class="quiet">There are too many targets to draw. The other tab lists them.</p>;
  const { width, height, places, edges } = layout;
  return (
    <div ref={element} class="graph card">
      <svg
        viewBox={`0 0 ${width} ${height}`}
        style={{ maxWidth: `${width}px`, minWidth: `${0.7 * width}px` }}
      >
        <title>Targets, each below those that it needs. A dashed line gathers.</title>
        {edges.map(({ path, gather }) => (
          <path key={path} d={path} class={gather ? 'edge gather' : 'edge'} />
        ))}
        {nodes.map((node) => (
          <Target key={node.name} node={node} at={places.get(node.name) ?? { x: 0, y: 0 }} />
        ))}
      </svg>
    </div>
  );
}

function Target({ node: { name, route, note, counts }, at }: { node: GraphNode; at: Point }): VNode {
  const isBusy = counts.some(({ tone }) => tone === 'busy');
  return (
    <foreignObject x={at.x - WIDTH / 2} y={at.y - HEIGHT / 2} width={WIDTH} height={HEIGHT}>
      <a class={isBusy ? 'node working' : 'node'} href={hrefOf(route)} title={`${name}: ${note}`}>
        <strong>{name}</strong>
        <small class="quiet">{note}</small>
        <span class="states">
          {counts.map(({ state, tone, steps }) => (
            <i key={state} class={tone} style={{ flexGrow: steps }} />
          ))}
        </span>
      </a>
    </foreignObject>
  );
}

/** An edge that a longer path implies is left out, which keeps a large graph readable. */
function layOut(nodes: readonly Pick<GraphNode, 'name' | 'needs'>[]): Layout | undefined {
  if (nodes.length > MOST_NODES) return undefined;
  const graph = new dagre.graphlib.Graph().setGraph({ nodesep: 18, ranksep: 30, marginx: 2, marginy: 2 });
  const above = new Map<string, Set<string>>();
  for (const { name, needs } of nodes) {
    graph.setNode(name, { width: WIDTH, height: HEIGHT });
    const implied = new Set(needs.flatMap((need) => [...(above.get(need.name) ?? [])]));
    for (const need of needs)
      if (above.has(need.name) && !implied.has(need.name))
        graph.setEdge(need.name, name, { gather: need.gather });
    above.set(name, new Set([...implied, ...needs.map((need) => need.name)]));
  }
  dagre.layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  const edges = graph.edges().map((edge) => {
    const { points, gather } = graph.edge(edge);
    const [from, to]: Point[] = [graph.node(edge.v), graph.node(edge.w)];
    const ends = [from, to].map((end, at) => ({
      x: end?.x ?? 0,
      y: (end?.y ?? 0) + (at ? -HEIGHT : HEIGHT) / 2,
    }));
    // dagre's points alternate between the gaps and the rows of nodes that the edge crosses.
    const passed = points.filter(
      (_point: Point, at: number) => at > 0 && at < points.length - 1 && at % 2 === 0,
    );
    const bends = passed.flatMap(({ x, y }: Point) =>
      [-1, 1].map((side) => ({ x, y: y + (side * HEIGHT) / 2 })),
    );
    return { gather, path: curve([...ends.slice(0, 1), ...bends, ...ends.slice(1)]) };
  });
  return { width, height, edges, places: new Map(nodes.map(({ name }) => [name, graph.node(name)])) };
}

function curve(points: readonly Point[]): string {
  return points
    .map(({ x, y }, at) => {
      const last = points[at - 1];
      return last ? `C${last.x},${(last.y + y) / 2} ${x},${(last.y + y) / 2} ${x},${y}` : `M${x},${y}`;
    })
    .join('');
}
