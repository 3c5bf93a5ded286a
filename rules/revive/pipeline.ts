// The pipeline that `cmbuild revive` builds.

import { dirname, join, relative } from 'node:path';
import { type CommandCall, isRecord, type PipelineDeclaration, type Value } from '../../src/index.js';
import { asText } from '../lib/loose-values.js';
import { fieldIfAny } from '../lib/pipelines/model-profiles.js';
import { asInput } from '../lib/pipelines/template-values.js';
import { lastCommitDate } from './commit-date.js';
import { storedRepair } from './mcp/stored-repairs.js';
import type { Options } from './options.js';
import type { FileEdit } from './patch/edited-file.js';
import type { EarlierFolder, Entry } from './project/entry.js';
import { recordedDownloads } from './visible/recorded-downloads.js';

export type TargetName = keyof ReturnType<typeof declareTargets>;

/** What `--set vars.NAME=…` can change. */
const VARS = {
  base: ['numpy', 'pandas', 'matplotlib', 'scipy', 'scikit-learn'],
  packages: {},
  timeout: '1h',
  memory: '8G',
  rounds: 10,
  steps: 30,
  checkpoints: true,
  tolerance: 0.00001,
  dates: 'index',
  // For `escapeLookups`.
  brace: '{',
};

const NOTEBOOK_INPUTS = {
  notebook: '${{ each.notebook.file }}',
  files: ['${{ each.notebook.files }}', '!.*'],
};

const DOWNLOADS_INPUT = ['${{ each.notebook.downloads }}'];

/** Whether an upgrade is compared with a reference run, and if not, the reason for each notebook that has one. */
export type ReferenceChoice = true | ReadonlyMap<string, string>;

/** What the target `revive.project` leaves. */
export interface ProjectFiles {
  readonly id: string;
  readonly root: string;
  /** By the path from `root`. */
  readonly edits: Readonly<Record<string, FileEdit>>;
  readonly texts: readonly { readonly path: string; readonly text: string }[];
}

/** Every build declares all the targets, since it removes the outputs of those that it does not know. */
export async function declarePipeline(
  call: CommandCall,
  options: Options,
  notebooks: readonly Entry[],
  goal: TargetName,
  reference: ReferenceChoice = new Map(),
  project?: ProjectFiles,
): Promise<PipelineDeclaration> {
  const rows: Value[] = [];
  for (const entry of notebooks) {
    const { id, absolute, root, files, runner } = entry;
    const script = runner && join('script', relative(root, runner.absolute));
    const tests = outputFolder(call, 'revive.tests', id);
    rows.push({
      id,
      file: script ? inputBelow(join(tests, 'script'), join(tests, script)) : inputBelow(root, absolute),
      files: files.map((path) => inputBelow(root, path)),
      runner: script ? [{ path: escapeLookups(script), text: escapeLookups(runner.text) }] : [],
      lock: escapeLookups(entry.lock ?? ''),
      modules: escapeLookups(entry.modules ?? '') || null,
      ...earlierColumns(call, 'earlier', root, entry.earlier),
      ...earlierColumns(call, 'reference_earlier', root, entry.earlierInReference),
      downloads: [recordedDownloads(call, absolute) ?? []].flat().map(escapeLookups),
      date: options.date ?? null,
      commit_date: (options.date === undefined && (await lastCommitDate(call.host, absolute))) || null,
      outside_repair:
        (goal === 'revive' && escapeLookups(storedRepair(call, options.method, absolute) ?? '')) || null,
      no_reference: (reference !== true && escapeLookups(reference.get(id) ?? '')) || null,
    });
  }
  return {
    vars: VARS,
    targets: declareTargets(call, options, rows, {
      hasReference: reference === true,
      sharesLocks: notebooks.some(({ lock }) => lock !== undefined),
      project,
    }),
    llm: options.models.profiles,
    budget: options.models.budget,
    remote: readOnlyRemote(call),
    default: goal,
  };
}

function declareTargets(
  call: CommandCall,
  options: Options,
  notebooks: readonly Value[],
  {
    hasReference,
    sharesLocks,
    project,
  }: { hasReference: boolean; sharesLocks: boolean; project: ProjectFiles | undefined },
) {
  const { catalogues, releases, models, date } = options;
  const input = (path: string): string => escapeLookups(asInput(path, call.directory, call.host));
  const runsNotebook = {
    timeout: variable('timeout'),
    resources: { memory: variable('memory') },
    ...(options.network && { network: true }),
  };
  const recording = options.network ? { record_downloads: true } : undefined;
  // By default the old packages are a last resort, for which a model is not paid a second time.
  const asksModel = (strategy: string): boolean => strategy === 'upgrade' || options.strategy !== undefined;
  const repair = (strategy: 'upgrade' | 'downgrade', environment: string) => ({
    ...runsNotebook,
    rule: 'repair.notebook',
    environment,
    in: {
      ...NOTEBOOK_INPUTS,
      downloads: DOWNLOADS_INPUT,
      earlier: '${{ each.notebook.earlier }}',
      lock: `${environment}/requirements.lock`,
      metadata: ':revive.metadata',
      ...(hasReference && strategy === 'upgrade' && { reference: ':revive.reference' }),
      ...(catalogues.length > 0 && { catalogue: catalogues.map(input) }),
    },
    with: {
      rounds: variable('rounds'),
      steps: variable('steps'),
      checkpoints: variable('checkpoints'),
      tolerance: variable('tolerance'),
      strategy,
      ...(asksModel(strategy) ? { ...options.agent, method: options.method } : { method: 'catalogue' }),
      modules: '${{ each.notebook.modules }}',
      earlier_at: '${{ each.notebook.earlier_at }}',
      ...recording,
      drift: options.fixDrift ? 'fix' : 'auto',
      no_reference: '${{ each.notebook.no_reference }}',
      outside_repair: '${{ each.notebook.outside_repair }}',
      ...(date && { date }),
    },
    llm: asksModel(strategy) ? { default: models.repairer, reviewer: models.reviewer } : 'none',
    // An expensive step may ask for --accept, which this command does not have. Its calls are replayed anyway.
    expensive: false,
  });
  const { llm: _llm, ...upgrading } = repair('upgrade', ':revive.environment');

  return {
    'revive.tests': {
      rule: 'revive.texts',
      each: { notebook: notebooks },
      with: { texts: '${{ each.notebook.runner }}' },
    },
    'revive.metadata': {
      rule: 'notebook.metadata',
      each: { notebook: notebooks },
      in: { ...NOTEBOOK_INPUTS, ...(releases && { releases: input(releases) }) },
      with: {
        packages: variable('packages'),
        find_packages: true,
        date: '${{ each.notebook.date }}',
        commit_date: '${{ each.notebook.commit_date }}',
        dates: variable('dates'),
      },
    },

    // On today's packages.
    'revive.requirements': {
      rule: 'notebook.requirements',
      in: { metadata: ':revive.metadata' },
      with: { base: variable('base') },
    },
    'revive.environment': {
      rule: 'python.lock',
      in: { requirements: ':revive.requirements' },
      with: { lenient: true },
    },
    'revive.shared': {
      rule: 'revive.texts',
      in: { own: ':revive.environment/requirements.lock' },
      with: { texts: [{ path: 'requirements.lock', text: '${{ each.notebook.lock }}' }] },
    },
    revive: repair('upgrade', sharesLocks ? ':revive.shared' : ':revive.environment'),
    // An outside agent may think for long, so the time limit holds for each cell and not for the step.
    'revive.session': {
      ...upgrading,
      rule: 'repair.session',
      timeout: '168h',
      with: { ...upgrading.with, cell_timeout: variable('timeout') },
    },

    // On the notebook's original packages.
    'revive.pins': {
      rule: 'notebook.pins',
      in: { metadata: ':revive.metadata', ...(releases && { releases: input(releases) }) },
      with: {
        base: variable('base'),
        date: '${{ each.notebook.date }}',
        commit_date: '${{ each.notebook.commit_date }}',
        dates: variable('dates'),
      },
    },
    'revive.downgrade': repair('downgrade', ':revive.pins'),
    'revive.reference': {
      ...runsNotebook,
      rule: 'notebook.reference',
      environment: ':revive.pins',
      in: {
        ...NOTEBOOK_INPUTS,
        earlier: '${{ each.notebook.reference_earlier }}',
        downloads: DOWNLOADS_INPUT,
        pins: ':revive.pins/pins.json',
      },
      with: {
        variables: options.compare,
        ...recording,
        earlier_at: '${{ each.notebook.reference_earlier_at }}',
      },
    },

    'revive.project': {
      rule: 'revive.patch',
      each: { project: [projectRow(project)] },
      in: { originals: '${{ each.project.originals }}' },
      with: { edits: '${{ each.project.edits }}', texts: '${{ each.project.texts }}' },
    },
  } satisfies PipelineDeclaration['targets'];
}

/** The values of the input `earlier` and of the setting `earlier_at`. */
function earlierColumns(
  call: CommandCall,
  name: string,
  root: string,
  folders: readonly EarlierFolder[] = [],
): Record<string, Value> {
  const places = folders.map(({ folder, place }) => ({
    from: escapeLookups(relative(outputFolder(call), folder)),
    to: escapeLookups(relative(root, place) || '.'),
  }));
  return {
    [name]: folders.map(({ folder }) => inputBelow(outputFolder(call), folder)),
    [`${name}_at`]: places.length > 0 ? places : null,
  };
}

function projectRow(
  { id, root, edits, texts }: ProjectFiles = { id: 'none', root: '/', edits: {}, texts: [] },
): Value {
  return {
    id,
    originals: Object.keys(edits).map((name) => inputBelow(root, join(root, name))),
    edits: escapeLookups(JSON.stringify(edits)),
    texts: texts.map(({ path, text }) => ({ path, text: escapeLookups(text) })),
  };
}

/** In the step's folder, a file gets the part of its path that follows `/./`. */
function inputBelow(root: string, path: string): string {
  return escapeLookups(`${root.replace(/\/$/, '')}/./${relative(root, path)}`);
}

export function outputFolder({ pipelineFile }: CommandCall, target = '', id = ''): string {
  return join(dirname(pipelineFile), 'outputs', target, id);
}

/** A lookup and not the value itself, so that `--set` can change it. */
function variable(name: keyof typeof VARS): string {
  return `\${{ vars.${name} }}`;
}

/** The pipeline would read `${{` in a file's name as a lookup, so one of its braces comes from a variable. */
export function escapeLookups(text: string): string {
  return text.replaceAll('${{', () => `$${variable('brace')}{`);
}

/** The folder's pipeline.yaml cannot choose a remote, but it can forbid uploads to the one that the user chose. */
function readOnlyRemote(call: CommandCall): PipelineDeclaration['remote'] {
  const remote =
    (call.flags.remote ?? call.host.variable('CMBUILD_REMOTE')) ? fieldIfAny(call, 'remote') : undefined;
  if (!isRecord(remote) || !/^true$/i.test(String(remote.read_only))) return undefined;
  const url = asText(remote.url);
  return url !== '' && !url.includes('${{') ? { url, read_only: true } : undefined;
}
