// The tools that `cmbuild mcp` offers for notebooks: revive, and a repair session. tools.yaml describes them.

import { parse } from 'yaml';
import {
  type AgentTool,
  type CommandCall,
  readPackFile,
  type ToolRequest,
  type Value,
} from '../../../src/index.js';
import { refuseSource } from '../../lib/pipelines/template-values.js';
import { revive } from '../command.js';
import { LiveSession, type Turn } from './live-session.js';

type Arguments = Readonly<Record<string, Value>>;

export function reviveTools(): AgentTool[] {
  let session: LiveSession | undefined;

  const describe = async (
    turn: Turn,
    { path, flags }: LiveSession,
    request: ToolRequest,
  ): Promise<string> => {
    if ('says' in turn) return turn.says;
    return turn.isStored ? `${turn.ended}\n\n${await runRevive([path], flags, request)}` : turn.ended;
  };

  const run = async (name: string, args: Arguments, request: ToolRequest): Promise<string> => {
    if (name === 'revive') return runRevive([args.paths].flat().map(String), flagsFrom(args), request);
    const open = session?.hasEnded ? undefined : session;
    if (name === 'repair_start') {
      if (open)
        refuseSource(
          `the session on ${open.path} is still open`,
          'Call repair_finish or repair_give_up first.',
        );
      const started = new LiveSession(String(args.path), flagsFrom(args), request);
      session = started;
      return describe(await started.next(request.signal), started, request);
    }
    if (!open) return refuseSource('no repair session is open', 'Call repair_start.');
    return describe(await open.send(name.replace('repair_', ''), args, request), open, request);
  };

  const described: Record<string, Omit<AgentTool, 'name' | 'run'>> = parse(
    readPackFile(new URL('./tools.yaml', import.meta.url)),
  );
  return Object.entries(described).map(([name, tool]) => ({
    ...tool,
    name,
    ...(name !== 'revive' && name !== 'repair_start' && { outlivesRequest: true }),
    run: (args, request) => run(name, args, request),
  }));
}

/** No tool calls a model, so that an agent cannot spend the user's money. */
function flagsFrom({ date, reference, strategy }: Arguments): CommandCall['flags'] {
  return {
    llm: 'none',
    ...(typeof date === 'string' && { date }),
    // An agent's next step is to repair what stays broken.
    strategy: typeof strategy === 'string' ? strategy : 'upgrade',
    ...(reference === false && { 'no-reference': true }),
  };
}

async function runRevive(
  words: string[],
  flags: CommandCall['flags'],
  request: ToolRequest,
): Promise<string> {
  let printed = '';
  const print = (text: string): void => {
    printed += text;
  };
  const status = await revive.run(
    request.commandCall({ name: 'revive', words, flags, signal: request.signal, print }),
  );
  if (status === 130) return 'It was stopped.';
  return status === 1
    ? `${printed}\nrepair_start opens a session on a notebook that is still broken.`
    : printed;
}
