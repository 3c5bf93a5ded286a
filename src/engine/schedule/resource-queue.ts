// Decides when each step that has to run may start, within the resources, and on which GPUs.

import { availableParallelism, totalmem } from 'node:os';
import { Fault } from '../../errors.js';
import type { Pipeline, Target } from '../../pipeline/model.js';
import type { Gpu } from '../../runtime/gpus.js';
import { type Needs, Resources } from '../../runtime/resources.js';
import { readIfAny, writeAtomically } from '../../store/disk/files.js';
import type { Project } from '../../store/project.js';
import { plural } from '../../text/units.js';

export class ResourceQueue {
  private readonly resources: Resources;
  /** For each target, the longest chain of work that waits on it. */
  private chains: Map<Target, number> | undefined;
  private recorded: Record<string, number> | undefined;
  private readonly measured = new Map<string, { steps: number; seconds: number }>();
  private gpus: Promise<{ all: readonly Gpu[]; free: Gpu[] }> | undefined;

  constructor(
    private readonly pipeline: Pipeline,
    private readonly project: Project,
    jobs = availableParallelism(),
  ) {
    this.resources = new Resources({
      ...pipeline.pools,
      cpus: jobs,
      memory: Math.min(totalmem(), process.constrainedMemory?.() || Number.POSITIVE_INFINITY),
      'slurm jobs': pipeline.slurmJobs,
    });
  }

  /** `lastSeconds` is how long the step itself took last time. */
  async run<T>(
    target: Target,
    lastSeconds: number | undefined,
    work: (gpus: readonly Gpu[]) => Promise<T>,
  ): Promise<T> {
    const { cpus, gpus, memory = 0, pools, runtime, depth } = target;
    const local = runtime !== 'slurm';
    const free = local && gpus > 0 ? await this.gpusFor(target) : undefined;
    const needs: Needs = local ? { ...pools, cpus, memory, gpus } : { ...pools, 'slurm jobs': 1 };
    // Steps that take under a second count as equal. The deepest target goes first, so final outputs appear sooner.
    const chain = Math.floor((lastSeconds ?? this.times()[target.name] ?? 0) + this.chainAfter(target));
    return this.resources.run(needs, { chain, depth }, async () => {
      const own = free?.splice(0, gpus) ?? [];
      try {
        return await work(own);
      } finally {
        free?.push(...own);
      }
    });
  }

  /** Records the running time of a result that was made or restored. */
  note({ name }: Target, seconds: number): void {
    const { steps, seconds: before } = this.measured.get(name) ?? { steps: 0, seconds: 0 };
    this.measured.set(name, { steps: steps + 1, seconds: before + seconds });
  }

  save(): void {
    const means = [...this.measured].map(([name, { steps, seconds }]) => [name, seconds / steps]);
    if (means.length > 0)
      writeAtomically(
        this.path,
        JSON.stringify({ ...this.times(), ...Object.fromEntries(means) }),
        `${this.path}.${process.pid}`,
      );
  }

  private get path(): string {
    return `${this.project.index}/times.json`;
  }

  private async gpusFor({ gpus: wanted }: Target): Promise<Gpu[]> {
    this.gpus ??= import('../../runtime/gpus.js').then(async ({ findGpus }) => {
      const all = await findGpus();
      this.resources.provide('gpus', all.length);
      return { all, free: [...all] };
    });
    const { all, free } = await this.gpus;
    if (all.length >= wanted) return free;
    const source =
      process.env.CUDA_VISIBLE_DEVICES === undefined ? 'nvidia-smi finds' : 'CUDA_VISIBLE_DEVICES allows';
    throw new Fault(
      `it has to run, and needs ${plural(wanted, 'GPU')}, but ${source} ${all.length || 'none'}\n` +
        'Build it where there are enough, or with `runtime: slurm`, and share the result through --remote.',
    );
  }

  private times(): Record<string, number> {
    if (!this.recorded) {
      const pairs = (readIfAny(this.path)?.toString() ?? '').matchAll(/"([\w.-]+)":(\d+(?:\.\d+)?)[,}]/g);
      this.recorded = Object.assign(
        Object.create(null),
        Object.fromEntries([...pairs].map(([, name, seconds]) => [name, Number(seconds)])),
      );
    }
    return this.recorded ?? {};
  }

  private chainAfter(target: Target): number {
    if (!this.chains) {
      this.chains = new Map();
      for (const each of [...this.pipeline.targets.values()].reverse()) {
        const length = (this.times()[each.name] ?? 0) + (this.chains.get(each) ?? 0);
        for (const need of each.needs) this.chains.set(need, Math.max(length, this.chains.get(need) ?? 0));
      }
    }
    return this.chains.get(target) ?? 0;
  }
}
