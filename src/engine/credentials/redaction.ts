// The values that must never be stored: a target's secrets, and any variable of its that looks like a credential.

import { createReadStream } from 'node:fs';
import { unescape as unescapeAddress } from 'node:querystring';
import { Fault } from '../../errors.js';
import type { Target } from '../../pipeline/model.js';
import { hostVariables, matchingVariables, type Variables } from '../../runtime/variables.js';
import type { Project } from '../../store/project.js';
import { escapeRegExp } from '../../text/escape-regexp.js';
import { readSecrets } from './secrets.js';

export interface Secret {
  /** The name of the variable that holds it. */
  readonly name: string;
  readonly value: string;
}

/** A step's output holds a secret. */
export class SecretFound extends Fault {}

const CREDENTIAL =
  /SECRET|PASSWORD|PASSWD|(^|_)(TOKEN|PASS|PAT|AUTH|CREDENTIALS?|(API|ACCESS|PRIVATE|LICEN[CS]E)_?KEY)$/i;
/** A shorter value can occur by chance in a large file, so it is matched only as a whole word in a small file. */
const SHORTEST_SUBSTRING = 8;
const SMALL_BYTES = 64 * 1024;

/** The credentials in a variable: its whole value if its name suggests one, and any password in an address. */
export function credentialsIn(name: string, value: string): string[] {
  const inAddresses = [...value.matchAll(/\/\/([^/\s:@]*)(?::([^/\s]*))?@/g)].flatMap(
    ([, user = '', password]) => {
      const secret = password || (user.length >= 2 * SHORTEST_SUBSTRING ? user : '');
      // A password that is an ordinary word is hidden only inside an address.
      return secret === ''
        ? []
        : /^[a-z]{0,12}$/.test(secret) || secret.length < SHORTEST_SUBSTRING
          ? `:${secret}@`
          : secret;
    },
  );
  const isNamed = CREDENTIAL.test(name) || (/_KEY$/i.test(name) && looksRandom(value));
  return isNamed && value.length >= 6 && !/^[/~]|^\d{1,9}$/.test(value)
    ? [value, ...inAddresses]
    : inAddresses;
}

/** The secrets that no output of the target may hold. `more` are those that its rule has read. */
export function secretsOf(project: Project, target: Target, more: Variables = {}): Secret[] {
  const own = byTarget.get(target) ?? secretsPassedTo(project, target);
  byTarget.set(target, own);
  return [...own, ...credentialsAmong(more)];
}

/** Reading the environment for each of many small steps would slow a build. */
const byTarget = new WeakMap<Target, Secret[]>();

function credentialsAmong(variables: Variables): Secret[] {
  return Object.entries(variables).flatMap(([name, text]) =>
    credentialsIn(name, text).map((value) => ({ name, value })),
  );
}

function secretsPassedTo(project: Project, target: Target): Secret[] {
  const fromHost = target.env.flatMap(([name, template]) => (template ? [] : name));
  const given = { ...hostVariables(), ...matchingVariables([...target.passEnv, ...fromHost]) };
  const declared = Object.entries(readSecrets(project, target.secrets)).filter(
    // A pattern also matches settings, such as WANDB_MODE=offline.
    ([name, value]) =>
      value.length >= 4 &&
      (target.secrets.includes(name) || !/^[a-z]{1,12}$|^[\d.]{1,9}$/i.test(value) || CREDENTIAL.test(name)),
  );
  return [
    ...declared.map(([name, value]) => ({ name, value })),
    ...credentialsAmong({ ...given, ...Object.fromEntries(declared) }),
  ];
}

export function unsetSecret(project: Project, { secrets }: Target): string | undefined {
  const set = readSecrets(project, secrets);
  return secrets.find((name) => !name.includes('*') && !(name in set));
}

/**
 * The values to redact from a log. Hiding too much does no harm there, so every credential in the environment
 * is included.
 */
export function hiddenInLogs(
  project: Project,
  { secrets, passEnv = [] }: { secrets: readonly string[]; passEnv?: readonly string[] },
  more: Variables = {},
): string[] {
  const declared = { ...readSecrets(project, secrets), ...more };
  const values = [
    ...Object.values(declared),
    ...Object.values(matchingVariables(passEnv)).filter(looksRandom),
    ...Object.entries({ ...process.env, ...declared }).flatMap(([name, value = '']) =>
      credentialsIn(name, value),
    ),
  ];
  return [...new Set(values.flatMap(encodingsOf))];
}

/** Throws if a file's name or content holds a secret. `source` gives the file's location for each path. */
export async function refuseSecrets(
  paths: Iterable<string>,
  source: (path: string) => string,
  secrets: readonly Secret[],
): Promise<void> {
  if (secrets.length === 0) return;
  for (const path of paths) {
    const found =
      secretIn(Buffer.from(path), secrets) ??
      (path.endsWith('/') ? undefined : await secretInFile(source(path), secrets));
    if (found) throw new SecretFound(`its output ${path} holds the secret in ${found.name}`);
  }
}

export function secretIn(bytes: Buffer, secrets: readonly Secret[]): Secret | undefined {
  return secrets.find(({ value }) => {
    if (value.length >= SHORTEST_SUBSTRING || value.endsWith('@'))
      return encodingsOf(value).some((form) => bytes.includes(form));
    const word = new RegExp(`(?<![\\w.])${escapeRegExp(value)}(?!\\w)`);
    return bytes.length < SMALL_BYTES && word.test(bytes.toString());
  });
}

async function secretInFile(path: string, secrets: readonly Secret[]): Promise<Secret | undefined> {
  const overlap = Math.max(
    ...secrets.flatMap(({ value }) => encodingsOf(value).map((form) => Buffer.byteLength(form))),
  );
  let tail = Buffer.alloc(0);
  for await (const chunk of createReadStream(path, { highWaterMark: 4 * 1024 * 1024 })) {
    const bytes = Buffer.concat([tail, chunk]);
    const found = secretIn(bytes, secrets);
    if (found) return found;
    tail = bytes.subarray(-Math.max(overlap, SMALL_BYTES));
  }
  return undefined;
}

/** The value itself, and its encodings in JSON, in a URL and in base64. */
function encodingsOf(value: string): string[] {
  if (value.length < SHORTEST_SUBSTRING) return [value];
  const encoded = [0, 1, 2].map((skip) => {
    const bytes = Buffer.from(value).subarray(skip);
    return bytes.subarray(0, bytes.length - (bytes.length % 3)).toString('base64');
  });
  const json = JSON.stringify(value).slice(1, -1);
  return [
    ...new Set([
      value,
      json,
      encodeURIComponent(value),
      unescapeAddress(value),
      ...encoded.filter((form) => form.length >= 12),
    ]),
  ];
}

function looksRandom(value: string): boolean {
  return /^[\w+=.-][\w+/=.-]{15,}$/.test(value) && /\d/.test(value) && /[a-z]/i.test(value);
}
