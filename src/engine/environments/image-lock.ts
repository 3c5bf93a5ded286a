// The lock of an image, for Docker and Apptainer alike. It names the image's digest, and says how to get it again.

import { USUAL_PLATFORM } from '../../pipeline/model.js';

interface ImageLock {
  readonly format: 1;
  /** `name@sha256:…` in a registry, or else the image's own id or the digest of its file. */
  readonly image: string;
  readonly platform: string;
  /** For one that cmbuild built: the context, with each file's bytes in Base64. */
  readonly built?: {
    readonly network: boolean;
    readonly files: readonly {
      readonly path: string;
      readonly executable: boolean;
      readonly bytes: string;
    }[];
  };
}

/** Both runtimes ask this, so they agree on a tag's digest and share results. */
export function imageQuestion(name: string, platform: string): Record<string, string> {
  return { ask: 'the digest of an image', name, platform };
}

export function imageLockText(lock: ImageLock): string {
  return `${JSON.stringify(lock, null, 2)}\n`;
}

export function parseImageLock(text: string): ImageLock {
  const lock: Partial<ImageLock> = text.startsWith('{') ? JSON.parse(text) : {};
  const { format, image, platform = USUAL_PLATFORM, built } = lock;
  if (format === 1 && typeof image === 'string') return { format, image, platform, built };
  throw new Error('image.lock is not of format 1, as docker.image writes it');
}
