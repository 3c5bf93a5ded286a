// The study's names for notebooks: {competition}_{user}_{slug}_v{N}_{status}.

export const STATUS_SCHEMA = {
  description:
    'Keeps only these statuses, such as C1: a type (C notebook, S script, O other) and an outcome (0 failed, 1 succeeded, 2 cancelled).',
  type: 'array',
  items: { type: 'string', title: 'a status, such as C1', pattern: '^[CSO][012]$' },
  default: [],
};

export function versionName(
  competition: string,
  user: string,
  slug: string,
  version: number | string,
): string {
  return `${competition}_${user}_${slug}_v${version}`;
}

export function statusIn(name: string): string | undefined {
  return /_([CSO][012])(\.\w+)?$/.exec(name)?.[1];
}

/** The part of a name that a version's notebook, its page and its row in Meta Kaggle have in common. */
export function withoutStatus(name: string): string {
  return name.replace(/(_[CSO][012])?(\.(ipynb|py|html?))?$/, '');
}

/** An empty filter matches every status. */
export function matchesStatus(status: string | undefined, filter: readonly string[]): boolean {
  return filter.length === 0 || filter.includes(status ?? '');
}
