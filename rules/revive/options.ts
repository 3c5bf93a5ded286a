// Checks the flags of `cmbuild revive`, and turns them into options.

import { resolve } from 'node:path';
import type { CommandCall } from '../../src/index.js';
import { refuseSource } from '../lib/pipelines/template-values.js';
import { METHODS } from '../repair/index.js';
import { chooseModels, type Models } from './models.js';

const STRATEGIES = ['upgrade', 'downgrade', 'auto'] as const;
const CALLING_FORMS = ['auto', 'native', 'text'] as const;
const AGENT_FLAGS = ['interactive', 'reviewer', 'tools', 'calling'];

export interface Options {
  /** Undefined is like `auto`, but old packages are tried only where they can help, and with no model. */
  readonly strategy: (typeof STRATEGIES)[number] | undefined;
  readonly method: (typeof METHODS)[number];
  /** As YYYY-MM-DD. */
  readonly date: string | undefined;
  readonly fixDrift: boolean;
  /** Whether the original may be run on its old packages, to compare with. */
  readonly reference: boolean;
  /** Whether to compare variables too. */
  readonly compare: boolean;
  readonly network: boolean;
  /** Absolute paths. */
  readonly catalogues: readonly string[];
  /** The absolute path of a table of release dates. */
  readonly releases: string | undefined;
  readonly models: Models;
  /** The agent's settings that the user gave. */
  readonly agent: { readonly interactive?: true; readonly tools?: string; readonly calling?: string };
}

export function readOptions(call: CommandCall): Options {
  const { flags } = call;
  const strategy = choice(flags.strategy, '--strategy', STRATEGIES);
  const method = methodOf(call);
  const date = flags.date === undefined ? undefined : checkedDate(String(flags.date));
  const catalogues = [flags.catalogue ?? []]
    .flat()
    .map((path) => existingFile(call, String(path), 'catalogue', 'YAML'));
  const calling = choice(flags.calling, '--calling', CALLING_FORMS);
  if (flags.compare && flags['no-reference'])
    refuseSource('--compare needs the reference run, and --no-reference skips it', 'Pass one of them.');
  return {
    strategy,
    method,
    date,
    fixDrift: Boolean(flags['fix-drift']),
    reference: !flags['no-reference'],
    compare: Boolean(flags.compare),
    network: Boolean(flags.network),
    catalogues,
    releases:
      typeof flags.releases === 'string' ? existingFile(call, flags.releases, 'table', 'CSV') : undefined,
    models: chooseModels(call, method),
    agent: {
      ...(flags.interactive === true && { interactive: true }),
      ...(typeof flags.tools === 'string' && { tools: flags.tools }),
      ...(calling && { calling }),
    },
  };
}

/** Any of the agent's flags implies `--repair agent`. */
function methodOf({ flags }: CommandCall): Options['method'] {
  const agentFlag = AGENT_FLAGS.find((name) => flags[name] !== undefined);
  const method = choice(flags.repair, '--repair', METHODS) ?? (agentFlag ? 'agent' : 'auto');
  if (agentFlag && method !== 'agent')
    refuseSource(`--${agentFlag} is for the agent`, 'Pass --repair agent.');
  return method;
}

function choice<T extends string>(value: unknown, flag: string, choices: readonly T[]): T | undefined {
  if (value === undefined) return undefined;
  return (
    choices.find((each) => each === value) ??
    refuseSource(`there is no ${flag} ${value}`, `Choose from: ${choices.join(', ')}.`)
  );
}

function checkedDate(date: string): string {
  if (!/^\d{4}-\d\d-\d\d$/.test(date) || !new Date(date).toJSON()?.startsWith(date))
    refuseSource(`--date ${date} is not a date`, 'Write it as YYYY-MM-DD.');
  return date;
}

function existingFile(call: CommandCall, path: string, noun: string, format: string): string {
  const absolute = resolve(call.directory, path);
  if (!call.host.stat(absolute))
    refuseSource(`there is no ${noun} ${absolute}`, `Give the path of a ${format} file.`);
  return absolute;
}
