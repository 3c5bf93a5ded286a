// Lines that `pip freeze`, `pip list` and `conda list` print, and that no index can supply. Each has a remedy.

import { canonicalName } from '../package-name.js';

const names = (list: string): RegExp => new RegExp(`^(${list.trim().replace(/\s+/g, '|')})$`);

const OF_THE_SYSTEM =
  names(`apt-xapian-index apturl brlapi cloud-init command-not-found cupshelpers defer distro-info
  language-selector louis netplan python-apt python-debian reportbug screen-resolution-extra sos ssh-import-id
  system-service systemd-python ubuntu-.+ ufw unattended-upgrades usb-creator xkit`);
const OF_CONDA = names(`anaconda-.+ clyent conda conda-.+ libmambapy menuinst mkl-fft mkl-random mkl-service
  navigator-updater`);
const OF_WINDOWS = names('pypiwin32 pywin32 pywinpty windows-curses');
const LINES_SHOWN = 8;

/** Debian and Ubuntu put this in every virtual environment. It is a part of setuptools, and no package. */
export function isPlaceholder(line: string): boolean {
  return /^pkg[-_]resources *== *0\.0\.0$/i.test(line);
}

/** A line of `conda list -e`. */
export function isCondaLine(line: string): boolean {
  return /^\w[\w.-]*=[\w.+!]+=[\w.+]+$/.test(line);
}

export function remedyForLine(line: string): string | undefined {
  const name = nameIn(line);
  if (/^[\w.-]+ *@ *file:/.test(line))
    return (
      '`pip freeze` wrote the folder that it was built in, and no version. Write the list with ' +
      '`pip list --format=freeze`, or use `conda env export > environment.yml` and `environment: environment.yml`'
    );
  if (isCondaLine(line))
    return "this is conda's form, not pip's. Name the file itself as the environment, as in `environment: requirements.txt`";
  if (/^\w[\w.-]*=[^=]/.test(line)) return 'write == before the version';
  if (/^-{3,}[ -]*$|^[\w.-]+\s+(\d\S*|Version)(\s|$)/.test(line))
    return 'this is a table for people to read. Write the list with `pip list --format=freeze` or `conda list -e`';
  if (OF_THE_SYSTEM.test(name) || /==.*\d[+.-]?(ubuntu|deb|dfsg|build|nmu)\d*/.test(line))
    return 'it is a part of Debian or Ubuntu. Remove the line, or run `pip freeze` in a virtual environment';
  if (OF_CONDA.test(name))
    return 'conda installed it. Remove the line, or use `conda env export > environment.yml` and `environment: environment.yml`';
  if (OF_WINDOWS.test(name) && !line.includes(';'))
    return 'it is for Windows. Add `; sys_platform == "win32"` to the line';
  const variant = /^torch\w*==.*\+(cpu|cu\d+|rocm[\d.]+)$/.exec(line)?.[1];
  return (
    variant &&
    `this build is not on PyPI. Add the line \`--extra-index-url https://download.pytorch.org/whl/${variant}\``
  );
}

/**
 * Text to add to a resolver's message: the user's lines that it is about, with their remedies. A resolver stops at
 * the first, so the others that have a remedy are listed too.
 */
export function linesAtFault(message: string, lines: readonly string[]): string {
  const mentioned = new Set((message.match(/[\w][\w.-]*\w/g) ?? []).map(canonicalName));
  const isMentioned = (line: string): boolean => !line.startsWith('-') && mentioned.has(nameIn(line));
  const withRemedy = lines.filter((line) => remedyForLine(line) !== undefined);
  const shown = withRemedy.some(isMentioned) ? [...withRemedy.filter(isMentioned), ...withRemedy] : [];
  return [...new Set(shown)]
    .slice(0, LINES_SHOWN)
    .map((line) => `\n"${line}": ${remedyForLine(line)}`)
    .join('');
}

function nameIn(line: string): string {
  return canonicalName(/^[\w.-]*/.exec(line)?.[0] ?? '');
}
