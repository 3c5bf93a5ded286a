// Turns Ctrl-C, and the SIGTERM that job schedulers send, into an AbortSignal.

let shared: AbortSignal | undefined;

/**
 * Aborts at the first signal, so that steps can be stopped in order. A second one exits at once. All the builds
 * of a command share it, so a signal that comes between two of them stops the next.
 */
export function interruptSignal(): AbortSignal {
  if (shared) return shared;
  const controller = new AbortController();
  shared = controller.signal;
  let first = 0;
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.on(name, () => {
      // npm passes on a signal that the terminal has already sent to the whole group.
      if (controller.signal.aborted && Date.now() - first > 500) process.exit(130);
      first ||= Date.now();
      controller.abort(new Error('interrupted'));
    });
  }
  return controller.signal;
}
