// Joins the locks of a project's entries into as few as their versions allow.

import { canonicalName } from '../../python/index.js';

export interface SharedLock<User> {
  readonly lock: string;
  readonly users: readonly User[];
}

/** Each user is in one group. The group with the most users comes first. */
export function shareLocks<User>(locks: ReadonlyMap<User, string>): SharedLock<User>[] {
  const groups: { lock: string; users: User[] }[] = [];
  for (const [user, lock] of locks) {
    const group = groups.find((each) => fitTogether(each.lock, lock));
    if (group) {
      group.lock = joined(group.lock, lock);
      group.users.push(user);
    } else groups.push({ lock, users: [user] });
  }
  return groups.sort((a, b) => b.users.length - a.users.length);
}

/** Whether they have the same Python, and agree on every package that both have. */
function fitTogether(a: string, b: string): boolean {
  const [ours, theirs] = [linesByName(a), linesByName(b)];
  return [...ours].every(([name, lines]) => (theirs.get(name) ?? lines) === lines);
}

/** A package has several lines if its version depends on the platform. */
function linesByName(lock: string): Map<string, string> {
  const found = new Map<string, string>();
  for (const line of lock.split('\n').sort()) {
    const name = line.startsWith('# python:') ? '#' : nameIn(line);
    if (name !== '') found.set(name, `${found.get(name) ?? ''}${line}\n`);
  }
  return found;
}

function nameIn(line: string): string {
  return canonicalName(/^\w[\w.-]*/.exec(line)?.[0] ?? '');
}

/** If one holds all of the other, it is kept as it is, since it may be installed already. */
function joined(a: string, b: string): string {
  const [ours = [], theirs = []] = [a, b].map((lock) => [...new Set(lock.split('\n').filter(Boolean))]);
  const all = [...new Set([...ours, ...theirs])];
  if (all.length === ours.length) return a;
  if (all.length === theirs.length) return b;
  const pins = all
    .filter(nameIn)
    .sort((x, y) => Number(nameIn(x) > nameIn(y)) - Number(nameIn(x) < nameIn(y)));
  return `${[...all.filter((line) => !nameIn(line)), ...pins].join('\n')}\n`;
}
