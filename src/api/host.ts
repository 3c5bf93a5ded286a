// What a pack can see of the machine that cmbuild runs on.

import type { FileInfo } from './files.js';

/**
 * A read-only view, for finding programs and the user's settings. Nothing that is read through it is in a
 * step's key, so a result must not depend on it. Paths are absolute, and symbolic links are followed.
 */
export interface Host {
  /** A variable of cmbuild's own environment. For a key or a password, use `credential` or `secret`. */
  variable(name: string): string | undefined;
  /** The absolute path of a program on `PATH`. */
  which(program: string): string | undefined;
  /** The existing files that `SSL_CERT_FILE`, `PIP_CERT` and `REQUESTS_CA_BUNDLE` name. */
  certificateFiles(): string[];
  /** Undefined if nothing can be reached there. */
  stat(path: string): FileInfo | undefined;
  /** The names in a folder, sorted. With `kind`, only those of that kind, where a link is of the kind `link`. */
  list(folder: string, kind?: FileInfo['kind']): string[];
  read(path: string): Buffer;
  /** The path with every symbolic link resolved. */
  realPath(path: string): string;
}

/** For commands and `doctor` checks, which have no step to run a program in. */
export interface CommandHost extends Host {
  /** Runs a program with no input, and gives its standard output. Undefined if it is missing or fails. */
  output(
    argv: readonly [string, ...string[]],
    options?: {
      readonly cwd?: string;
      /** Added to cmbuild's own variables. */
      readonly env?: Readonly<Record<string, string>>;
      /** Seconds. */
      readonly timeout?: number;
    },
  ): Promise<string | undefined>;
}

/** The folder in which a command or a service was started. */
export interface Folder {
  /** The project's pipeline file, which need not exist. `outputs/` is beside it. */
  readonly pipelineFile: string;
  /** The user has said that it is their own. If not, take no setting from it. */
  readonly trusted: boolean;
  readonly host: CommandHost;
}
