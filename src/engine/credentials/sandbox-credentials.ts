// Keeping the user's credentials from strangers' code: in its variables, and in the folders that it is shown.

import { lstatSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Gateway } from '../../runtime/gateway/gateway.js';
import type { Launch } from '../../runtime/process.js';
import type { Bind } from '../../runtime/sandbox.js';
import { FOR_NETWORK, matchingVariables, type Variables } from '../../runtime/variables.js';
import { statIfAny } from '../../store/disk/signature.js';
import type { Address } from '../../text/logins.js';
import {
  addressText,
  holdsCredential,
  loginsIn,
  replaceAddresses,
  withoutLogins,
} from '../../text/logins.js';
import { credentialsIn } from './redaction.js';

export interface KnownLogin extends Address {
  /** It is in an input of the step itself. */
  readonly isOwn?: boolean;
}

export interface SandboxVariables {
  readonly variables: Variables;
  /** Whether some variables hold an address of the gateway. */
  readonly relayed: boolean;
}

/** These are withheld however short or plain their values are. */
const LOGIN_NAME = /PASSW(OR)?D|_USERNAME$/i;
const PROXY_NAME = /(?<!^no)_proxy$/i;
/** Installers keep these in an environment's own folder too. */
const SETTINGS_FILES = ['pip.conf', 'uv.toml', '.netrc', '.pypirc', '.condarc', 'condarc', '.mambarc'];

/** Whether a variable is one of the user's own, with a name that says that it is a credential. */
export function isCredential(name: string, value: string): boolean {
  return (LOGIN_NAME.test(name) || credentialsIn(name, value).includes(value)) && process.env[name] === value;
}

/** One for each workspace. Its gateway is started by the first command that needs it. */
export class SandboxCredentials {
  private starting: Promise<Gateway> | undefined;
  private gateway: Gateway | undefined;

  constructor(private readonly log: (text: string) => void) {}

  /**
   * With the network, an address with a login is replaced by an address of the gateway. Without it, the login
   * is removed.
   */
  async variables(given: Variables, network: boolean): Promise<SandboxVariables> {
    const variables: Record<string, string> = {};
    let relayed = false;
    for (const [name, value] of Object.entries(given)) {
      if (isCredential(name, value)) continue;
      const isProxy = PROXY_NAME.test(name);
      // curl and pip take a proxy that has no scheme.
      const text = isProxy && /^(?!\w+:\/\/).*@/.test(value) ? `http://${value}` : value;
      variables[name] = network ? await this.relayed(text, isProxy) : withoutLogins(text);
      relayed ||= variables[name] !== withoutLogins(text);
    }
    if (relayed && Object.keys(variables).some((name) => PROXY_NAME.test(name))) {
      const direct = [variables.no_proxy || variables.NO_PROXY || [], '127.0.0.1'].flat().join(',');
      if (direct !== '*,127.0.0.1') variables.no_proxy = variables.NO_PROXY = direct;
    }
    return { variables, relayed };
  }

  /** Replaces each address that has a login with an address of the gateway. */
  async relayed(text: string, isProxy = false): Promise<string> {
    if (loginsIn(text).length === 0) return text;
    this.starting ??= import('../../runtime/gateway/gateway.js').then(({ Gateway }) =>
      new Gateway(this.log).listen(),
    );
    const gateway = await this.starting;
    this.gateway = gateway;
    return replaceAddresses(text, (address) => {
      if (!holdsCredential(address)) return undefined;
      const ours = isProxy ? gateway.proxyAddressFor(address) : gateway.addressFor(address);
      return ours ?? addressText({ ...address, login: '' });
    });
  }

  withRealAddresses(text: string): string {
    return this.gateway?.withRealAddresses(text) ?? text;
  }

  /** A node cannot reach this machine's loopback, so the command is run under a gateway of its own. */
  onNode(launch: Launch): Launch {
    const script = fileURLToPath(new URL('../../runtime/gateway/on-node.js', import.meta.url));
    const variables = {
      ...Object.fromEntries(FOR_NETWORK.map((name) => [name, null])),
      ...matchingVariables([...FOR_NETWORK, 'PIP_CERT', 'PIP_TRUSTED_HOST', 'UV_INSECURE_HOST']),
    };
    return {
      ...launch,
      argv: [process.execPath, script, ...launch.argv],
      variables: {
        ...launch.variables,
        CMBUILD_GATEWAY: JSON.stringify({ ...this.gateway?.state(), variables }),
      },
    };
  }

  async close(): Promise<void> {
    (await this.starting?.catch(() => undefined))?.close();
  }
}

/** Binds that put an empty file over each file of settings in some folders. */
export function blankedSettings(folders: readonly string[], empty: () => string): Bind[] {
  return folders
    .filter((folder) => statIfAny(folder)?.isDirectory())
    .flatMap((folder) => SETTINGS_FILES.map((name) => `${folder}/${name}`))
    .filter((path) => statIfAny(path, lstatSync)?.isFile())
    .map((to) => ({ from: empty(), to }));
}
