// Which hosts a credential may be sent to. Every credential goes through here, except logins that are saved per host.
// A file in the project's folder may be a stranger's, so it cannot name a host for a key of the user's.

import { lstatSync } from 'node:fs';
import { unescape as percentDecoded } from 'node:querystring';
import type { Credential, CredentialRequest } from '../../api/rule.js';
import { statIfAny } from '../../store/disk/signature.js';
import type { Project } from '../../store/project.js';
import { quoteIfNeeded } from '../../text/shell-quote.js';
import { readEnvFile } from './secrets.js';

type Variables = Readonly<Record<string, string | undefined>>;

export class Credentials {
  private readonly typed: readonly string[];

  /** `typed` is what the user wrote for this build, such as the values of `--set`. */
  constructor(
    private readonly project: Project,
    typed: readonly string[] = [],
  ) {
    this.typed = typed.flatMap(wordsIn);
  }

  /** The first value that may be sent to the address: from the environment, from `.env`, or from a saved login. */
  find(request: CredentialRequest): Credential {
    const { name, address, saved } = request;
    // The name is a part of the line that the user is told to paste.
    if (!/^\w+$/.test(name)) return {};
    const file = readEnvFile(this.project);
    const [own, inFile] = [process.env, file].map((each) =>
      Object.hasOwn(each, name) ? each[name] : undefined,
    );
    const found = [
      { value: own, isAllowed: this.allows(request) },
      // An empty variable in the environment also disables the one in `.env`.
      { value: own === '' ? undefined : inFile, isAllowed: this.allowsFromFile(request, file) },
      { value: saved, isAllowed: this.allows(request) },
    ].filter(({ value }) => value);
    const value = found.find(({ isAllowed }) => isAllowed)?.value;
    if (value) return { value };
    return found.length > 0 ? { withheld: howToAllow(name, address) } : {};
  }

  /** Whether the user has named the address for a credential of their own, wherever they keep it. */
  allows(request: CredentialRequest): boolean {
    return this.allowsBy(request, process.env);
  }

  private allowsFromFile(request: CredentialRequest, file: Variables): boolean {
    const { name, service, namedByPipeline } = request;
    const joined = (variable = ''): string => `${process.env[variable] ?? ''} ${file[variable] ?? ''}`.trim();
    const hasHost =
      joined(`${name}_HOSTS`) || (!namedByPipeline && (service?.address || joined(service?.variable)));
    // A key in `.env` with no host named for it is meant for the server that this folder names.
    // That is not so if `.env` is a link, which could point at any file of the user's.
    if (!hasHost && !statIfAny(`${this.project.root}/.env`, lstatSync)?.isSymbolicLink()) return true;
    const variables = [`${name}_HOSTS`, service?.variable].map((each) => [each, joined(each)]);
    return this.allowsBy(request, Object.fromEntries(variables));
  }

  private allowsBy(request: CredentialRequest, variables: Variables): boolean {
    const { name, address } = request;
    const service = this.serviceOf(request);
    if (service && this.typed.includes(withoutLastSlash(address))) return true;
    const usual = (service?.variable && variables[service.variable]) || service?.address;
    return [...listedIn(usual), ...listedIn(variables[`${name}_HOSTS`])].includes(originOf(address));
  }

  /** A variable that only the pipeline names could be any secret of the user's, so it has no default host. */
  private serviceOf({
    name,
    service = {},
    namedByPipeline,
  }: CredentialRequest): CredentialRequest['service'] {
    return namedByPipeline && !this.typed.includes(name) ? undefined : service;
  }
}

export function howToAllow(name: string, address: string): string {
  const origin = originOf(address);
  const hosts = [...listedIn(process.env[`${name}_HOSTS`]), origin].join(',');
  // The user will paste this line into a shell, and a host name can hold shell syntax.
  const quoted = hosts.split(',').map(quoteIfNeeded).join(',');
  return `${name} is not sent to ${origin}, since you have not named that host for it. To allow it: export ${name}_HOSTS=${quoted}`;
}

/** With its scheme and port: on a shared machine, another port is another user's. */
function originOf(address: string): string {
  return URL.canParse(address) ? new URL(address).origin : 'null';
}

function listedIn(text = ''): string[] {
  return text
    .split(/[\s,]+/)
    .map((host) => originOf(host.includes('://') ? host : `https://${host}`))
    .filter((origin) => origin !== 'null');
}

/** The text, its value if it is an assignment, and each value of a map or a query in it. */
function wordsIn(text: string): string[] {
  const parts = text.split(/[\s,"'{}=&]+/).map((part) => percentDecoded(part));
  return [text, text.slice(text.indexOf('=') + 1), ...parts].map(withoutLastSlash);
}

function withoutLastSlash(address: string): string {
  return address.replace(/(?<!\/)\/+$/, '');
}
