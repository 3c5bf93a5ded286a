// What an exception shows to be missing from an installed library, and whether another release has it.

import type { Workspace } from '../../../src/index.js';
import { portableSource } from '../../python/index.js';
import { type Failure, mentions, ownNodes } from '../fixers/fixer.js';
import type { MissingFeature } from '../probe.js';
import { missingModules } from './named-packages.js';

export const HAS_FEATURE_FILE = new URL('./has_feature.py', import.meta.url);
const CHECK_SECONDS = 180;

/** `broken`: the library cannot be imported. */
export type Presence = 'has' | 'lacks' | 'broken';

export async function removedFeatures(failure: Failure): Promise<MissingFeature[]> {
  const { code, type, message, statements, probe } = failure;
  if (!/^(\w*Import|ModuleNotFound|Attribute|Name|Type)Error$/.test(type)) return [];
  const { features } = await probe.libraryFailure();
  if (features.length > 0 || type === 'TypeError') return features;

  const [statement] = statements;
  const [, attributeOwner, attribute] = /module '([\w.]+)' has no attribute '(\w+)'/.exec(message) ?? [];
  const [, imported, importedFrom] = /cannot import name '(\w+)' from '([\w.]+)'/.exec(message) ?? [];
  const names = [
    ...(attribute ? [`${attributeOwner}.${attribute}`] : []),
    ...(imported ? [`${importedFrom}.${imported}`] : []),
    ...missingModules(message),
    ...((await probe.missingNames())?.names ?? []),
    ...code.imports.flatMap((each) =>
      each.cell === statement?.cell && statement.node.holds(each.node) ? each.imported : [],
    ),
    ...(statement ? ownNodes(statement).flatMap((place) => code.fullNamesOf(place)) : []),
  ];
  for (const name of new Set(names)) {
    if (!name.includes('.') || !name.split('.').some((part) => mentions(message, part))) continue;
    const gone = await probe.firstMissingPart(name);
    if (gone?.includes('.') && mentions(message, lastPart(gone))) return [{ name: gone, kind: 'name' }];
  }
  return [];
}

export function describeFeature({ name, keyword }: MissingFeature): string {
  return keyword === undefined ? name : `${name.replace(/\.__init__$/, '')}(${keyword}=)`;
}

/** A regular expression that the code of a release with the feature matches. Most misspelt names fail it. */
export function patternFor({ name, kind, keyword }: MissingFeature): string {
  if (kind === 'keyword') return String.raw`(^|[(,])[ \t]*${keyword} *[=:,)]`;
  const word = lastPart(name);
  const defined = String.raw`^[ \t]*((def|class) +${word}\b|${word} *(= |: .*= ))`;
  return kind === 'member'
    ? defined
    : String.raw`${defined}|/${word}(/|\.)|['"]${word}['"] *[,:\]]|^[ \t]*(from \S+ )?import .*\b${word}\b|^[ \t]+${word},`;
}

export async function presenceIn(
  environment: Pick<Workspace, 'run'>,
  { name, keyword }: MissingFeature,
): Promise<Presence> {
  const source = await portableSource(HAS_FEATURE_FILE);
  const { stdout } = await environment.run({
    argv: ['python', '-W', 'ignore', '-c', source, name, keyword ?? ''],
    env: { MPLBACKEND: 'agg' },
    sandbox: { folder: 'versions', network: false },
    timeout: CHECK_SECONDS,
  });
  const answer = stdout.trimEnd().split('\n').at(-1);
  return answer === 'has' || answer === 'lacks' ? answer : 'broken';
}

function lastPart(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1);
}
