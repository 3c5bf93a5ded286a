// The environment variables that a command sees.

export type Variables = Readonly<Record<string, string>>;

/** What the user's own commands need to find their tools, their GPUs and the network. */
const FROM_HOST = ['PATH', 'HOME', 'USER', 'LOGNAME', 'TMPDIR', 'LD_LIBRARY_PATH', 'CUDA_VISIBLE_DEVICES'];
export const FOR_NETWORK = [
  'HTTP_PROXY',
  'HTTPS_PROXY',
  'NO_PROXY',
  'http_proxy',
  'https_proxy',
  'no_proxy',
  'SSL_CERT_FILE',
  'SSL_CERT_DIR',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
];

/** The host's locale, time zone and date are not in a key, so they must not reach a step's files. */
export const FIXED: Variables = {
  LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
  TZ: 'UTC',
  // The date that matplotlib, TeX and others write into files: 1 January 2000. A zip file takes none before 1980.
  SOURCE_DATE_EPOCH: '946684800',
};

export function hostVariables(): Variables {
  return { ...matchingVariables([...FROM_HOST, ...FOR_NETWORK]), ...FIXED };
}

/** For a command on another machine, which has devices and a temporary folder of its own. */
export function forNode({ CUDA_VISIBLE_DEVICES: _ours, TMPDIR: _here, ...rest }: Variables): Variables {
  return rest;
}

/** The host's variables with these names, in which `*` stands for anything. */
export function matchingVariables(patterns: readonly string[]): Variables {
  if (patterns.length === 0) return {};
  const wanted = new RegExp(`^(?:${patterns.join('|').replaceAll('*', '\\w*')})$`);
  const found: Record<string, string> = {};
  for (const [name, value] of Object.entries(process.env)) {
    if (value !== undefined && wanted.test(name) && !/^\d/.test(name)) found[name] = value;
  }
  return found;
}
