// The rules with which `cmbuild revive` leaves what it has put together from several steps.

import { defineRule } from '../../../src/index.js';
import { unifiedDiff } from '../../lib/files/unified-diff.js';
import { editedFile, type FileEdit } from './edited-file.js';

export const PATCH_FILE = 'changes.patch';
export const ENTRIES_FILE = 'entries.json';

/** The ids of the steps that a patch was put together from. */
export interface PatchEntries {
  readonly steps: readonly string[];
  /** How many files it changes. */
  readonly files: number;
}

interface Texts {
  readonly texts: readonly { readonly path: string; readonly text: string }[];
}

const TEXTS_SCHEMA = {
  description: 'Files to write, each with its path and its text.',
  type: 'array',
  items: {
    type: 'object',
    properties: { path: { type: 'string' }, text: { type: 'string' } },
    required: ['path', 'text'],
  },
  default: [],
};

export const textsRule = defineRule<Texts>({
  description: 'Writes a shared lock, or the script that runs a file of tests, for `cmbuild revive`',
  revision: 1,
  settings: { texts: TEXTS_SCHEMA },
  out: ['script?', 'requirements.lock?'],

  run(step) {
    for (const { path, text } of step.settings.texts) step.write(path, text);
  },
});

export const patchRule = defineRule<Texts & { readonly edits: string }>({
  description: "Writes a project's repairs as one patch, for `cmbuild revive`",
  revision: 1,
  settings: {
    edits: {
      description: "As JSON, each repaired file's new text or cells, by its name among the originals.",
      type: 'string',
      default: '{}',
    },
    texts: TEXTS_SCHEMA,
  },
  inputs: { originals: { description: 'Give it the files that were repaired.', optional: true } },
  out: [PATCH_FILE, 'report.txt?', `${ENTRIES_FILE}?`, '*.lock?'],

  async run(step) {
    const edits = new Map<string, FileEdit>(Object.entries(JSON.parse(step.settings.edits)));
    const diffs: Buffer[] = [];
    for (const file of step.files('originals')) {
      const [edit, original] = [edits.get(file.name), await file.bytes()];
      if (edit) diffs.push(unifiedDiff(file.name, original, editedFile(original, edit)));
    }
    step.write(PATCH_FILE, Buffer.concat(diffs));
    for (const { path, text } of step.settings.texts) step.write(path, text);
  },
});
