// The live progress display, drawn by listr2 on standard error.
//
// It has a fixed number of tasks: one for the build, and under it one for each row that can show a running step.
// A task for every step would make each frame cost as much as the whole build is large.

import { setImmediate } from 'node:timers/promises';
import {
  DefaultRenderer,
  Listr,
  ListrEventManager,
  ListrLogger,
  type ListrTask,
  ProcessOutput,
  Spinner,
} from 'listr2';
import { printable } from '../../text/decode.js';
import type { Progress } from './progress.js';

const STEP_ROWS = 8;
/** The headline, and as many rows for targets as for steps. */
const MOST_LINES = 1 + 2 * STEP_ROWS;

/** listr2 draws on standard output, and holds back all other output until it ends. This turns off both. */
class StandardError extends ProcessOutput {
  override get stdout(): NodeJS.WriteStream {
    return process.stderr;
  }
  override hijack(): void {}
  override release(): void {}
}

export interface LiveDisplay {
  draw(): void;
  /** Frees the terminal for other output, until the next `draw`. */
  erase(): void;
}

/** Draws nothing until it is told to. */
export async function createLiveDisplay(progress: Progress): Promise<LiveDisplay> {
  const rows = Array.from({ length: STEP_ROWS }, (): ListrTask => ({ title: ' ', task: neverEnding }));
  const list = new Listr(
    [{ title: ' ', task: (_context, task) => task.newListr(rows, { concurrent: true }) }],
    {
      // The renderer is made below, so that the reporter can choose when it draws.
      silentRendererCondition: true,
      fallbackRenderer: 'default',
      // listr2's own handler exits at once, and the build has to stop its steps first.
      registerSignalListeners: false,
    },
  );
  void list.run();
  // The tasks start within this turn of the event loop.
  await setImmediate();

  const spinner = new Spinner();
  const logger = new ListrLogger({ useIcons: true, processOutput: new StandardError() });
  const options = { spinner, logger, clearOutput: true, formatOutput: 'truncate' } as const;
  const renderer = new DefaultRenderer(list.tasks, options, new ListrEventManager());
  await renderer.render();
  spinner.stop();
  // The renderer starts to follow a task's output when it first lays the task out.
  renderer.create();

  return {
    draw(): void {
      // A terminal may report a size of zero, and listr2 takes its width from standard output.
      process.stderr.rows ||= 24;
      process.stderr.columns ||= 80;
      process.stdout.columns = process.stderr.columns;
      const { headline, targets, steps } = progress.frame(Math.min(MOST_LINES, process.stderr.rows - 2));
      for (const build of list.tasks) {
        build.title$ = headline;
        build.output$ = printable(targets.join('\n'));
        for (const [at, row] of build.subtasks.entries()) row.title$ = printable(steps[at] ?? '');
      }
      spinner.spin();
      renderer.update();
    },
    erase: () => renderer.end(),
  };
}

function neverEnding(): Promise<never> {
  return new Promise(() => undefined);
}
