// The model profiles of one step.

import { isRecord } from '../../api/value.js';
import { messageOf, PipelineError } from '../../errors.js';
import { type Profile, readProfile, type UsualUrl } from '../../llm/profile.js';
import { fieldOf, renderValue, textOf } from '../../pipeline/expressions/template.js';
import { withoutLogins } from '../../text/logins.js';
import { suggest } from '../../text/suggest.js';
import type { Build } from '../build-state.js';
import { lookUp, type Step } from '../step.js';

const NO_FIELDS: Readonly<Record<string, never>> = {};

/** By role. It needs no result of an earlier step. */
export function profilesOf({ target, values }: Step, build: Build): Readonly<Record<string, Profile>> {
  if (!target.profile) return NO_FIELDS;
  const rendered = renderValue(target.profile, (lookup) => lookUp(values, lookup));
  const [names, profiles] = [fieldOf(rendered, 'names'), fieldOf(rendered, 'profiles')];
  const refuse = (message: string, fix?: string): never => {
    throw new PipelineError([{ message, fix, place: target.where() }]);
  };
  const read = (name: string): Profile => {
    const fields = fieldOf(profiles, name);
    if (!isRecord(fields))
      return refuse(`there is no model profile "${name}"`, suggest(name, Object.keys(profiles ?? {})));
    try {
      return readProfile(name, fields, () => usualUrl(build));
    } catch (error) {
      return refuse(`in the model profile "${name}", ${messageOf(error)}`);
    }
  };
  const named = Object.entries(isRecord(names) ? names : NO_FIELDS).filter(([, name]) => name !== 'none');
  return Object.fromEntries(named.map(([role, name]) => [role, read(textOf(name))]));
}

/** The lock gives the address to a clone that has none, and to `verify` always, so that they get the author's keys. */
function usualUrl({ sources, lockFile, options, verifying }: Build): UsualUrl {
  const own = sources.variable('OPENAI_BASE_URL') || undefined;
  const locked = options.refresh || (own && !verifying) ? undefined : lockFile.read()?.openai_base_url;
  const isOwn = locked === undefined || locked === (own ? withoutLogins(own) : null);
  return { url: isOwn ? own : (locked ?? undefined), isOnlyLocked: !isOwn };
}
