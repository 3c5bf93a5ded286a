// Reads the files that a run of ReProCode itself wrote: its list of papers, metadata and logs.

import { decodeLossy, type InputFile, isRecord } from '../../../src/index.js';
import { type Json, jsonIn, objectsIn } from '../../lib/json.js';
import { readPaperList } from '../papers.js';
import {
  type CommandLog,
  NO_METADATA,
  NO_REPOSITORY,
  type PaperResults,
  type RunLog,
  type RunResult,
  unscoredRun,
} from '../records.js';
import { type ChecklistItem, checklistResult } from './checklist.js';
import { PUBLISHED_WEIGHTS } from './published-scoring.js';

export async function readReprocodeResults(
  files: readonly InputFile[],
  items: readonly ChecklistItem[],
): Promise<PaperResults[]> {
  const named = (name: string): InputFile | undefined => files.find((file) => file.name === name);
  const [list, all] = [named('papers_list.csv'), await readJsonObject(named('raw_metadata.json'))];
  if (!list || !all)
    throw new Error(
      'the input "recorded" has to be a folder with papers_list.csv and a valid raw_metadata.json',
    );
  const papers: PaperResults[] = [];
  for (const { id, title, source } of await readPaperList(list)) {
    const facts = isRecord(all[id]) ? all[id] : {};
    const count = (field: string): number | null => (typeof facts[field] === 'number' ? facts[field] : null);
    const unavailable =
      facts.code_accessible === true ? null : 'the record says that it could not be reached';
    const findings = items.map((item) =>
      checklistResult(item, facts[item.name] === true ? 'raw_metadata.json' : undefined),
    );
    const log = parseLog(await readJsonObject(named(`runtime_logs/${id}.json`)));
    papers.push({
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
      attempt: unavailable ? unscoredRun('unavailable', unavailable, log) : runResultOf(log),
    });
  }
  return papers;
}

function runResultOf(log: RunLog | null): RunResult {
  if (!log) return unscoredRun('sandbox_failed', 'its log is missing, or is not valid JSON');
  const commands = log.step_logs.flatMap((step) => step.commands);
  return commands.every(({ command }) => /^ls\b/.test(command))
    ? unscoredRun('could_not_plan', 'its plan does no more than list files', log)
    : { obstacle: null, log, dated: null };
}

async function readJsonObject(file: InputFile | undefined): Promise<Json | undefined> {
  const value = jsonIn((await file?.bytes().then(decodeLossy)) ?? '');
  return isRecord(value) ? value : undefined;
}

function parseLog(json: Json | undefined): RunLog | null {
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
      Object.entries(isRecord(value) ? value : {}).map(([path, exists]) => [path, exists === true]),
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
