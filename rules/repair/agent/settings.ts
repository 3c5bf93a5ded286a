// The settings of repair.notebook that only the agent uses.

import { OPTIONAL_TOOLS } from './tool-calls.js';

export interface AgentSettings {
  readonly tools: string | readonly string[];
  readonly calling: 'auto' | 'native' | 'text';
  readonly interactive: boolean;
  readonly steps: number;
  readonly probe_seconds: number;
  /** For the outputs that a reviewer is shown as differing. */
  readonly tolerance: number;
}

const TOOL = `(all|${OPTIONAL_TOOLS.join('|')})`;

export const AGENT_SETTINGS = {
  tools: {
    description: 'The tools that the agent is offered, besides finish and give_up.',
    type: ['string', 'array'],
    title: `all, or some of: ${OPTIONAL_TOOLS.join(' ')}`,
    pattern: `^${TOOL}([ ,]+${TOOL})*$`,
    items: { enum: OPTIONAL_TOOLS },
    default: 'all',
  },
  calling: {
    description: 'How the model calls tools; auto tries native calls, and then plain text.',
    enum: ['auto', 'native', 'text'],
    default: 'auto',
  },
  interactive: {
    description: "Asks you to accept or reject each of the agent's edits.",
    type: 'boolean',
    default: false,
  },
  steps: {
    description: 'The most calls of tools that the agent may make.',
    type: 'integer',
    minimum: 1,
    default: 30,
  },
  probe_seconds: {
    description: "How long one of the agent's inspections of the kernel may take.",
    type: 'number',
    exclusiveMinimum: 0,
    default: 120,
  },
};
