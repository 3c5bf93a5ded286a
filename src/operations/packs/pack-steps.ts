// Remembers which pipeline each step of a pack's command came from, and which path it stands for, so that
// `why`, `log` and the like work with no pipeline file.

import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { NamedStep } from '../../api/pack.js';
import type { PipelineDeclaration } from '../../api/pipeline.js';
import type { Value } from '../../api/value.js';
import type { BuildOptions } from '../../engine/options-and-events.js';
import { locateUntrusted } from '../../store/cache-origin.js';
import { digestOf } from '../../store/digest.js';
import { namesIn, readIfAny, removeFile, writeAtomically } from '../../store/disk/files.js';
import type { Project } from '../../store/project.js';
import { OutputIndex } from '../../store/working-copy/output-index.js';
import { withoutLogins } from '../../text/logins.js';
import { targetNames } from '../target-names.js';

export interface PackBuild {
  readonly command: string;
  readonly pipeline: PipelineDeclaration | Value;
  /** Those that decide its keys, and where its results are. */
  readonly options: Pick<BuildOptions, 'set' | 'cacheDir' | 'trustFolder' | 'unsandboxed'>;
}

export interface PackStep {
  readonly id: string;
  readonly target: string;
  readonly item: string;
  /** If the user named it by this path, or by a folder above. */
  readonly named?: NamedStep;
  readonly subject?: string | undefined;
  /** The file of the build that last asked for it. */
  readonly build: string | undefined;
}

interface Remembered {
  readonly builds: Record<string, string>;
  readonly named: readonly NamedStep[];
  /** By id, the file that a build's goal is about. */
  readonly subjects?: Record<string, string>;
}

const LIST = 'steps.json';

export function rememberSteps(
  project: Project,
  build: PackBuild,
  ids: readonly string[],
  named: readonly NamedStep[],
  subjects: Readonly<Record<string, string>>,
): void {
  const folder = folderIn(project);
  const write = (name: string, text: string): void =>
    writeAtomically(`${folder}/${name}`, text, `${folder}/${name}-${randomUUID()}`, 0o600);
  const asJson = (record: object): string =>
    JSON.stringify(record, (_key, value) => (typeof value === 'string' ? withoutLogins(value) : value));
  const text = asJson(build);
  const file = `${digestOf(text)}.json`;
  write(file, text);
  const before = readRemembered(project);
  const builds = { ...before.builds, ...Object.fromEntries(ids.map((id) => [id, file])) };
  const taken = new Set(named.flatMap(({ path }) => path).concat(named.map(({ step }) => step)));
  const kept = before.named.filter(({ path, step }) => !taken.has(path) && !taken.has(step));
  write(
    LIST,
    asJson({
      builds,
      named: [...kept, ...named],
      subjects: { ...before.subjects, ...subjects },
    } satisfies Remembered),
  );
  const used = new Set([LIST, ...Object.values(builds)]);
  for (const name of namesIn(folder))
    if (name.endsWith('.json') && !used.has(name)) removeFile(`${folder}/${name}`);
}

/**
 * The steps that the targets name, by their ids or by paths. None if any is the pipeline's own, or is unknown.
 * With no target and no pipeline file, all that stand for a path.
 */
export function findPackSteps(options: BuildOptions): PackStep[] {
  const project = locateUntrusted(options);
  const remembered = readRemembered(project);
  const { named } = remembered;
  const rows = new OutputIndex(project);
  const stepOf = (id: string, name?: NamedStep): PackStep => packStep(project, remembered, id, name);
  const words = options.targets ?? [];
  if (words.length === 0)
    return existsSync(project.pipeline) ? [] : named.map((each) => stepOf(each.step, each));

  const [own, built] = [targetNames(options), rows.targets()];
  const found = words.map((word): PackStep[] => {
    const { target, item } = stepOf(word);
    if (own.includes(target)) return [];
    if (built.includes(target) || named.some(({ step }) => step === word))
      return (item === '' ? [...rows.items(target)] : [item])
        .map((each) => (each === '' ? target : `${target}:${each}`))
        .map((id) =>
          stepOf(
            id,
            named.find(({ step }) => step === id),
          ),
        );
    const path = resolve(options.directory ?? '.', word);
    return named
      .filter((each) => `${each.path}/`.startsWith(`${path.replace(/\/$/, '')}/`))
      .map((each) => stepOf(each.step, each));
  });
  return found.some((steps) => steps.length === 0) ? [] : found.flat();
}

/** Those that the pages show the state of: the steps that stand for a path, or are about a file. */
export function shownPackSteps(options: BuildOptions): {
  shown: PackStep[];
  buildFileOf(id: string): string | undefined;
} {
  const project = locateUntrusted(options);
  const remembered = readRemembered(project);
  const names = new Map(remembered.named.map((each) => [each.step, each]));
  const ids = new Set([...names.keys(), ...Object.keys(remembered.subjects ?? {})]);
  return {
    shown: [...ids].map((id) => packStep(project, remembered, id, names.get(id))),
    buildFileOf: (id) => packStep(project, remembered, id, undefined).build,
  };
}

function packStep(
  project: Project,
  { builds, subjects = {} }: Remembered,
  id: string,
  named: NamedStep | undefined,
): PackStep {
  const [target = '', item = ''] = id.split(/:(.*)/s);
  const build = Object.hasOwn(builds, id) ? `${folderIn(project)}/${builds[id]}` : undefined;
  const subject = Object.hasOwn(subjects, id) ? subjects[id] : undefined;
  return { id, target, item, build, subject, ...(named && { named }) };
}

export function buildOf({ build }: PackStep): PackBuild | undefined {
  return build === undefined ? undefined : readJson(build);
}

function readRemembered(project: Project): Remembered {
  return readJson(`${folderIn(project)}/${LIST}`) ?? { builds: {}, named: [] };
}

/** A damaged record only makes the steps unknown, until the command runs again. */
function readJson<T>(path: string): T | undefined {
  try {
    return JSON.parse(readIfAny(path)?.toString() ?? '');
  } catch {
    return undefined;
  }
}

function folderIn({ index }: Project): string {
  return `${dirname(index)}/kept/.steps`;
}
