// The file that tells one build of cmbuild itself from another.

import { fileURLToPath } from 'node:url';

/** Rewritten whenever cmbuild is compiled, so that nothing is assumed to be unchanged across an upgrade. */
export const PROGRAM_STAMP = fileURLToPath(new URL('../../built', import.meta.url));
