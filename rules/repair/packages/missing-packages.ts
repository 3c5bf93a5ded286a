// Fixer: adds a package to the lock. It is the one that provides a missing module, or that the exception's
// message asks for.

import { isInProject } from '../../notebook/index.js';
import { canonicalName, type FoundPackage, knownPackages } from '../../python/index.js';
import type { Failure, Fix } from '../fixers/fixer.js';
import { type Code, isWithin } from '../syntax/code.js';
import { missingModules, namedPackages } from './named-packages.js';
import type { PackageMove } from './package-changes.js';
import type { PackageMoves } from './package-moves.js';

/** Who raised the exception. A library may ask for packages that are as recent as itself. */
interface Asker {
  readonly name: string;
  readonly day?: string | undefined;
}

const MOST_NAMED = 3;

export async function* missingPackages(failure: Failure): AsyncIterable<Fix> {
  const { code, message, project } = failure;
  const moves = project.packages;
  if (!moves) return;
  const named = namedPackages(message).filter((name) => !project.installed.has(name));
  const modules = missingModules(message);
  if (modules.length === 0 && named.length === 0) return;
  const asker = await askerOf(failure, moves);
  const refusals: string[] = [];
  const add = async function* (needed: string, move: PackageMove | string | undefined): AsyncIterable<Fix> {
    const fix = typeof move === 'object' ? await withPackage(code, move, moves) : move;
    if (typeof fix === 'object') yield fix;
    else if (fix !== undefined) refusals.push(`${asker.name} needs ${needed}, but ${fix}`);
  };
  for (const module of modules)
    yield* add(`the module ${module}`, await moveForModule(failure, moves, module, named, asker));
  // With a missing module, the named packages have been tried for it.
  for (const name of modules.length === 0 ? named.slice(0, MOST_NAMED) : [])
    yield* add(`the package ${name}`, await moveForName(moves, name, asker));
  if (refusals[0]) moves.noteRefusal(message, refusals[0]);
}

/** Gives the reason if it cannot be installed, and undefined if it has been added already. */
export async function withPackage(
  code: Code,
  move: PackageMove,
  moves: PackageMoves,
): Promise<Fix | string | undefined> {
  const { name, atMost, reason } = move;
  if (code.setup.packages?.some((each) => each.name === name && each.atMost === atMost)) return undefined;
  const applied = moves.failedBuildOf(name) ?? (await moves.apply(code.setup, move));
  if (typeof applied === 'object')
    return { code: code.withSetup(applied.changes), reason: `${name} is added: ${reason}`, isOnlyWay: true };
  moves.noteFailure(name, applied);
  return applied.startsWith('the build of') ? applied : `${name} could not be installed: ${applied}`;
}

/** Gives the reason if no package can be taken, and undefined if a package is not what is missing. */
async function moveForModule(
  { code, project }: Failure,
  moves: PackageMoves,
  module: string,
  named: readonly string[],
  asker: Asker,
): Promise<PackageMove | string | undefined> {
  const { standard, removed, platform } = knownPackages();
  const [top = module] = module.split('.');
  const imported = [module, ...code.imports.map((each) => each.imported)];
  if ((standard.has(top) && !removed.has(top)) || isInProject(top, imported, [...project.files.keys()]))
    return undefined;
  if ([...platform].some((each) => isWithin(module, each) || isWithin(each, module))) return undefined;

  const finder = moves.finder(asker.day);
  const known = moves.packageOf(module, project.installed);
  const isInstalled = known !== undefined && project.installed.has(known);
  // The rest of its package is there.
  if (module !== top && (known === undefined || isInstalled)) return undefined;
  const origin = 'the error names it';
  const found: FoundPackage | string =
    moves.search.found.find((each) => each.module === top) ??
    (known === undefined
      ? await finder.find(
          top,
          named.slice(0, MOST_NAMED).map((name) => ({ name, origin })),
        )
      : { name: known, version: '0', reason: "cmbuild's list of packages gives it" });
  if (typeof found === 'string') return found;

  const { name } = found;
  const reason = `${asker.name} imports ${module}; ${found.reason}`;
  // A well-known package can be too large to download just to see that it has the module of its own name.
  const isCertain = !isInstalled && found.version === '0' && (canonicalName(top) === name || module !== top);
  if (isCertain || removed.has(top) || moves.isOld) return isInstalled ? undefined : { name, reason };
  const newest = await finder.newestWith(name, top, found.version);
  if (newest.isNewest) return isInstalled ? undefined : { name, reason };
  if (newest.version === '0') return `no release of ${name} provides it`;
  return { name, atMost: newest.version, reason: `${reason}; later releases do not have ${top}` };
}

async function moveForName(moves: PackageMoves, name: string, asker: Asker): Promise<PackageMove | string> {
  const origin = `${asker.name} asks for it in an error`;
  if ([...knownPackages().packages.values()].includes(name)) return { name, reason: origin };
  const found = await moves.finder(asker.day).prove({ name, origin }, undefined);
  return typeof found === 'object'
    ? { name, reason: found.reason }
    : (found ?? `the package index has no ${name}`);
}

async function askerOf({ probe, project }: Failure, moves: PackageMoves): Promise<Asker> {
  const [library] = (await probe.libraryFailure()).libraries;
  if (library === undefined) return { name: 'it' };
  return { name: library, day: await moves.releaseDayOf(library, project.installed) };
}
