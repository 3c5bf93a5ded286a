// The file operations of a rule's body, as `step.fs`.

import type { Readable, Writable } from 'node:stream';

export interface FileInfo {
  /** `special` is a pipe, a socket or a device. */
  readonly kind: 'file' | 'folder' | 'link' | 'special';
  readonly size: number;
  readonly executable: boolean;
  /** Changes when the file is written or replaced. It differs between machines, so keep it out of results. */
  readonly signature: string;
}

/**
 * A path is relative to the step's folder. It may also be an absolute path in that folder, or in one that
 * cmbuild gave the body: by `tool`, or to install an environment in.
 *
 * A path that leads anywhere else throws, also when it gets there through a symbolic link that a command left.
 * Whatever creates a path also creates the folders above it, and replaces a file or link that is there.
 */
export interface Files {
  /** Undefined if nothing is there. A symbolic link is described, not followed. */
  stat(path: string): FileInfo | undefined;
  /** The names in a folder, sorted. */
  list(folder: string): string[];
  /** Throws unless it is a regular file. So does `readStream`. */
  read(path: string): Buffer;
  readStream(path: string): Readable;
  /** The absolute path of a regular file, for a library that opens files itself. */
  realPath(path: string): string;
  /** The target of a symbolic link, as it was written. */
  readLink(path: string): string;
  write(path: string, data: string | Uint8Array, options?: { readonly executable?: boolean }): void;
  writeStream(path: string): Writable;
  makeFolder(path: string): void;
  /** Renames a file, a link or a folder. */
  move(from: string, to: string): void;
  /** Copies a regular file, with its permissions. */
  copy(from: string, to: string): void;
  /** Makes a hard link to a regular file, or a copy where the file system cannot. */
  link(from: string, to: string): void;
  /** Makes a symbolic link at `path`. The target may be anywhere. */
  symlink(target: string, path: string): void;
  /** Removes a file, a link or a whole folder, if there is one. */
  remove(path: string): void;
}
