// Finds the user's Kaggle credentials where Kaggle's own tools look for them.

import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { type Credential, decodeLossy, Fault, type Workspace } from '../../../src/index.js';
import { asText, objectIn } from '../../lib/loose-values.js';

export const KAGGLE_API = 'https://api.kaggle.com';
export const CREDENTIALS_HELP =
  'Run `kaggle auth login`, or set KAGGLE_API_TOKEN, or KAGGLE_USERNAME and KAGGLE_KEY, or save kaggle.json in ~/.kaggle';

/** The value of a request's `authorization` header, or a token that has to be exchanged for one. */
export type Login = { readonly header: string } | { readonly refreshToken: string };

/** A saved token that expires sooner than this is not used. */
export const EXPIRY_MARGIN_MS = 5 * 60_000;

/** Throws a `Fault` if there are no credentials, or if the user has not allowed them for this address. */
export function findLogin(workspace: Workspace, address: string): Login {
  const { host } = workspace;
  const readIfAny = (path: string): string =>
    host.stat(resolve(path)) ? decodeLossy(host.read(resolve(path))).trim() : '';
  const usual = `${homedir()}/.kaggle`;
  const chosen = host.variable('KAGGLE_CONFIG_DIR');
  const other = chosen || `${host.variable('XDG_CONFIG_HOME') || `${homedir()}/.config`}/kaggle`;
  const firstOf = (folders: readonly string[], ...names: string[]): string =>
    folders.flatMap((folder) => names.map((name) => readIfAny(`${folder}/${name}`))).find(Boolean) ?? '';
  // Kaggle's tools keep tokens in ~/.kaggle even when kaggle.json is somewhere else.
  const tokenFolders = chosen ? [chosen, usual] : [usual, other];
  const find = (name: string, saved: string): Credential =>
    workspace.credential({ name, saved, address, service: { address: KAGGLE_API } });

  const named = find('KAGGLE_API_TOKEN', firstOf(tokenFolders, 'access_token', 'access_token.txt'));
  // The variable may hold the path of a token file. A value from `.env` is never read as a path, since a
  // stranger's `.env` could then send any of the user's files.
  const mayBePath = named.value && named.value === host.variable('KAGGLE_API_TOKEN');
  const token = (mayBePath && readIfAny(named.value)) || named.value;
  if (token) return { header: bearer(token) };

  const saved = objectIn(firstOf(chosen ? [chosen] : tokenFolders, 'kaggle.json')) ?? {};
  const { value: key, withheld = named.withheld } = find('KAGGLE_KEY', asText(saved.key));
  const username = key && ((key === saved.key && saved.username) || workspace.secret('KAGGLE_USERNAME'));
  if (username) return { header: `Basic ${Buffer.from(`${asText(username)}:${key}`).toString('base64')}` };

  // `kaggle auth login` writes this file.
  const session = objectIn(firstOf(tokenFolders, 'credentials.json')) ?? {};
  const expires = Date.parse(asText(session.access_token_expiration));
  const current = expires > Date.now() + EXPIRY_MARGIN_MS ? asText(session.access_token) : '';
  const allowed = find('KAGGLE_API_TOKEN', current || asText(session.refresh_token));
  if (allowed.value) return current ? { header: bearer(allowed.value) } : { refreshToken: allowed.value };
  throw new Fault(withheld ?? allowed.withheld ?? `Kaggle needs your credentials. ${CREDENTIALS_HELP}`);
}

export function bearer(token: string): string {
  if (/^[!-~]+$/.test(token)) return `Bearer ${token}`;
  throw new Fault("Kaggle's token holds a space or another character that no token has");
}
