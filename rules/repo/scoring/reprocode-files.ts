// The files that a run of ReProCode itself leaves: its list, its metadata, its plans and its logs.

import { decodeLossy, type InputFile, isRecord } from '../../../src/index.js';
import { type Json, jsonIn, objectsIn } from '../../lib/json.js';
import { listedIn } from '../papers.js';
import {
  type Attempt,
  type CommandLog,
  type Dossier,
  type Log,
  NO_METADATA,
  NO_REPOSITORY,
  stopped,
} from '../records.js';
import { findingOf, type Item } from './checklist.js';
import { PUBLISHED_WEIGHTS } from './published-scoring.js';

export async function recordedIn(files: readonly InputFile[], items: readonly Item[]): Promise<Dossier[]> {
  const named = (name: string): InputFile | undefined => files.find((file) => file.name === name);
  const [list, all] = [named('papers_list.csv'), await objectIn(named('raw_metadata.json'))];
  if (!list || !all)
    throw new Error(
      'the input "recorded" has to be a folder with papers_list.csv and a valid raw_metadata.json',
    );
  const dossiers: Dossier[] = [];
  for (const { id, title, source } of await listedIn(list)) {
    const facts = isRecord(all[id]) ? all[id] : {};
    const count = (field: string): number | null => (typeof facts[field] === 'number' ? facts[field] : null);
    const unavailable =
      facts.code_accessible === true ? null : 'the record says that it could not be reached';
    const findings = items.map((item) =>
      findingOf(item, facts[item.name] === true ? 'raw_metadata.json' : undefined),
    );
    const log = logOf(await objectIn(named(`runtime_logs/${id}.json`)));
    dossiers.push({
      paper_id: id,
      title,
      inspection: {
        ...NO_REPOSITORY,
        ...NO_METADATA,
        url: source,
        unavailable,
        note: null,
        stars: count('stars'),
        forks: count('forks'),
        open_issues: count('open_issues'),
        findings: unavailable ? [] : findings,
        published: Object.keys(PUBLISHED_WEIGHTS).filter((name) => facts[name] === true),
      },
      attempt: unavailable ? stopped('unavailable', unavailable, log) : attemptOf(log),
    });
  }
  return dossiers;
}

function attemptOf(log: Log | null): Attempt {
  if (!log) return stopped('sandbox_failed', 'its log is missing, or is not valid JSON');
  const commands = log.step_logs.flatMap((step) => step.commands);
  return commands.every(({ command }) => /^ls\b/.test(command))
    ? stopped('could_not_plan', 'its plan does no more than list files', log)
    : { obstacle: null, log, dated: null };
}

async function objectIn(file: InputFile | undefined): Promise<Json | undefined> {
  const value = jsonIn((await file?.bytes().then(decodeLossy)) ?? '');
  return isRecord(value) ? value : undefined;
}

function logOf(json: Json | undefined): Log | null {
  if (!json) return null;
  const commandOf = (given: Json): CommandLog => ({
    command: String(given.command ?? ''),
    cwd: String(given.cwd ?? ''),
    returncode: Number(given.returncode ?? 0),
    stdout: String(given.stdout ?? ''),
    stderr: String(given.stderr ?? ''),
    duration_sec: Number(given.duration_sec ?? 0),
  });
  const flags = (value: unknown): Record<string, boolean> =>
    Object.fromEntries(
      Object.entries(isRecord(value) ? value : {}).map(([path, there]) => [path, there === true]),
    );
  return {
    env_logs: objectsIn(json.env_logs).map(commandOf),
    step_logs: objectsIn(json.step_logs).map((step) => ({
      id: String(step.id ?? ''),
      description: String(step.description ?? ''),
      commands: objectsIn(step.commands).map(commandOf),
      artifacts: flags(step.artifacts),
      ...(isRecord(step.made) && { made: flags(step.made) }),
    })),
  };
}
