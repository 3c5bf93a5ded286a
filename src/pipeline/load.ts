// From the pipeline file to a checked graph of targets, or to every problem at once.

import { DirectedGraph } from 'graphology';
import { hasCycle, topologicalSort } from 'graphology-dag';
import { PipelineError, usageError } from '../errors.js';
import { pipelineName } from '../store/project.js';
import type { Sources } from '../store/working-copy/sources.js';
import { suggest } from '../text/suggest.js';
import { type Declaration, listOf, readDeclaration } from './file/declaration.js';
import { checkSize } from './file/document.js';
import type { Pipeline, Target } from './model.js';
import { RuleFinder } from './rule-files.js';
import { linkCopies } from './targets/copy-dependencies.js';
import { compileTarget } from './targets/resolve-target.js';
import { type Draft, draftTarget } from './targets/unresolved-target.js';

const SLURM_JOBS = 1000;

export async function loadPipeline(sources: Sources, sets: readonly string[]): Promise<Pipeline> {
  const file = pipelineName(sources.project);
  const { kind, size } = sources.look(file);
  if (kind !== 'file') {
    const yml = sources.look('pipeline.yml').kind === 'file';
    throw usageError(
      `there is no ${file} in ${sources.project.root}`,
      yml
        ? 'Rename pipeline.yml, or pass -f pipeline.yml.'
        : '`cmbuild init` writes one; -C and -f name another.',
    );
  }
  checkSize(file, size);
  return compilePipeline(readDeclaration(file, sources.read(file), sets), sources, false);
}

export async function compilePipeline(
  declaration: Declaration,
  sources: Sources,
  passing: boolean,
): Promise<Pipeline> {
  const { document } = declaration;

  const drafts = new Map<string, Draft>();
  for (const [name, fields] of declaration.targets)
    if (fields) drafts.set(name, draftTarget(name, fields, declaration));

  const rules = new RuleFinder(sources);
  const targets = new Map<string, Target>();
  const graph = graphOf(drafts);
  const links = linkCopies(drafts, graph, sources.project.root);
  for (const draft of topologicalSort(graph).flatMap((name) => drafts.get(name) ?? [])) {
    try {
      const target = await compileTarget(draft, declaration, targets, rules, links.get(draft.name));
      if (target) targets.set(draft.name, target);
    } catch (error) {
      if (!(error instanceof PipelineError)) throw error;
      document.problems.push(...error.problems);
    }
  }
  const defaults = defaultsOf(declaration);
  document.finish();
  const { budget, remote, pools, slurm } = declaration;
  const usesGpus = [...targets.values()].some(({ gpus }) => gpus > 0);
  return {
    targets,
    defaults,
    budget,
    remote,
    pools,
    slurmJobs: Number(slurm.max_jobs ?? SLURM_JOBS),
    usesGpus,
    passing,
  };
}

/** With an edge from each target to those that name it. Cycles are reported and cut. */
function graphOf(drafts: ReadonlyMap<string, Draft>): DirectedGraph {
  const graph = new DirectedGraph();
  for (const name of drafts.keys()) graph.addNode(name);
  for (const draft of drafts.values()) {
    for (const { targetName = '' } of draft.needs)
      if (drafts.has(targetName)) graph.mergeEdge(targetName, draft.name);
  }
  for (let reported = 0; hasCycle(graph); reported++) {
    const cycle = findCycle(graph);
    const [first = '', second = ''] = cycle;
    const draft = drafts.get(first);
    const reference = draft?.needs.find((need) => need.targetName === second);
    if (draft && reference) {
      draft.templates.document.report(
        reference.where,
        `these targets need each other: ${cycle.join(' -> ')}`,
        'Remove one of these links.',
      );
      if (reported === 10) draft.templates.document.finish();
    }
    graph.dropEdge(second, first);
  }
  return graph;
}

/** A path on which each target needs the next, and which ends where it began. */
function findCycle(graph: DirectedGraph): string[] {
  const rest = graph.copy();
  const free = rest.filterNodes((node) => rest.inDegree(node) === 0);
  for (const node of free) {
    const followers = rest.outNeighbors(node);
    rest.dropNode(node);
    free.push(...followers.filter((follower) => rest.inDegree(follower) === 0));
  }
  const path: string[] = [];
  for (let node = rest.nodes()[0]; node !== undefined; node = rest.inNeighbors(node)[0]) {
    if (path.includes(node)) return [...path.slice(path.indexOf(node)), node];
    path.push(node);
  }
  return path;
}

function defaultsOf({ defaults, targets, document }: Declaration): readonly string[] {
  if (defaults === undefined) return [...targets.keys()];
  return listOf(defaults).map((entry, index) => {
    const selector = entry.replace(/^:/, '');
    const name = selector.split(':')[0] ?? '';
    if (!targets.has(name))
      document.report(
        document.where(['default', index]),
        `there is no target "${name}"`,
        suggest(name, targets.keys()),
      );
    return selector;
  });
}
