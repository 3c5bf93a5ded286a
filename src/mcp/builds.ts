// The builds of one connection: it follows their progress, and ends them all when the client leaves.

import type { CommandCall, ToolCommand } from '../api/pack.js';
import type { BuildEvent, BuildOptions, BuildReport } from '../engine/options-and-events.js';
import { usageError } from '../errors.js';
import { buildPackPipeline, folderAccess } from '../operations/packs/pack-commands.js';

export class ConnectionBuilds {
  private readonly closing = new AbortController();
  private readonly unfinished = new Set<Promise<unknown>>();
  /** Such as that it waits for another build. */
  private lastNotice: string | undefined;
  private readonly runningSteps = new Set<string>();

  /** Both are from the server's command line. */
  constructor(
    readonly options: BuildOptions,
    private readonly flags: CommandCall['flags'],
  ) {}

  get progress(): string {
    return this.runningSteps.size > 0
      ? `running ${[...this.runningSteps].slice(0, 5).join(', ')}`
      : (this.lastNotice ?? 'working');
  }

  async run(
    work: (options: BuildOptions) => Promise<BuildReport>,
    signal: AbortSignal,
    notify: (message: string) => void,
  ): Promise<BuildReport> {
    // It would wait for the project's lock, which only a later call can release.
    if (this.unfinished.size > 0)
      throw usageError(
        'a session is open, and nothing else can be built here meanwhile',
        'Finish it, or give it up.',
      );
    const own = new Set<string>();
    const onEvent = (event: BuildEvent): void => {
      this.lastNotice = event.type === 'notice' ? event.message : undefined;
      if (event.type === 'started') for (const steps of [own, this.runningSteps]) steps.add(event.id);
      else if (event.type === 'finished') this.runningSteps.delete(event.step.id);
      else if (event.type === 'notice') notify(event.message);
    };
    // Node 20 can collect a signal of `AbortSignal.any` that is still in use.
    const either = new AbortController();
    const abort = (): void => either.abort(new Error('interrupted'));
    const sources = [signal, this.closing.signal];
    for (const source of sources) source.aborted ? abort() : source.addEventListener('abort', abort);
    const building = work({ ...this.options, signal: either.signal, onEvent });
    this.unfinished.add(building);
    try {
      return await building;
    } finally {
      this.unfinished.delete(building);
      for (const source of sources) source.removeEventListener('abort', abort);
      for (const id of own) this.runningSteps.delete(id);
    }
  }

  commandCall({ name, words, flags, signal, print, answer }: ToolCommand): CommandCall {
    const { options } = this;
    const notify = (message: string): void => print(`${message}\n`);
    const own: BuildOptions = {
      force: flags.force === true,
      onPrompt: answer && ((_step, question) => answer(question)),
    };
    return {
      words,
      flags: { ...this.flags, ...flags },
      ...folderAccess(name, options, notify),
      print,
      environmentOf: () => Promise.reject(usageError('an agent has no terminal to open a shell on')),
      build: (pipeline, named) =>
        this.run(
          (given) => buildPackPipeline(name, pipeline, { ...given, ...own }, { named }),
          signal,
          notify,
        ),
    };
  }

  /** Resolves once their processes have ended and their locks are released. */
  async close(): Promise<void> {
    this.closing.abort();
    await Promise.allSettled(this.unfinished);
  }
}
