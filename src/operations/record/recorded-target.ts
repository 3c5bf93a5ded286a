// The target for a command, from the files that it used.

import { basename, dirname } from 'node:path';
import type { InputDeclaration, TargetDeclaration } from '../../api/pipeline.js';
import type { Build } from '../../engine/build-state.js';
import { escapeGlob, normalisePath } from '../../pipeline/glob.js';
import type { Target } from '../../pipeline/model.js';
import { constantText } from '../../pipeline/targets/references.js';
import { digestFile } from '../../store/digest.js';
import { namedInputs, namedOutputs } from './short-lists.js';
import type { UsedFiles } from './used-files.js';

/** Which of the files that it read a step finds by itself, and which are code. */
export interface Code {
  readonly found: ReadonlySet<string>;
  readonly all: ReadonlySet<string>;
}

interface Link {
  readonly target: string;
  /** In that target's result, and in the project. */
  readonly from: string;
  readonly at: string;
}

export async function recordedTarget(
  command: string,
  used: UsedFiles,
  code: Code,
  build: Build,
): Promise<TargetDeclaration> {
  const { root } = build.project;
  const earlier = [...build.pipeline.targets.values()]
    .filter(({ dimensions }) => dimensions.length === 0)
    .reverse();
  const links = new Map<string, Link>();
  const own: string[] = [];
  for (const path of used.read.filter((each) => !code.found.has(each))) {
    const link = copiedTo(path, earlier) ?? (await madeBy(path, earlier, build));
    if (link) links.set(link.at, link);
    else own.push(path);
  }

  const hasCode = new Set([...code.all].map((path) => normalisePath(dirname(path))));
  const files = [
    ...own.filter((path) => code.all.has(path)).map(escapeGlob),
    ...namedInputs(
      root,
      own.filter((path) => !code.all.has(path)),
      used.listed,
      hasCode,
    ).map(({ pattern }) => pattern),
  ];
  const inputs: Record<string, InputDeclaration> = files.length > 0 ? { files } : {};
  for (const { target, from, at } of links.values()) {
    const stem = basename(at)
      .replace(/\..*/, '')
      .replace(/\W+/g, '_')
      .replace(/^(?![a-z])/i, 'file_');
    let name = stem;
    for (let count = 2; Object.hasOwn(inputs, name); count++) name = `${stem}_${count}`;
    inputs[name] = { from: `:${target}/${escapeGlob(from)}`, at };
  }

  const out = namedOutputs(root, used.written);
  const copied = out.flatMap(({ path }) =>
    path === undefined ||
    /^outputs(\/|$)/.test(path) ||
    used.read.includes(path) ||
    copiedTo(path, earlier)?.at === path
      ? []
      : path,
  );
  return {
    ...(Object.keys(inputs).length > 0 && { in: inputs }),
    ...(out.length > 0 && { out: out.map(({ pattern }) => pattern) }),
    run: command,
    ...(copied.length > 0 && { copy_to: Object.fromEntries(copied.map((path) => [path, path])) }),
  };
}

/** A path that a target with items copies to needs no link: reading it is enough. */
function copiedTo(path: string, targets: readonly Target[]): Link | undefined {
  for (const { name, copies } of targets)
    for (const copy of copies) {
      const [from, to] = [constantText(copy.from), constantText(copy.to)];
      if (from === undefined || to === undefined || to.endsWith('/')) continue;
      const at = normalisePath(to);
      if (`${path}/`.startsWith(`${at}/`)) return { target: name, from: normalisePath(from), at };
    }
  return undefined;
}

/** The path is in outputs/, or is the same file at the same path as in a target's result. */
async function madeBy(
  path: string,
  targets: readonly Target[],
  { index, project }: Build,
): Promise<Link | undefined> {
  for (const { name } of targets) {
    const from = path.startsWith(`outputs/${name}/`) ? path.slice(`outputs/${name}/`.length) : path;
    const file = index.get(name, '')?.files.find((each) => each.path === from);
    if (file && (from !== path || (await digestFile(`${project.root}/${path}`)).digest === file.digest))
      return { target: name, from, at: path };
  }
  return undefined;
}
