// The names of a project's targets and steps, found without loading a rule, and so without running its code.

import { isRecord } from '../api/value.js';
import { LIMITS } from '../limits.js';
import { fieldOf } from '../pipeline/expressions/template.js';
import { Document } from '../pipeline/file/document.js';
import { locateProject, type ProjectOptions, pipelineName } from '../store/project.js';
import { OutputIndex } from '../store/working-copy/output-index.js';
import { Sources } from '../store/working-copy/sources.js';

/** None if the pipeline cannot be read. */
export function targetNames(options: ProjectOptions): string[] {
  const sources = new Sources(locateProject(options));
  const file = pipelineName(sources.project);
  try {
    const { kind, size } = sources.look(file);
    if (kind !== 'file' || size > LIMITS.pipelineBytes) return [];
    const targets = fieldOf(new Document(file, sources.read(file)).value, 'targets');
    return isRecord(targets) ? Object.keys(targets) : [];
  } catch {
    return [];
  }
}

export function builtItems(options: ProjectOptions, target: string): string[] {
  const rows = new OutputIndex(locateProject(options));
  return [...rows.items(target)].filter((item) => item !== '' && rows.get(target, item));
}
