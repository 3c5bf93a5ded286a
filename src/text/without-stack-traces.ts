// Faster parsing of malformed files. The CSV and YAML libraries make an Error for each short row or
// mistake, even one that they then ignore.

/** Runs `parse` with no stack traces, which would take most of its time on such a file. */
export function withoutStackTraces<T>(parse: () => T): T {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 0;
  try {
    return parse();
  } finally {
    Error.stackTraceLimit = limit;
  }
}
