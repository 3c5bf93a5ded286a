// What each of a target's steps holds while it runs, here or on a cluster.

import { suggest } from '../../text/suggest.js';
import { textOf } from '../expressions/template.js';
import { type Declaration, flag, numbersIn } from '../file/declaration.js';
import type { Target } from '../model.js';
import type { UnresolvedTarget } from './unresolved-target.js';

const BUILT_IN = ['cpus', 'gpus', 'memory'];

export function compileResources(
  { fields, path, templates: { document } }: UnresolvedTarget,
  declaration: Declaration,
): Pick<Target, 'cpus' | 'gpus' | 'pools' | 'slurm' | 'expensive'> {
  const { cpus = 1, gpus = 0, memory: _memory, ...pools } = fields.resources ?? {};
  for (const name of Object.keys(pools).filter((each) => !Object.hasOwn(declaration.pools, each))) {
    const fix = `${suggest(name, [...BUILT_IN, ...Object.keys(declaration.pools)])} A pool of your own goes under \`pools\`, at the top.`;
    document.report(
      document.where([...path, 'resources', name], 'key'),
      `there is no resource "${name}"`,
      fix,
    );
  }
  const { max_jobs: _most, ...options } = { ...declaration.slurm, ...fields.slurm };
  const given = Object.entries(options).filter(
    ([, value]) => value !== null && value !== false && value !== '',
  );
  return {
    cpus: Number(cpus),
    gpus: Number(gpus),
    pools: numbersIn(pools),
    slurm: Object.fromEntries(
      given.map(([name, value]) => [name.replaceAll('_', '-'), value === true || textOf(value)]),
    ),
    expensive: flag(fields.expensive) ?? (Number(gpus) > 0 || undefined),
  };
}
