// Separating IPython's magics and shell commands from the Python in a cell.

interface CellParts {
  /** The cell with each magic replaced by its Python, if it has any. */
  readonly python: string;
  /** Modules that magics load. */
  readonly modules: readonly string[];
  /** The arguments of each `pip install`, without options. */
  readonly installs: readonly string[];
  /** Files that `%%writefile` makes. */
  readonly writes: readonly string[];
}

/** Cell magics whose body is Python that the kernel runs. */
const WRAPPERS = /^(time|timeit|capture|prun|debug|memit|px)$/;
const SHELLS = /^(bash|sh|system|sx|script|!)$/;
const BUILT_IN_EXTENSIONS = ['autoreload', 'storemagic'];
const PIP_INSTALL = /(?:^|[\s/;&|])pip[\d.]*\s+(?:-\S+\s+){0,10}install\s+/;
/** The same as a list of words, as `subprocess` takes it. */
const PIP_CALL = /^[^#\n]{0,200}['"]pip3?['"],\s*['"]install['"]((?:,\s*['"][^'",\n]+['"](?=\s*[,\]]))+)/gm;
const TAKES_VALUE =
  /^(-[cefirt]|--(constraint|editable|find-links|(extra-)?index-url|requirement|target|prefix|root|src|upgrade-strategy|(no|only)-binary|trusted-host|timeout|retries|cache-dir|progress-bar|use-feature|use-deprecated|(global|install)-option|config-settings|platform|python-version|proxy))$/;

/** Before IPython 7, a space could follow the `%`. Any other name after one may be the operand of a `%`. */
const SPACED =
  /^([ \t]*%%?)([ \t]+)(matplotlib|pylab|(?:re)?load_ext|autoreload|config|time(?:it)?|run|precision)\b/gm;

/** At the same length. */
function withoutSpaces(source: string): string {
  return source.replace(SPACED, '$1$3$2');
}

export function splitMagics(written: string): CellParts {
  const source = withoutSpaces(written);
  const [header = '', cellMagic, cellArguments = ''] = /^\s*%%(\S+)[ \t]*(.*)\n?/.exec(source) ?? [];
  const body = source.slice(header.length);

  if (cellMagic !== undefined && !WRAPPERS.test(cellMagic)) {
    const file = /^(writefile|file)$/.test(cellMagic)
      ? words(cellArguments).find((word) => !word.startsWith('-'))
      : undefined;
    return {
      python: file?.endsWith('.py') ? body : '',
      modules: [],
      installs: SHELLS.test(cellMagic) ? pipArguments(body.replaceAll('\\\n', ' ')) : [],
      writes: file ? [file] : [],
    };
  }

  const magics: string[] = [];
  const modules: string[][] = [];
  // Strings are matched too, so that a line inside one is not taken for a magic.
  const token =
    /("""|''')[\s\S]*?\1|^([ \t]*)(?:[\w,][\w, ]*=[ \t]*)?(!|%(?=[A-Za-z])|(?=pip3? +install ))((?:.*\\\n)*.*)/gm;
  const python = body.replace(token, (all: string, quotes?: string, indent = '', mark = '', rest = '') => {
    if (quotes || (mark === '!' && rest.startsWith('='))) return all;
    const line = rest.replaceAll('\\\n', ' ');
    magics.push(line);
    const [name = '', ...others] = mark === '%' ? words(line) : [];
    modules.push(modulesOf(name, others));
    return indent + (/^time(it)?$/.test(name) ? line.replace(/^\w+\s*(-\w(\s*\d+)?\s+)*/, '') : 'pass');
  });
  const calls = [...python.matchAll(PIP_CALL)].map(
    ([, list = '']) => `pip install ${list.replaceAll(',', ' ').replace(/\s+/g, ' ')}`,
  );
  return {
    python,
    modules: modules.flat(),
    installs: [...magics, ...calls].flatMap(pipArguments),
    writes: [],
  };
}

function modulesOf(magic: string, given: readonly string[]): string[] {
  if (magic === 'matplotlib') return ['matplotlib'];
  if (magic === 'pylab') return ['matplotlib', 'numpy'];
  if (/^(re)?load_ext$/.test(magic))
    return given.slice(0, 1).filter((each) => !BUILT_IN_EXTENSIONS.includes(each));
  return magic === 'aimport' ? given.map((each) => each.replace(/^-|,$/g, '')) : [];
}

/** The cell with its magics blanked out, at the same length, so that it parses as Python. */
export function maskMagics(written: string): string {
  const source = withoutSpaces(written);
  const blank = (text: string, lead = ''): string => lead + text.replace(/[^\n]/g, ' ').slice(lead.length);
  const [header = '', cellMagic] = /^\s*%%(\S+).*/.exec(source) ?? [];
  if (cellMagic !== undefined && !WRAPPERS.test(cellMagic)) return blank(source);
  // Strings, comments and brackets are matched too, since a line inside one is not a magic.
  const token =
    /("""|''')[\s\S]*?\1|^([ \t]*(?:[\w,][\w, ]*=[ \t]*)?)((?:!(?!=)|%(?=[A-Za-z])|\?)(?:.*\\\n)*.*|[\w.*]+\?\??[ \t]*$|(?:pip3?|ls|cd|cat|mkdir) +[\w./~-].*)|(["'])(?:\\[\s\S]|(?!\4)[^\\\n])*\4?|#.*|[[\](){}]/gm;
  let depth = 0;
  const body = source
    .slice(header.length)
    .replace(token, (all: string, _quotes, lead = '', magic?: string) => {
      if (all.length === 1 && magic === undefined)
        depth = Math.max(0, depth + Number('([{'.includes(all)) - Number(')]}'.includes(all)));
      if (magic === undefined || (depth > 0 && magic.startsWith('%'))) return all;
      const timed = /^%time(it)?\s+(-[nrp]\s*\d+\s+|-[oq]\s+)*/.exec(magic)?.[0];
      if (timed === undefined) return lead + blank(magic, '0');
      return lead + blank(timed, lead.includes('=') ? '' : 'pass;') + magic.slice(timed.length);
    });
  return blank(header) + body;
}

function pipArguments(script: string): string[] {
  const [, ...installs] = script.replace(/(^|\s)#.*/g, '').split(PIP_INSTALL);
  return installs.flatMap((rest) => {
    const found: string[] = [];
    const all = words(rest.split('\n', 1)[0] ?? '');
    for (let index = 0; index < all.length; index++) {
      const word = all[index] ?? '';
      if (/^(&|\||;|\d?>)/.test(word)) break;
      if (/^(-r|--requirement|-e|--editable)$/.test(word)) found.push(`${word} ${all[++index] ?? ''}`);
      else if (TAKES_VALUE.test(word)) index++;
      else if (!word.startsWith('-')) found.push(word);
    }
    return found;
  });
}

function words(line: string): string[] {
  return [...line.matchAll(/;|(?:"[^"]*"|'[^']*'|[^\s"';])+/g)].map(([word]) => word.replace(/["']/g, ''));
}
