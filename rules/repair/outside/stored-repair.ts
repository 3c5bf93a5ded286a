// A repair that an outside agent finished, as it is stored, and making it again with no agent.

import { isRecord } from '../../../src/index.js';
import { jsonIn, objectsIn } from '../../lib/json.js';
import { ModelSession } from '../llm/model-session.js';
import { type RepairOutcome, repairNotebook } from '../repair-notebook.js';
import { type Candidate, isClean, type RepairSession, verifyInFreshKernel } from '../repair-session.js';
import type { Settings } from '../settings.js';
import { Code } from '../syntax/code.js';

interface StoredEdit {
  readonly reason: string;
  /** The order of the cells after it, as `Code.origins`. */
  readonly origins: readonly number[];
  /** The new code of the cells that it changed, by origin. */
  readonly cells: Readonly<Record<string, string>>;
}

interface AgentEffort {
  readonly agent: string;
  readonly rounds: number;
  readonly refusals: readonly string[];
}

/** It holds the agent's edits alone. They follow those of the catalogue, which are found again. */
interface StoredRepair extends AgentEffort {
  readonly format: 1;
  readonly edits: readonly StoredEdit[];
}

export function recordOf(start: Candidate, end: Candidate, effort: AgentEffort): StoredRepair {
  const edits = end.fixes.slice(start.fixes.length).map(({ code, reason }, index, fixes) => {
    const before = fixes[index - 1]?.code ?? start.code;
    const changed = code.origins.filter((origin) => code.textOf(origin) !== before.textOf(origin));
    const cells = Object.fromEntries(changed.map((origin) => [origin, code.textOf(origin) ?? '']));
    return { reason, origins: code.origins, cells };
  });
  return { format: 1, ...effort, edits };
}

/** The edits face the guards and a fresh kernel again. If they no longer pass, gives the catalogue's outcome. */
export async function replayRepair(
  session: RepairSession,
  original: Code,
  settings: Settings,
): Promise<RepairOutcome> {
  const { agent, rounds, refusals, edits } = readRecord(settings.outside_repair ?? '');
  const found = await repairNotebook(session, original, { ...settings, method: 'catalogue' });
  const { detector, search, version: start } = found;
  const candidate = edits.reduce(withEdit, { code: start.code, fixes: start.fixes });
  const guards = new ModelSession(session, start, true);
  const leftOut = (reason: string): RepairOutcome => {
    const refusal = `the stored repair by ${agent} is not used, because ${reason}`;
    session.step.log(refusal);
    const unused = { version: start, rounds, tokens: 0, dollars: 0, refusals: [refusal] };
    return { ...found, modelOutcome: { ...unused, violation: undefined, stoppedBy: undefined, agent } };
  };
  const inCode = guards.checkCode(candidate.code);
  if (inCode !== undefined) return leftOut(inCode);
  const version = await verifyInFreshKernel(session, candidate);
  const problem = isClean(version.execution) ? await guards.checkRun(version) : 'it no longer runs';
  if (problem !== undefined) return leftOut(problem);
  await search?.loop.detectSilentChanges(version.code);
  session.step.tag('outside-agent');
  return {
    version,
    detector,
    modelOutcome: { ...(await guards.finish(version)), rounds, refusals, agent },
    search: search && { loop: search.loop, start: undefined },
  };
}

function withEdit({ code: before, fixes }: Candidate, { reason, origins, cells }: StoredEdit): Candidate {
  const texts = origins.map((origin) => cells[origin] ?? before.textOf(origin) ?? '');
  const code = new Code(texts, before, origins);
  return { code, fixes: [...fixes, { code, reason, by: 'model' }] };
}

function readRecord(text: string): StoredRepair {
  const record = jsonIn(text);
  if (!isRecord(record) || record.format !== 1)
    throw new Error(
      'the stored repair by an outside agent cannot be read. `--repair catalogue` leaves it out',
    );
  const edits = objectsIn(record.edits).map(({ reason, origins = [], cells }) => ({
    reason: String(reason),
    origins: [origins].flat().map(Number),
    cells: Object.fromEntries(
      Object.entries(isRecord(cells) ? cells : {}).map(([origin, code]) => [origin, String(code)]),
    ),
  }));
  const refusals = [record.refusals ?? []].flat().map(String);
  return { format: 1, agent: String(record.agent), rounds: Number(record.rounds), refusals, edits };
}
