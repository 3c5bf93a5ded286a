// `cmbuild graph`: prints the targets and their dependencies as DOT, Mermaid or JSON.

import { isGathered, select } from '../../engine/plan/selection.js';
import { usageError } from '../../errors.js';
import { pipelineNamedBy } from '../../operations/queries.js';
import { suggest } from '../../text/suggest.js';
import { type Arguments, buildOptions } from '../arguments.js';

interface Graph {
  readonly nodes: readonly {
    name: string;
    description: string | null;
    rule: string | null;
    dimensions: string[];
  }[];
  readonly edges: readonly { from: string; to: string; gather: boolean; copy?: true }[];
}

// A dimension may be named after a table's column, and so hold characters that DOT or Mermaid reads as syntax.
const labelOf = ({ name, dimensions }: Graph['nodes'][number]): string =>
  (dimensions.length > 0 ? `${name} (each ${dimensions.join(', ')})` : name).replace(/["\\<>&#]/g, '_');

const FORMATS: Readonly<Record<string, (graph: Graph) => string[]>> = {
  dot: ({ nodes, edges }) => [
    'digraph pipeline {',
    '  rankdir=LR;',
    '  node [shape=box];',
    ...nodes.map((node) => `  "${node.name}" [label="${labelOf(node)}"];`),
    ...edges.map(
      ({ from, to, gather, copy }) =>
        `  "${from}" -> "${to}"${gather ? ' [style=bold, label="gather"]' : copy ? ' [label="copy"]' : ''};`,
    ),
    '}',
  ],
  mermaid: ({ nodes, edges }) => {
    const ids = new Map(nodes.map(({ name }, index) => [name, `t${index}`]));
    return [
      'flowchart LR',
      ...nodes.map((node) => `  ${ids.get(node.name)}["${labelOf(node)}"]`),
      ...edges.map(
        ({ from, to, gather, copy }) =>
          `  ${ids.get(from)} ${gather ? '==>|gather|' : copy ? '-->|copy|' : '-->'} ${ids.get(to)}`,
      ),
    ];
  },
  json: (graph) => [JSON.stringify(graph)],
};

export async function run(args: Arguments): Promise<number> {
  const format = args.flags.format?.toLowerCase() ?? (args.flags.json ? 'json' : 'dot');
  const render = Object.hasOwn(FORMATS, format) ? FORMATS[format] : undefined;
  if (!render) throw usageError(`there is no format "${format}"`, suggest(format, Object.keys(FORMATS)));
  const { pipeline, targets: named } = await pipelineNamedBy(buildOptions(args));
  const targets = [...(named.length > 0 ? select(pipeline, named).slices.keys() : pipeline.targets.values())];
  const lines = render({
    nodes: targets.map(({ name, description, recipe, dimensions }) => ({
      name,
      description: description ?? null,
      rule: recipe.kind === 'rule' ? recipe.loaded.name : null,
      dimensions: dimensions.map((dimension) => dimension.name),
    })),
    edges: targets.flatMap((target) =>
      target.needs.map((need) => ({
        from: need.name,
        to: target.name,
        gather: isGathered(target, need),
        ...(target.after.some((link) => link.target === need) && { copy: true }),
      })),
    ),
  });
  process.stdout.write(`${lines.join('\n')}\n`);
  return 0;
}
