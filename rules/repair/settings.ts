// The settings of repair.notebook, with their schemas.

import type { Value } from '../../src/index.js';
import { TOLERANCE_SCHEMA } from '../compare/index.js';
import { DOWNLOAD_SETTINGS, RUN_RULE_FIELDS, RUN_SEED_SCHEMA, type RunSettings } from '../notebook/index.js';
import { DAY_SCHEMA } from '../python/index.js';
import { AGENT_SETTINGS, type AgentSettings } from './agent/settings.js';
import { METHODS } from './methods.js';

export interface Settings extends RunSettings, AgentSettings {
  readonly method: (typeof METHODS)[number];
  readonly strategy: 'upgrade' | 'downgrade';
  readonly drift: 'auto' | 'flag' | 'fix';
  readonly no_reference?: string;
  readonly outside_repair?: string;
  readonly modules?: string;
  readonly guards: 'enforce' | 'report';
  readonly checkpoints: boolean;
  readonly date?: string;
  readonly rounds: number;
}

export const SETTINGS = {
  ...RUN_RULE_FIELDS.settings,
  seed: {
    ...RUN_SEED_SCHEMA,
    description: `${RUN_SEED_SCHEMA.description} Default: 1, and once a model is asked, the number of the repeat.`,
  },
  method: {
    description:
      'catalogue uses no model, file and cell show a model the exception, and agent lets it look into the kernel; auto is catalogue, and then cell if there is a model.',
    enum: METHODS,
    default: 'auto',
  },
  strategy: {
    description: "Says whether the environment has today's packages, or the notebook's original ones.",
    enum: ['upgrade', 'downgrade'],
    default: 'upgrade',
  },
  drift: {
    description:
      'For a notebook that runs, but silently does something else now: auto edits it if it is from before the change, fix also if its age is unknown, and flag only reports it.',
    enum: ['auto', 'flag', 'fix'],
    default: 'auto',
  },
  guards: {
    description: "Whether a model's edit that removes or skips work is refused, or only reported.",
    enum: ['enforce', 'report'],
    default: 'enforce',
  },
  checkpoints: {
    description: 'Restores earlier states from forks of the kernel; without them, cells are run again.',
    type: 'boolean',
    default: true,
  },
  ...AGENT_SETTINGS,
  ...DOWNLOAD_SETTINGS,
  date: {
    ...DAY_SCHEMA,
    description:
      'The date on which the notebook last ran. Only library changes after it count as silent changes.',
  },
  rounds: {
    description: 'The most edits that a model may propose, under the methods file and cell.',
    type: 'integer',
    minimum: 1,
    default: 10,
  },
  tolerance: TOLERANCE_SCHEMA,
  outside_repair: {
    description:
      'The text of an outside-repair.json from `cmbuild mcp`, whose edits are made in place of asking a model.',
    type: 'string',
  },
  modules: {
    description:
      "The text of a modules.json from another notebook's repair, whose edits this one starts from.",
    type: 'string',
  },
  no_reference: { description: 'Why there is no input reference, for the report.', type: 'string' },
};

/** Until a model is asked, the methods file and cell do the same, and the settings of the model's work do nothing. */
export function settingsWithoutModel(settings: Settings): Readonly<Record<string, Value | undefined>> {
  const { method, rounds, steps, tools, calling, interactive, probe_seconds, guards, ...rest } = settings;
  return { ...rest, method: method === 'file' ? 'cell' : method };
}
