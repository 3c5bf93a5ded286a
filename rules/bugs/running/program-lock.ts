// Chooses the Python version and resolves the packages that a program runs with.

import { Fault, type Workspace } from '../../../src/index.js';
import {
  archiveFor,
  compareVersions,
  defaultPythonVersion,
  exactVersion,
  fullVersion,
  isWheel,
  lockFor,
  parseRequirement,
  pythonsReleasedBy,
  Releases,
} from '../../python/index.js';
import type { Program } from '../records.js';

/** Older versions lack f-strings, which nearly every program uses. */
const OLDEST_PYTHON = '3.6';

/**
 * With `day`, uses the releases of that date and ignores the program's pins. Gives an error message if there
 * is no lock.
 */
export async function lockForProgram(
  workspace: Workspace,
  program: Program,
  day: string | null,
): Promise<{ lock: string } | string> {
  const invalid = program.requirements.find((line) => !parseRequirement(line));
  if (invalid !== undefined) return `"${invalid.slice(0, 80)}" is not a package of the index`;
  const lines = program.requirements
    .map((line) => (day === null ? line : (parseRequirement(line)?.name ?? line)))
    .sort();
  const { python_version: asked } = program;
  try {
    const python =
      day === null
        ? ((await choosePython(workspace, lines, asked)) ?? (await defaultPythonVersion(workspace)))
        : asked === '2.7'
          ? '2'
          : undefined;
    // Before Python 3.12 every environment had setuptools, and packages import pkg_resources without
    // declaring it.
    const hadSetuptools =
      python === undefined ? (day ?? '') < '2023-10' : compareVersions(python, '3.12') < 0;
    const setuptools =
      hadSetuptools && lines.length > 0 && !lines.some((line) => /^setuptools\b/i.test(line))
        ? ['setuptools<81']
        : [];
    return await lockFor(
      { python, day: day ?? undefined, lines: [...lines, ...setuptools], lenient: false, source: 'index' },
      workspace,
    );
  } catch (error) {
    if (error instanceof Fault || !(error instanceof Error) || workspace.signal.aborted) throw error;
    return error.message;
  }
}

/**
 * The requested Python, if the pinned packages have wheels for it. Otherwise the oldest that has them, which
 * keeps unpinned packages closest in date to the pinned ones.
 */
async function choosePython(
  workspace: Workspace,
  lines: readonly string[],
  asked: string | null,
): Promise<string | undefined> {
  const all = pythonsReleasedBy('9999')
    .filter((version) => compareVersions(version, OLDEST_PYTHON) >= 0)
    .sort(compareVersions);
  const usable = asked !== null && [...all, '2.7', '3.5'].includes(asked) ? [asked] : [];
  const releases = new Releases(workspace, 'index', undefined);
  let withWheels: string[] | undefined;
  for (const line of lines) {
    const { name = '', specifier = '' } = parseRequirement(line) ?? {};
    const pinned = exactVersion(specifier);
    if (pinned === undefined) continue;
    const release = (await releases.listed(name))?.find(
      ({ version }) => compareVersions(version, pinned) === 0,
    );
    if (!release) throw new Error(`the index has no ${name} ${pinned}`);
    if (!release.archives.some(isWheel) && !release.compiled) continue;
    withWheels = (withWheels ?? [...usable, ...all]).filter((python) => {
      const archive = archiveFor(release, fullVersion(python));
      return archive && isWheel(archive);
    });
    if (withWheels.length === 0) throw new Error(`no Python has wheels for ${line} and the other pins`);
  }
  return (withWheels ?? usable)[0];
}
