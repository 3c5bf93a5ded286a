// What a user can do about a command that failed, as far as the command and its log show.

import { basename, dirname, posix } from 'node:path';
import { isClutter, leavesFolder, normalisePath } from '../../../pipeline/glob.js';
import { statIfAny } from '../../../store/disk/signature.js';
import { absolute } from '../../../store/project.js';
import type { Build } from '../../build-state.js';
import { filesOf, outputMatcher, type PreparedStep } from '../../keys/prepared-step.js';

const SIGPIPE_STATUS = 141;
const NOT_FOUND =
  /no such file|not found|not exist|cannot (open|access|stat|find)|can't open|(unable|failed) to open|FileNotFound|ENOENT/i;

/** The commonest first mistake: the step reads a file of the project that is not under `in`. */
export function undeclaredHint(prepared: PreparedStep, build: Build, folder: string, log: string): string {
  const { work, languages = [], step } = prepared;
  const files = filesOf(prepared).map(({ path }) => path);
  const scriptFolders = [...new Set(files.filter((path) => !path.startsWith('in/')).map(dirname))].slice(
    0,
    50,
  );
  const inLog = [
    ...log
      .split('\n')
      .filter((line) => NOT_FOUND.test(line))
      .reverse()
      .flatMap(pathsIn),
    ...languages.flatMap((language) => language.missingModule(log)),
  ].map((path) => (path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path));
  const outputs = prepared.out.map(({ pattern }) => outputMatcher(pattern || '\0'));
  const isForgotten = (path: string, mayBeFolder: boolean): boolean => {
    if (path === '' || leavesFolder(path) || path.split('/').some(isClutter)) return false;
    if (statIfAny(`${folder}/${path}`) || files.includes(path) || outputs.some((matches) => matches(path)))
      return false;
    const stats = statIfAny(absolute(build.project, path));
    return !!stats && (stats.isFile() || mayBeFolder);
  };
  const forgotten =
    inLog
      .flatMap((path) =>
        [prepared.runner?.folder ?? '', ...scriptFolders].map((from) =>
          path.startsWith('/') ? path : normalisePath(posix.join(from, path)),
        ),
      )
      .find((path) => isForgotten(path, true)) ??
    (typeof work === 'string' ? pathsIn(work.slice(0, 4000)) : [])
      .map(normalisePath)
      .find((path) => isForgotten(path, false));
  if (forgotten === undefined) return '';
  const stem =
    basename(forgotten)
      .replace(/\..*|^\W+/g, '')
      .replace(/\W+/g, '_') || 'file';
  const name = Object.hasOwn(prepared.inputs, stem) || /^\d/.test(stem) ? `other_${stem}` : stem;
  const value = /^[\w][\w./-]*$/.test(forgotten) ? forgotten : JSON.stringify(forgotten);
  return `\n${forgotten} is in the project, but is not in the step's folder. If the step reads it, add this under \`in\` of ${step.target.name}:\n  ${name}: ${value}`;
}

/** The texts in quotes, and the words that may be paths. */
function pathsIn(text: string): string[] {
  const quoted = [...text.matchAll(/['"‘`]([^'"’`\n]{1,300})['"’`]/g)].map(([, path = '']) => path);
  const words = text.split(/[\s'"<>|;&()=,]+/).map((word) => word.replace(/[.:]+$/, ''));
  return [
    ...quoted,
    ...words.filter((word) => /^[\p{L}\p{N}_./][\p{L}\p{N}_./-]*$/u.test(word) && /[./]|^[A-Z]/.test(word)),
  ];
}

export function pipeHint(script: string, exitCode: number, log: string): string {
  const isCutOff = exitCode === SIGPIPE_STATUS || /Broken ?pipe|EPIPE/i.test(log);
  return isCutOff && /(?<!\|)\|(?!\|)/.test(script)
    ? '\nA program was still writing when the one after it in a pipe, such as head, stopped reading. Commands run with `pipefail`, so that counts as a failure.\nIf it is expected, write `head -n 4 <(zcat FILE)`, or start the command with `set +o pipefail;`.'
    : '';
}

export function readOnlyHint(hasData: boolean, log: string): string {
  return hasData && log.includes('Read-only file system')
    ? '\nData that is given as { path, version } cannot be written. Write in the folder that the step starts in.'
    : '';
}
