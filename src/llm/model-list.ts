// The models that a server lists, for a user who has named none, or one that it lacks.

import { Fault } from '../errors.js';
import { printable } from '../text/decode.js';
import { type Connection, connect } from './connection.js';
import type { Credentials } from './credentials.js';
import { recordsIn } from './formats/reply.js';
import type { Profile } from './profile.js';

const SECONDS = 15;
const MOST_SHOWN = 30;

/** The newest first. */
export async function listModels(connection: Connection): Promise<string[]> {
  const { data } = await connection.get('/models', AbortSignal.timeout(1000 * SECONDS));
  return recordsIn(data)
    .sort((a, b) => Number(b.created ?? 0) - Number(a.created ?? 0))
    .flatMap(({ id }) => (typeof id === 'string' ? id : []));
}

export function describeModels(names: readonly string[]): string {
  const more = names.length > MOST_SHOWN ? `, and ${names.length - MOST_SHOWN} more` : '';
  return printable(names.slice(0, MOST_SHOWN).join(', ')) + more;
}

export async function howToChooseModel({ name }: Profile, connection?: Connection): Promise<string> {
  const names = connection ? await listModels(connection).catch(() => []) : [];
  const listed = names.length > 0 ? `. The server has: ${describeModels(names)}` : '';
  return `Set llm.${name}.model in the pipeline file or with --set, or give \`revive\` --llm MODEL${listed}`;
}

export async function refuseUnnamedModel(profile: Profile, credentials: Credentials): Promise<never> {
  let connection: Connection | undefined;
  try {
    connection = connect(profile, credentials);
  } catch (error) {
    // A missing key is reported once there is a model to use it for.
    if (!(error instanceof Fault)) throw error;
  }
  const advice = await howToChooseModel(profile, connection);
  throw new Fault(`the profile "${profile.name}" names no model. ${advice}`);
}
