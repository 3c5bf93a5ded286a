// Finds the user's Kaggle credentials where Kaggle's own tools look for them.

import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { type Credential, decodeLossy, Fault, type Workspace } from '../../../src/index.js';
import { asText, objectIn } from '../../lib/loose-values.js';

export const KAGGLE_API = 'https://api.kaggle.com';
export const CREDENTIALS_HELP =
  'Set KAGGLE_API_TOKEN, or KAGGLE_USERNAME and KAGGLE_KEY, or save kaggle.json in ~/.kaggle';

/** Throws a `Fault` if there are no credentials, or if the user has not allowed them for this address. */
export function authorizationHeader(workspace: Workspace, address: string): string {
  const { host } = workspace;
  const readIfAny = (path: string): string =>
    host.stat(resolve(path)) ? decodeLossy(host.read(resolve(path))).trim() : '';
  const folder = host.variable('KAGGLE_CONFIG_DIR') ?? `${homedir()}/.kaggle`;
  const find = (name: string, saved: string): Credential =>
    workspace.credential({ name, saved, address, service: { address: KAGGLE_API } });

  const named = find(
    'KAGGLE_API_TOKEN',
    readIfAny(`${folder}/access_token`) || readIfAny(`${folder}/access_token.txt`),
  );
  // The variable may hold the path of a token file. A value from `.env` is never read as a path, since a
  // stranger's `.env` could then send any of the user's files.
  const mayBePath = named.value && named.value === host.variable('KAGGLE_API_TOKEN');
  const token = (mayBePath && readIfAny(named.value)) || named.value;
  if (token && /^[!-~]+$/.test(token)) return `Bearer ${token}`;
  if (token) throw new Fault("Kaggle's token holds a space or another character that no token has");

  const saved = objectIn(readIfAny(`${folder}/kaggle.json`)) ?? {};
  const { value: key, withheld = named.withheld } = find('KAGGLE_KEY', asText(saved.key));
  if (!key && withheld) throw new Fault(withheld);
  const username = (key === saved.key && saved.username) || workspace.secret('KAGGLE_USERNAME');
  if (!username || !key) throw new Fault(`Kaggle needs your credentials. ${CREDENTIALS_HELP}`);
  return `Basic ${Buffer.from(`${asText(username)}:${key}`).toString('base64')}`;
}
