// One repair session: a build of `revive.session` that stays open between an outside agent's calls.

import { join } from 'node:path';
import type { CommandCall, ToolRequest, Value } from '../../../src/index.js';
import { Builds } from '../builds.js';
import { onlyNotebook } from '../notebook-paths.js';
import { readOptions } from '../options.js';
import { entryFor } from '../project/entry.js';
import { upgrade } from '../upgrade.js';
import { Projects } from '../visible/projects.js';
import { storedRepairName } from './stored-repairs.js';

/** What the step says next, or how the session ended. */
export type Turn = { readonly says: string } | { readonly ended: string; readonly isStored: boolean };

/** A forgotten session would hold its kernel's memory for as long as the client stays. */
const IDLE_HOURS = 2;

export class LiveSession {
  hasEnded = false;
  private readonly stopping = new AbortController();
  private readonly ending: Promise<Turn>;
  private onPrompt: (turn: Turn) => void = () => undefined;
  private answer: (call: string) => void = () => undefined;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(
    readonly path: string,
    readonly flags: CommandCall['flags'],
    request: ToolRequest,
  ) {
    const call = request.commandCall({
      name: 'revive',
      words: [path],
      // An earlier session's result must not stand in for this one.
      flags: { ...flags, force: true },
      signal: this.stopping.signal,
      print: () => undefined,
      answer: (says) =>
        new Promise((resolve) => {
          this.answer = resolve;
          this.idleTimer = setTimeout(() => this.stopping.abort(), IDLE_HOURS * 3_600_000).unref();
          this.onPrompt({ says });
        }),
    });
    this.ending = runSession(call).finally(() => {
      this.hasEnded = true;
      clearTimeout(this.idleTimer);
    });
    this.ending.catch(() => undefined);
  }

  /** If the signal fires first, the session ends. */
  next(signal: AbortSignal): Promise<Turn> {
    const stop = (): void => this.stopping.abort();
    signal.addEventListener('abort', stop);
    const prompted = new Promise<Turn>((resolve) => {
      this.onPrompt = resolve;
    });
    return Promise.race([prompted, this.ending]).finally(() => signal.removeEventListener('abort', stop));
  }

  send(tool: string, args: Value, { client, signal }: ToolRequest): Promise<Turn> {
    clearTimeout(this.idleTimer);
    const turn = this.next(signal);
    this.answer(JSON.stringify({ tool, args, agent: client }));
    return turn;
  }
}

async function runSession(call: CommandCall): Promise<Turn> {
  const notebook = await entryFor(Projects.of(call), onlyNotebook(call));
  // Made now, since the file may be edited while the session is open.
  const name = storedRepairName(call, notebook.absolute);
  const options = readOptions(call);
  const builds = new Builds(call, options);
  const [outcome] = await upgrade(call, options, builds, [notebook], 'revive.session');
  if (builds.interrupted)
    return { ended: 'The session was stopped, and nothing is stored.', isStored: false };
  if (!outcome || outcome.failure !== undefined) throw new Error(`the session failed: ${outcome?.failure}`);
  const record = join(outcome.folder, 'outside-repair.json');
  if (name === undefined || !call.host.stat(record))
    return {
      ended:
        'The session has ended with no edit of yours, so nothing is stored. `cmbuild revive` makes the edits of the catalogue by itself.',
      isStored: false,
    };
  call.kept.write(name, JSON.stringify(JSON.parse(call.host.read(record).toString())));
  return { ended: 'The repair is stored. `cmbuild revive` now makes it with no agent:', isStored: true };
}
