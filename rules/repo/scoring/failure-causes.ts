// Says in one line why a command of a run failed.

import type { CommandLog } from '../records.js';

const NO_NETWORK =
  /name resolution|Name or service not known|Network is unreachable|URLError|urlopen error|ConnectionError|ProxyError|Could not resolve host|unable to resolve host/i;
const MAX_LENGTH = 240;

/** The kernel names a cell's file by a hash, which says nothing to a reader. */
export function withoutCellFile(error: string): string {
  return error.replace(/ \((\d+\.py|<ipython-input[^>]*>), line/, ' (line');
}

export function causeOf(log: CommandLog, isSetUp = false): string {
  if (log.stopped)
    return `it reached the ${log.stopped === 'timeout' ? `time limit, after ${Math.round(log.duration_sec)} s` : `${log.stopped} limit`}`;
  const lines = `${log.stdout}\n${log.stderr}`
    .split('\n')
    .map((line) => line.trim().slice(0, 1000))
    .filter(Boolean);
  const cause = (
    log.error ??
    (isSetUp ? installError(lines) : undefined) ??
    errorLine(lines) ??
    `exit status ${log.returncode}`
  ).slice(0, MAX_LENGTH);
  return !isSetUp && NO_NETWORK.test(cause)
    ? `${cause}. Steps have no network, unless vars.step_network is true`
    : cause;
}

/** pip's last lines say only that something failed, so the package and the error are taken from further up. */
function installError(lines: readonly string[]): string | undefined {
  const last = (pattern: RegExp): string | undefined =>
    lines.flatMap((line) => pattern.exec(line)?.[1] ?? []).at(-1);
  const refusal = last(
    /^ERROR: ((?:No matching distribution|Invalid requirement|Cannot install|Could not (?:install|open)|.* is not a (?:supported|valid)).*)/,
  );
  const unsolved = last(/[├└]─ (.*(?:does not exist|is not installable).*)/);
  if (refusal ?? unsolved) return refusal ?? unsolved;
  if (
    !lines.some((line) =>
      /did not run successfully|Failed (building|to build)|errored out|metadata-generation-failed|BackendUnavailable/.test(
        line,
      ),
    )
  )
    return undefined;
  const name =
    last(/Failed building (?:wheel|editable) for (\S+)/) ??
    last(/^(?:Collecting|Obtaining|Processing) (\S+)/) ??
    'a package';
  const raised =
    last(/^((?:[\w.]*(?:Error|Exception|Unavailable)): .*)/) ??
    last(/\b((?:fatal )?error: (?!subprocess-exited|metadata-generation|failed-wheel|command ).*)/);
  const end = lines.lastIndexOf('[end of output]');
  const said =
    raised ??
    lines
      .slice(Math.max(0, end - 2), Math.max(0, end))
      .filter((line) => !line.endsWith(' of output]'))
      .join(' ');
  return `${name.includes('/') ? 'its own package' : name} does not build${said && `: ${said}`}`;
}

function errorLine(lines: readonly string[]): string | undefined {
  const patterns = [
    /^(E +)?[\w.]*(Error|Exception)\b.*:/,
    /^E {2,}\w/,
    /^(FAILED|ERROR) \S+ - /,
    /^\S+: error: |: (command )?not found$|^make: \S+: No such file/,
    /^(error|fatal)\b/i,
  ];
  const [found = lines.at(-1)] = patterns.flatMap(
    (pattern) => lines.findLast((line) => pattern.test(line)) ?? [],
  );
  // Some messages, such as NLTK's, start on a later line.
  const rest = found?.endsWith(':')
    ? lines.slice(lines.lastIndexOf(found) + 1).find((line) => /\w/.test(line))
    : undefined;
  const [, count] =
    /^(?:=+ )?(\d+ (?:failed|passed|error).*) in [\d.]+ ?s/.exec(
      lines.findLast((line) => / in [\d.]+ ?s/.test(line)) ?? '',
    ) ?? [];
  return (
    found &&
    `${count ? `${count.replace(/, \d+ (pytest-)?warnings?/, '')}. ` : ''}${found.replace(/^E +/, '')}${rest ? ` ${rest}` : ''}`
  );
}
