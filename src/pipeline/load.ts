// From the pipeline file to a checked graph of targets, or to every problem at once.

import { DirectedGraph } from 'graphology';
import { hasCycle, topologicalSort } from 'graphology-dag';
import { PipelineError, usageError } from '../errors.js';
import { pipelineName } from '../store/project.js';
import { PLAN, type Sources } from '../store/working-copy/sources.js';
import { suggest } from '../text/suggest.js';
import { type Declaration, listOf, readDeclaration } from './file/declaration.js';
import { checkSize } from './file/document.js';
import type { Pipeline, Target } from './model.js';
import { RuleFinder } from './rule-files.js';
import { linkCopies } from './targets/copy-dependencies.js';
import { resolveTarget } from './targets/resolve-target.js';
import { runnerFields } from './targets/runner-recipe.js';
import { parseTarget, type UnresolvedTarget } from './targets/unresolved-target.js';

const SLURM_JOBS = 1000;

export async function loadPipeline(sources: Sources, sets: readonly string[]): Promise<Pipeline> {
  return compilePipeline(readPipelineFile(sources, sets), sources, false);
}

export function readPipelineFile(sources: Sources, sets: readonly string[]): Declaration {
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
  return declarationIn(sources.read(file, PLAN), sources, sets);
}

/** As if the pipeline file held these bytes. */
export function loadPipelineFrom(
  bytes: Uint8Array,
  sources: Sources,
  sets: readonly string[],
): Promise<Pipeline> {
  return compilePipeline(declarationIn(bytes, sources, sets), sources, false);
}

function declarationIn(bytes: Uint8Array, sources: Sources, sets: readonly string[]): Declaration {
  const readFile = (path: string): Buffer | undefined =>
    sources.look(path).kind === 'file' ? sources.read(path) : undefined;
  return readDeclaration(pipelineName(sources.project), bytes, sets, readFile);
}

export async function compilePipeline(
  declaration: Declaration,
  sources: Sources,
  isTemporary: boolean,
): Promise<Pipeline> {
  const { document } = declaration;

  const runners = await runnerFields();
  const unresolvedTargets = new Map<string, UnresolvedTarget>();
  for (const [name, fields] of declaration.targets)
    if (fields) unresolvedTargets.set(name, parseTarget(name, fields, declaration, runners));

  const rules = new RuleFinder(sources);
  const targets = new Map<string, Target>();
  const graph = graphOf(unresolvedTargets);
  const links = linkCopies(unresolvedTargets, graph, sources.project.root);
  for (const unresolved of topologicalSort(graph).flatMap((name) => unresolvedTargets.get(name) ?? [])) {
    try {
      const target = await resolveTarget(unresolved, declaration, targets, rules, links.get(unresolved.name));
      if (target) targets.set(unresolved.name, target);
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
    isTemporary,
  };
}

/** With an edge from each target to those that name it. Cycles are reported and cut. */
function graphOf(unresolvedTargets: ReadonlyMap<string, UnresolvedTarget>): DirectedGraph {
  const graph = new DirectedGraph();
  for (const name of unresolvedTargets.keys()) graph.addNode(name);
  for (const unresolved of unresolvedTargets.values()) {
    for (const { targetName = '' } of unresolved.needs)
      if (unresolvedTargets.has(targetName)) graph.mergeEdge(targetName, unresolved.name);
  }
  for (let reported = 0; hasCycle(graph); reported++) {
    const cycle = findCycle(graph);
    const [first = '', second = ''] = cycle;
    const unresolved = unresolvedTargets.get(first);
    const reference = unresolved?.needs.find((need) => need.targetName === second);
    if (unresolved && reference) {
      unresolved.templates.document.report(
        reference.where,
        `these targets need each other: ${cycle.join(' -> ')}`,
        'Remove one of these links.',
      );
      if (reported === 10) unresolved.templates.document.finish();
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
