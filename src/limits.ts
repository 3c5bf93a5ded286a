// Past these, cmbuild refuses. docs/guarantees.md states them for users.

const MIB = 1024 * 1024;

export const LIMITS = {
  pipelineBytes: 2 * MIB,
  /** Values in a pipeline once its aliases and variables are written out. */
  pipelineValues: 500_000,
  pipelineDepth: 64,
  targets: 5_000,
  stepsPerTarget: 1_000_000,
  tableBytes: 500 * MIB,
  /** json5, which reads such a file, needs about 30 bytes of memory for each byte of it. */
  jsonWithNanBytes: 32 * MIB,
  /** Below Linux's usual 2 MiB for arguments, which also has to hold pointers and variables. */
  commandBytes: 1.5 * MIB,
  logBytes: 1024 * MIB,
  /** A longer log is stored as its start and its end. */
  storedLogBytes: 16 * MIB,
  /** What a rule can capture from one command, or get as one line of a session. */
  capturedBytes: 128 * MIB,
  /** The files that an image is built from. Its lock holds them. */
  imageContextBytes: 32 * MIB,
  sandboxDiskBytes: 20 * 1024 * MIB,
} as const;
