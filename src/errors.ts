// The ways a build can go wrong that are not bugs in cmbuild. Each has its own exit status.

export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** The text of that line, for showing under the message. */
  readonly text: string;
}

/** Finds a place only when it is needed, since that takes a search. */
export type Where = () => Place;

export interface Problem {
  readonly message: string;
  readonly fix?: string | undefined;
  readonly place?: Place | undefined;
}

/** Bad usage or a bad pipeline: everything that is wrong, at once. */
export class PipelineError extends Error {
  override readonly name = 'PipelineError';
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    super(problems.map(describeProblem).join('\n\n'));
    this.problems = problems;
  }
}

/** The machine or a service is at fault (a full disk, no sandbox, no network). Never cached. */
export class Fault extends Error {
  override readonly name = 'Fault';
}

export function usageError(message: string, fix?: string): PipelineError {
  return new PipelineError([{ message, fix }]);
}

export function describeProblem({ message, fix, place }: Problem): string {
  const lines = [place ? `${place.file}:${place.line}:${place.column}: ${message}` : message];
  if (place?.text) {
    const start = Math.max(0, place.column - 80);
    lines.push(`    ${place.text.slice(start, start + 140)}`);
    lines.push(`    ${' '.repeat(place.column - 1 - start)}^`);
  }
  if (fix) lines.push(`  ${fix}`);
  return lines.join('\n');
}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

export function isMissing(error: unknown): boolean {
  const code = errorCode(error);
  return code === 'ENOENT' || code === 'ENOTDIR';
}

export const DISK_FULL = 'the disk is full. Free some space (`cmbuild cache gc` can help) and build again';

const FAULTS: Readonly<Record<string, string>> = {
  ENOSPC: DISK_FULL,
  EDQUOT: 'your disk quota is used up. Free some space (`cmbuild cache gc` can help)',
  EROFS: 'the file system is read-only. Use a writable folder, or another store with --cache-dir',
  EACCES: 'permission was denied. Check who owns the file or folder',
  EPERM: 'the operation is not permitted. Check who owns the file or folder',
  EMFILE: 'too many files are open. Lower -j, or raise `ulimit -n`',
  EIO: 'the disk reported an input/output error',
};

export function isFault(error: unknown): boolean {
  return error instanceof Fault || (errorCode(error) ?? '') in FAULTS;
}

/** The message for anything thrown, with the system's error codes put into words. */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const words = FAULTS[errorCode(error) ?? ''];
  return words ? `${words} (${error.message})` : error.message;
}
