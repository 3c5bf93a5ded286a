// Turns Ctrl-C, and the SIGTERM that job schedulers send, into an AbortSignal.

/** Aborts at the first signal, so that steps can be stopped in order. A second one exits at once. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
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
