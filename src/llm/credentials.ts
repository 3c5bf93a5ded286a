// How the models get their keys. The engine supplies this, since it knows which hosts the user has allowed.

import type { Credential, CredentialRequest } from '../api/rule.js';

export interface Credentials {
  find(request: CredentialRequest): Credential;
  /** Whether that credential may be sent to that address, whether or not it is set. */
  allows(request: CredentialRequest): boolean;
}
