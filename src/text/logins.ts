// Logins in addresses: the `user:password@` or `token@` before a host.

export interface Address {
  /** What pip and uv put before the scheme, such as `git+`. */
  readonly tool: string;
  readonly scheme: string;
  /** As it is written, without the `@`. Empty if there is none. */
  readonly login: string;
  /** The host and the path, without a revision or a fragment. */
  readonly place: string;
}

/** The second form of login is a password with a `/`, `?` or `#` that should have been escaped. */
const LOGIN = String.raw`[^\s/?#"]{1,8192}|[^\s/?#"@:[]{1,256}:(?!\$|\d+(?:[/?#"']|\s|$))[^\s"@]{1,8192}`;
const PLACE = String.raw`[^\s"'#;]`;
const ADDRESS = new RegExp(
  String.raw`\b(?:(git\+)([a-z]{1,20})://(?:(${LOGIN})@)?((?:(?!@)${PLACE})+)|([a-z][a-z\d]{0,20})://(?:(${LOGIN})@)?(${PLACE}+))`,
  'gi',
);
/** pip and uv fill this in from a variable, so the text itself holds no credential. */
const FROM_VARIABLE = /^(?:[^:]*:)?\$\{\w+\}:?$/;

/** Replaces each address for which `replace` gives a text. */
export function replaceAddresses(text: string, replace: (address: Address) => string | undefined): string {
  if (!text.includes('://')) return text;
  return text.replace(ADDRESS, (all: string, tool = '', ...parts: (string | undefined)[]) => {
    const [scheme = '', login = '', place = ''] = tool ? parts : parts.slice(3);
    return replace({ tool, scheme, login, place }) ?? all;
  });
}

export function addressText({ tool, scheme, login, place }: Address): string {
  return `${tool}${scheme}://${login && `${login}@`}${place}`;
}

/** Over HTTP a name alone may be a token. Elsewhere it is only a name, as in `ssh://git@host`. */
export function holdsCredential({ scheme, login }: Address): boolean {
  return login !== '' && !FROM_VARIABLE.test(login) && (/^https?$/i.test(scheme) || login.includes(':'));
}

export function withoutLogins(text: string): string {
  return replaceAddresses(text, (address) =>
    holdsCredential(address) ? addressText({ ...address, login: '' }) : undefined,
  );
}

/** The addresses in a text that `withoutLogins` would change. */
export function loginsIn(text: string): Address[] {
  const found: Address[] = [];
  replaceAddresses(text, (address) => void (holdsCredential(address) && found.push(address)));
  return found;
}

/** Puts each login back, in the address that it was written for and in no other. */
export function withLogins(text: string, known: readonly Address[]): string {
  const nameOf = ({ scheme, place }: Address): string => `${scheme}://${place.replace(/\/+$/, '')}`;
  const logins = new Map(known.map((address) => [nameOf(address), address.login]));
  return replaceAddresses(text, (address) =>
    addressText({ ...address, login: address.login || (logins.get(nameOf(address)) ?? '') }),
  );
}

/** `user:password` for the host, from the text of a .netrc file. Its `default` entry is not used. */
export function netrcLogin(netrc: string, host: string): string | undefined {
  const words = netrc.split(/\s+/);
  const start = words.findIndex((word, at) => word === 'machine' && words[at + 1] === host);
  const rest = start < 0 ? [] : words.slice(start + 2);
  const end = rest.findIndex((word) => word === 'machine' || word === 'default');
  const own = end < 0 ? rest : rest.slice(0, end);
  const field = (name: string): string | undefined =>
    own.includes(name) ? own[own.indexOf(name) + 1] : undefined;
  return field('login') ? `${field('login')}:${field('password') ?? ''}` : undefined;
}
