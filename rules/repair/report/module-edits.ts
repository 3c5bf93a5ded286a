// The edits to a project's modules: in repair.json and changes.diff, and in modules.json, from which the
// repair of another notebook can start.

import { isRecord } from '../../../src/index.js';
import { jsonIn } from '../../lib/json.js';
import { type Loss, lossesOf } from '../guards/edit-losses.js';
import type { Project } from '../project.js';
import type { Candidate } from '../repair-session.js';
import { Code } from '../syntax/code.js';
import { hunksOf } from './diff.js';

export interface EditedModule {
  readonly saved: Code;
  readonly path: string;
  readonly text: string;
  readonly reasons: readonly string[];
  readonly losses: readonly Loss[];
}

export function editedModules(project: Project, { code, fixes }: Candidate): EditedModule[] {
  return [...project.modules].flatMap(([path, saved]) => {
    const text = code.setup.modules.get(path);
    if (text === undefined || text === saved.cells[0]) return [];
    const own = fixes
      .filter(
        (fix, at) =>
          fix.code.setup.modules.get(path) !== fixes[at - 1]?.code.setup.modules.get(path) ||
          fix.module === path,
      )
      .map((fix) => ({ ...fix, code: Code.ofModule(path, fix.code.setup.modules.get(path) ?? '') }));
    // What a shared edit loses was found by the repair that made it, which had the catalogue's entries to judge by.
    const shared = own.filter((fix) => fix.module === path);
    const losses = [
      ...shared.flatMap(({ reason, loses }) => (loses ? { cell: 1, reason, loses } : [])),
      ...lossesOf(
        shared.at(-1)?.code ?? saved,
        own.filter((fix) => fix.module !== path),
      ),
    ].map((loss) => ({ ...loss, file: path }));
    return { saved, path, text, reasons: [...new Set(own.map(({ reason }) => reason))], losses };
  });
}

export function modulesDiff(modules: readonly EditedModule[]): string {
  return modules
    .flatMap(({ saved, path, text, reasons }) => [
      ...reasons.map((reason) => `# ${reason}`),
      `--- ${path}`,
      `+++ ${path}`,
      ...hunksOf(`${saved.cells[0]?.trimEnd()}\n`, `${text.trimEnd()}\n`),
      '',
    ])
    .join('\n');
}

/** The contents of modules.json, by path. */
export type ModulesRecord = Record<string, ModuleEdit & { readonly saved: string }>;

export interface ModuleEdit {
  /** With LF line endings. */
  readonly text: string;
  readonly reasons: readonly string[];
  readonly losses?: readonly Pick<Loss, 'reason' | 'loses'>[];
}

export function modulesRecord(modules: readonly EditedModule[]): ModulesRecord {
  return Object.fromEntries(
    modules.map(({ path, saved, text, reasons, losses }) => [
      path,
      {
        saved: saved.cells.join(''),
        text,
        reasons,
        losses: losses.map(({ reason, loses }) => ({ reason, loses })),
      },
    ]),
  );
}

/** The notebook with those edits of a modules.json that are to its own modules. */
export function withSharedModules(original: Code, project: Project, json: string | undefined): Candidate {
  const record = json === undefined ? {} : jsonIn(json);
  if (!isRecord(record)) throw new Error('the setting `modules` is not the text of a modules.json');
  const fixes: Candidate['fixes'][number][] = [];
  let code = original;
  for (const path of project.modules.keys()) {
    const edited = record[path];
    if (!isRecord(edited) || typeof edited.text !== 'string') continue;
    code = code.withModule(Code.ofModule(path, edited.text));
    const shared = { code, by: 'catalogue', module: path } as const;
    for (const reason of [edited.reasons ?? 'it was edited for another notebook'].flat())
      fixes.push({ ...shared, reason: String(reason) });
    for (const { reason, loses } of [edited.losses].flat().filter(isRecord))
      fixes.push({ ...shared, reason: String(reason), loses: String(loses) });
  }
  return { code, fixes };
}
