// Installs an old release, and runs a deprecated name there in the sandbox to read its warning. That is for a
// warning whose text is put together at run time, which the sources alone do not give.

import { Fault, type RuleContext } from '../../../../src/index.js';
import {
  LOCK_FILE,
  lockText,
  parseLock,
  portableSource,
  Releases,
  resolveDated,
} from '../../../python/index.js';
import { mentions } from '../../fixers/fixer.js';
import type { Project } from '../../project.js';
import { lastPartOf } from './outline.js';

export const WARNINGS_FILE = new URL('./show_warnings.py', import.meta.url);
const SECONDS = 60;

/** Whether a notice has gaps that are filled at run time, or takes its text from elsewhere. */
export function isComputed(notice: string): boolean {
  return /['"] *(%|\.format\()|\bf['"]|\bwarn\(\s*(?!_?(msg|message)\b)[A-Za-z_][\w.]*\s*[,[(%]/.test(notice);
}

/** A lock for a release, with the other packages of its day. */
async function lockOfRelease(step: RuleContext<unknown>, name: string, version: string): Promise<string> {
  const releases = await new Releases(step, 'index', undefined).listed(name);
  const day = releases?.find((each) => each.version === version)?.time?.slice(0, 10);
  const lines = [`${name}==${version}`];
  const { lock } = await resolveDated({ python: '3', day, lines, lenient: false, source: 'index' }, step);
  return lockText({ ...parseLock(lock), uncompiled: true });
}

/** The warnings that mention the name, or the keyword if there is one. None if the release cannot be installed. */
export async function warningsOn(
  { step, packages }: Project,
  release: { readonly name: string; readonly version: string },
  name: string,
  keyword?: string,
): Promise<string> {
  step.log(`--- running ${name} on ${release.name} ${release.version}, to read its warning`);
  try {
    const install = async () =>
      step.install(LOCK_FILE, await lockOfRelease(step, release.name, release.version));
    const environment = await (packages?.timed(install) ?? install());
    const { stdout } = await environment.run({
      argv: ['python', '-c', await portableSource(WARNINGS_FILE), name, ...(keyword ? [keyword] : [])],
      env: { MPLBACKEND: 'Agg' },
      timeout: SECONDS,
      sandbox: { folder: 'old-release', network: false },
    });
    const lines = stdout.split('\n').filter((line) => mentions(line, keyword ?? lastPartOf(name)));
    return [...new Set(lines)].join('\n');
  } catch (error) {
    if (error instanceof Fault || !(error instanceof Error) || step.signal.aborted) throw error;
    step.log(`${release.name} ${release.version} cannot be installed: ${error.message}`);
    return '';
  }
}
