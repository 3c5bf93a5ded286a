// The pipeline that `cmbuild bisect` builds: the two environments of `cmbuild revive`, and those in between.

import { isRecord, type PipelineDeclaration, type TargetDeclaration } from '../../../src/index.js';
import type { Versions } from './versions.js';

export type TargetName = keyof ReturnType<typeof declareTargets>;

/** An environment between the two ends. */
export interface Probe {
  /** Its item name. */
  readonly id: string;
  readonly packages: readonly string[];
  readonly versions: Versions;
  readonly date: string;
}

export interface PipelineOptions {
  /** The pipeline of `cmbuild revive` for the one notebook. */
  readonly revive: PipelineDeclaration;
  readonly network: boolean;
  /** The day that the notebook's clock shows, once it is known. */
  readonly clock?: string;
  /** What the search found, as JSON in which no lookup is left. */
  readonly found?: string;
}

/** Every build declares all the targets, since it removes the outputs of those that it does not know. */
export function declareBisect(
  options: PipelineOptions,
  goal: TargetName,
  probe?: Probe,
): PipelineDeclaration {
  const { revive } = options;
  return { ...revive, targets: { ...revive.targets, ...declareTargets(options, probe) }, default: goal };
}

function declareTargets(
  { revive: { targets }, network, clock, found = '' }: PipelineOptions,
  probe: Probe | undefined,
) {
  const { each, in: given = {} } = targets['revive.metadata'] ?? {};
  const { releases, ...inputs } = given;
  const [row] = [each?.notebook].flat().filter(isRecord);
  const table = releases === undefined ? undefined : { releases };
  const inEnvironment = (environment: string): TargetDeclaration => ({
    environment,
    timeout: '${{ vars.timeout }}',
    resources: { memory: '${{ vars.memory }}' },
    ...(environment === ':bisect.lock' && { if: ':bisect.lock/lock.json#solved' }),
  });
  const run = (environment: string, control: boolean): TargetDeclaration => ({
    ...inEnvironment(environment),
    rule: 'notebook.reference',
    in: { ...inputs, downloads: ['${{ each.notebook.downloads }}'] },
    with: { ...(clock && { date: clock }), variables: true, control },
    ...(network && { network }),
  });
  const imports = (environment: string): TargetDeclaration => ({
    ...inEnvironment(environment),
    rule: 'bisect.imports',
    in: { notebook: inputs.notebook ?? [] },
  });

  return {
    'bisect.releases': {
      rule: 'bisect.releases',
      in: { metadata: ':revive.metadata', old: ':revive.pins', new: ':revive.environment', ...table },
      with: { dates: '${{ vars.dates }}', tolerance: '${{ vars.tolerance }}' },
    },
    'bisect.old': run(':revive.pins', true),
    'bisect.old-imports': imports(':revive.pins'),
    'bisect.new': run(':revive.environment', false),
    'bisect.new-imports': imports(':revive.environment'),

    'bisect.lock': {
      rule: 'bisect.lock',
      // The notebook's own row under another name, so that each probe has a folder of its own in outputs/.
      each: { notebook: [{ ...row, ...(probe && { id: probe.id, date: probe.date }) }] },
      in: table ?? {},
      with: {
        packages: probe?.packages ?? [],
        versions: probe?.versions ?? { python: '3' },
        date: '${{ each.notebook.date }}',
        dates: '${{ vars.dates }}',
      },
    },
    'bisect.run': run(':bisect.lock', false),
    'bisect.control': run(':bisect.lock', true),
    'bisect.imports': imports(':bisect.lock'),

    'bisect.report': {
      rule: 'bisect.report',
      each: each ?? {},
      in: { notebook: inputs.notebook ?? [] },
      with: { found },
    },
  } satisfies PipelineDeclaration['targets'];
}
