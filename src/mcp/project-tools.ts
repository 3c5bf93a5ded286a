// The tools for the folder's own pipeline and its outputs: build, why, logs and results.

import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import type { AgentTool } from '../api/pack.js';
import type { Value } from '../api/value.js';
import { build } from '../engine/build.js';
import type { BuildOptions, BuildReport } from '../engine/options-and-events.js';
import { usageError } from '../errors.js';
import { describeExplanation } from '../operations/explanation-text.js';
import { explainSteps, namesPackSteps, readLogs } from '../operations/queries.js';
import { hasBuiltOwnPipeline, isTrusted, locateUntrusted } from '../store/cache-origin.js';
import { locateProject, realPathOf } from '../store/project.js';
import { decodeLossy } from '../text/decode.js';
import type { ConnectionBuilds } from './builds.js';

const MOST_LISTED = 100;
const PAGE_BYTES = 16_000;

const TARGETS = {
  type: 'array',
  items: { type: 'string' },
  description: 'Targets or single steps, such as "train" or "train:depth=2".',
};
const VARS = {
  type: 'object',
  propertyNames: { pattern: '^[\\w-]+$' },
  additionalProperties: { type: ['string', 'number', 'boolean'] },
  description: "Values in place of those under the pipeline's `vars`.",
};

export function projectTools(builds: ConnectionBuilds): AgentTool[] {
  return [
    {
      name: 'build',
      description:
        "Brings targets of this folder's pipeline.yaml up to date, running only the steps whose inputs changed. With no targets it builds the pipeline's default. Files appear under outputs/TARGET/ITEM/.",
      takes: {
        targets: TARGETS,
        vars: VARS,
        dry_run: { type: 'boolean', description: 'Only say what would run.' },
        force: { type: 'boolean', description: 'Run the named steps even if they have a result.' },
      },
      async run(args, { signal }) {
        const notices: string[] = [];
        const dryRun = args.dry_run === true;
        const report = await builds.run(
          async (options) => {
            refuseUntrusted(options);
            return build({ ...withArguments(options, args), dryRun, force: args.force === true });
          },
          signal,
          (notice) => notices.push(notice),
        );
        return [describeReport(report, dryRun), ...notices].join('\n');
      },
    },
    {
      name: 'why',
      description:
        'Says why each step would run, down to the field or file that changed, or why a fresh one last ran. It runs no step.',
      takes: { targets: TARGETS, vars: VARS },
      readOnly: true,
      async run(args) {
        const steps = await explainSteps(forQuery(withArguments(builds.options, args)));
        const staleFirst = steps.toSorted(
          (a, b) => Number(a.status === 'fresh') - Number(b.status === 'fresh'),
        );
        return listed(staleFirst.map((step) => describeExplanation(step).trimEnd())) || 'There are no steps.';
      },
    },
    {
      name: 'logs',
      description:
        'Gives the end of what steps printed: in the run in progress, in the attempt that failed, or when the result was made.',
      takes: { targets: { ...TARGETS, minItems: 1 }, vars: VARS },
      required: ['targets'],
      readOnly: true,
      async run(args) {
        const logs = await readLogs(forQuery(withArguments(builds.options, args)));
        const share = Math.floor(PAGE_BYTES / Math.min(logs.length, MOST_LISTED));
        return listed(
          logs.map(
            ({ id, of, text }) => `== ${id} (${of})\n${text.length > share ? '…' : ''}${text.slice(-share)}`,
          ),
        );
      },
    },
    {
      name: 'results',
      description: 'Lists a folder under outputs/, or reads a text file there, a page at a time.',
      takes: {
        path: { type: 'string', description: 'Such as "outputs/train/metrics.json". Default: "outputs".' },
        offset: { type: 'integer', minimum: 0, description: 'The byte of a file at which to start.' },
      },
      readOnly: true,
      run: async ({ path = '', offset = 0 }) => readOutput(builds.options, String(path), Number(offset)),
    },
  ];
}

function withArguments(
  options: BuildOptions,
  { targets = [], vars = {} }: Record<string, Value>,
): BuildOptions {
  const values = Object.entries(vars ?? {}).map(([name, value]) => `vars.${name}=${JSON.stringify(value)}`);
  return { ...options, targets: [targets].flat().map(String), set: [...(options.set ?? []), ...values] };
}

/** Planning a pipeline runs its rules. The steps of a pack's command are read from the index, with no plan. */
function forQuery(options: BuildOptions): BuildOptions {
  if (!namesPackSteps(options)) refuseUntrusted(options);
  return options;
}

/** An agent starts the server in whichever folder it is opened in, which is not the user asking for a build. */
function refuseUntrusted(options: BuildOptions): void {
  const exists = existsSync(locateProject(options).pipeline);
  if (exists && !isTrusted(options) && !hasBuiltOwnPipeline(locateUntrusted(options)))
    throw usageError(
      "this folder's pipeline has never been built here, and may be a stranger's. Its commands would run outside the sandbox",
      'Ask the user to build it once themselves, or to start `cmbuild mcp` with --trust-folder.',
    );
}

function describeReport({ ok, interrupted, counts, steps }: BuildReport, dryRun: boolean): string {
  const totals = Object.entries(counts).flatMap(([status, count]) => (count > 0 ? `${count} ${status}` : []));
  const ending = interrupted ? 'Stopped' : dryRun ? 'A build would give' : ok ? 'Built' : 'Failed';
  const failedFirst = steps.toSorted((a, b) => Number(b.status === 'failed') - Number(a.status === 'failed'));
  const lines = failedFirst.map(({ id, status, reason }) => `${id} ${status}: ${reason}`);
  return `${ending}: ${totals.join(', ') || 'no steps'}.\n${listed(lines)}`.trimEnd();
}

function listed(lines: readonly string[]): string {
  const more = lines.length > MOST_LISTED ? [`… and ${lines.length - MOST_LISTED} more`] : [];
  return [...lines.slice(0, MOST_LISTED), ...more].join('\n');
}

function readOutput(options: BuildOptions, path: string, offset: number): string {
  const { root, outputs } = locateProject(options);
  // A stranger's outputs/ may be a link to anywhere.
  const top = isTrusted(options) ? realPathOf(outputs) : `${realPathOf(dirname(outputs))}/outputs`;
  const real = realPathOf(resolve(/^outputs(\/|$)/.test(path) ? root : outputs, path));
  if (!`${real}/`.startsWith(`${top}/`)) throw usageError(`${path || 'outputs'} leads out of outputs/`);
  const stats = statSync(real, { throwIfNoEntry: false });
  const shown = `outputs/${relative(top, real)}`;
  if (stats?.isDirectory()) {
    const entries = readdirSync(real, { withFileTypes: true }).filter(({ name }) => !name.startsWith('.'));
    return `${shown} holds:\n${listed(entries.map((entry) => entry.name + (entry.isDirectory() ? '/' : '')).sort())}`;
  }
  if (!stats?.isFile()) throw usageError(`there is no file ${shown}`, 'Build its target first.');
  const descriptor = openSync(real, 'r');
  const buffer = Buffer.alloc(PAGE_BYTES);
  const page = buffer.subarray(0, readSync(descriptor, buffer, 0, PAGE_BYTES, offset));
  closeSync(descriptor);
  if (page.includes(0)) return `${shown} is not text. It has ${stats.size} bytes.`;
  const end = offset + page.length;
  return (
    decodeLossy(page) + (end < stats.size ? `\n… it has ${stats.size} bytes. Go on with offset ${end}.` : '')
  );
}
