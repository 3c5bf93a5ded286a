// The package indexes that the user has configured for uv or for pip, so that uv and cmbuild ask the same ones.

import { homedir } from 'node:os';
import { addressText, type Host, isRecord, replaceAddresses } from '../../../src/index.js';
import { type Json, objectsIn } from '../../lib/json.js';
import { asText } from '../../lib/loose-values.js';

/** Each index is an address or `NAME=ADDRESS`, as in uv's variables, with the login that is set for its name. */
export interface IndexSettings {
  /** Asked in order. The first that has a package is the only one used for it. */
  readonly extra: readonly string[];
  /** Asked last. Undefined for PyPI. */
  readonly main: string | undefined;
  /** If pip's settings name the main index: all of them, by names such as `trusted-host`. */
  readonly pip: ReadonlyMap<string, string> | undefined;
}

/** uv's variables come first, then pip's variable, uv's files, and pip's files. */
export async function indexSettings(host: Host): Promise<IndexSettings> {
  const wordsOf = (name: string): string[] => host.variable(name)?.match(/\S+/g) ?? [];
  const files = (await uvFiles(host)).map(uvIndexes);
  const [uvMain] = ['UV_DEFAULT_INDEX', 'UV_INDEX_URL'].flatMap(wordsOf);
  const [fileMain] = files.flatMap(({ main }) => main);
  const pip = uvMain || (fileMain && !host.variable('PIP_INDEX_URL')) ? undefined : pipSettings(host);
  const main = uvMain ?? pip?.get('index-url') ?? fileMain;
  const extra = [
    ...['UV_INDEX', 'UV_EXTRA_INDEX_URL'].flatMap(wordsOf),
    ...files.flatMap((file) => file.extra),
  ];
  return {
    extra: extra.map((index) => withLogin(index, host)),
    main: main && withLogin(main, host),
    pip: main ? pip : undefined,
  };
}

/** Whether the main index is named only by a file of pip's, which a requirements file's `--index-url` overrides. */
export async function isFromPipFile(host: Host): Promise<boolean> {
  return !host.variable('PIP_INDEX_URL') && (await indexSettings(host)).pip !== undefined;
}

export function addressOf(index: string): string {
  return index.replace(/^[\w.-]+=/, '');
}

function withLogin(index: string, { variable }: Host): string {
  const name = /^([\w.-]+)=/.exec(index)?.[1];
  const stem = `UV_INDEX_${name?.toUpperCase().replace(/[^A-Z\d]/g, '_')}`;
  const parts = [variable(`${stem}_USERNAME`) ?? '', variable(`${stem}_PASSWORD`) ?? ''];
  const login = parts.map(encodeURIComponent).join(':');
  return !name || login === ':'
    ? index
    : replaceAddresses(index, (address) => addressText({ ...address, login }));
}

/** The user's, and then the system's. uv itself reports one that is not valid. */
async function uvFiles(host: Host): Promise<Json[]> {
  const named = host.variable('UV_CONFIG_FILE');
  if (!named && /^(1|true|yes|on)$/i.test(host.variable('UV_NO_CONFIG') ?? '')) return [];
  const system = [...systemFolders(host), '/etc'].map((folder) => `${folder}/uv/uv.toml`);
  const paths = named ? [named] : [`${userFolder(host)}/uv/uv.toml`, system.find((path) => host.stat(path))];
  const texts = textsOf(paths, host);
  if (texts.length === 0) return [];
  const { parse: parseToml } = await import('smol-toml');
  return texts.flatMap((text) => {
    try {
      const settings = parseToml(text);
      return isRecord(settings) ? [settings] : [];
    } catch {
      return [];
    }
  });
}

/** cmbuild runs `uv pip`, for which the table `pip` takes priority. */
function uvIndexes(settings: Json): { main: string[]; extra: string[] } {
  const tables = [isRecord(settings.pip) ? settings.pip : {}, settings];
  const listed = tables.flatMap(({ index }) => objectsIn(index)).filter(({ explicit }) => !explicit);
  const written = ({ name, url }: Json): string => (name ? `${asText(name)}=` : '') + asText(url);
  const under = (key: string): string[] => tables.flatMap((table) => table[key] ?? []).map(asText);
  return {
    main: [...listed.filter((index) => index.default).map(written), ...under('index-url')],
    extra: [...listed.filter((index) => !index.default).map(written), ...under('extra-index-url')],
  };
}

/** What `pip install` would use. A later file overrides an earlier one, and `[install]` overrides `[global]`. */
function pipSettings(host: Host): Map<string, string> {
  const named = host.variable('PIP_CONFIG_FILE');
  const prefix = host.variable('VIRTUAL_ENV') || host.variable('CONDA_PREFIX');
  const user = [
    `${homedir()}/.pip`,
    `${userFolder(host)}/pip`,
    `${homedir()}/Library/Application Support/pip`,
  ];
  const folders = [
    ...systemFolders(host).map((folder) => `${folder}/pip`),
    '/etc',
    ...(named && host.stat(named) ? [] : user),
    ...(prefix ? [prefix] : []),
  ];
  const paths = named === '/dev/null' ? [] : [...folders.map((folder) => `${folder}/pip.conf`), named];
  const texts = textsOf(paths, host);
  const settings = new Map(
    ['global', 'install'].flatMap((name) => texts.flatMap((text) => section(text, name))),
  );
  for (const key of ['index-url', 'trusted-host', 'cert']) {
    const value = host.variable(`PIP_${key.toUpperCase().replace('-', '_')}`);
    if (value) settings.set(key, value);
  }
  return settings;
}

/** Not with `ini`, which misreads what pip accepts: `key: value`, a value on the next line, or `;` in a password. */
function section(text: string, name: string): [string, string][] {
  const parts = text.replace(/^[ \t]*[#;].*/gm, '').split(/^[ \t]*(?=\[)/m);
  const own = parts.find((part) => part.startsWith(`[${name}]`)) ?? '';
  const entries = own.split(/^(?=[ \t]*[\w-]+[ \t]*(?:=|:(?!\/\/|\d+\s*$)))/m).slice(1);
  return entries.flatMap((entry) => {
    const [, key = '', value = ''] = /([\w-]+)\s*[=:](.*)/s.exec(entry) ?? [];
    return value.trim() ? [[key.toLowerCase().replaceAll('_', '-'), value.trim().replace(/\s+/g, ' ')]] : [];
  });
}

function textsOf(paths: readonly (string | undefined)[], host: Host): string[] {
  return paths.flatMap((path) => {
    try {
      return path && host.stat(path)?.kind === 'file' ? host.read(path).toString() : [];
    } catch {
      // pip too passes over a file that it may not read.
      return [];
    }
  });
}

function userFolder(host: Host): string {
  return host.variable('XDG_CONFIG_HOME') || `${homedir()}/.config`;
}

function systemFolders(host: Host): string[] {
  return (host.variable('XDG_CONFIG_DIRS') || '/etc/xdg').split(':');
}
