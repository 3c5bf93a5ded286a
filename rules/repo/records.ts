// The JSON files that the rules of this pack hand to each other. Plans and logs have ReProCode's form.

/** `repository.json`. */
export interface Repository {
  readonly url: string | null;
  /** Null for a folder that is no clone. */
  readonly commit: string | null;
  /** Of the commit, as YYYY-MM-DD. */
  readonly date: string | null;
  /** Why it could not be had. */
  readonly unavailable: string | null;
}

/** `metadata.json`. */
export type Metadata = {
  readonly stars: number | null;
  readonly forks: number | null;
  readonly open_issues: number | null;
  readonly licence: string | null;
  readonly updated_at: string | null;
  /** Why GitHub said nothing. */
  readonly note: string | null;
};

export interface Finding {
  readonly item: string;
  readonly weight: number;
  readonly met: boolean;
  readonly evidence: string | null;
  /** The change that would earn it. */
  readonly fix: string | null;
}

/** `static.json`. */
export interface Inspection extends Repository, Metadata {
  readonly findings: readonly Finding[];
  /** The items that it meets by the paper's tests. */
  readonly published: readonly string[];
}

export interface PlanStep {
  readonly id: string;
  readonly description: string;
  readonly working_dir: string;
  readonly commands: readonly string[];
  readonly expected_artifacts: readonly string[];
}

/** `plan.json`. One with no steps could not be made, for `reason`. */
export interface Plan {
  readonly env: { readonly python?: string; readonly setup_commands: readonly string[] };
  readonly steps: readonly PlanStep[];
  readonly source?: 'model' | 'repository' | 'user';
  readonly reason?: string;
  /** Commands of the README that are not in it. */
  readonly left_out?: readonly { readonly command: string; readonly reason: string }[];
}

export interface CommandLog {
  readonly command: string;
  readonly cwd: string;
  readonly returncode: number;
  readonly stdout: string;
  readonly stderr: string;
  readonly duration_sec: number;
  /** The limit at which it was ended. */
  readonly stopped?: string;
}

export interface StepLog {
  readonly id: string;
  readonly description: string;
  readonly commands: readonly CommandLog[];
  /** Whether each was there afterwards. */
  readonly artifacts: Readonly<Record<string, boolean>>;
  /** Whether the run wrote each. The paper's logs do not say. */
  readonly made?: Readonly<Record<string, boolean>>;
}

export interface Log {
  readonly env_logs: readonly CommandLog[];
  readonly step_logs: readonly StepLog[];
  readonly python?: string;
}

/** `run.json`. */
export interface Attempt {
  /** Why there is no score. */
  readonly obstacle: { readonly outcome: Exclude<Outcome, 'scored'>; readonly reason: string } | null;
  readonly log: Log | null;
  /** A second run, on the packages of the commit's date, where something failed on today's. */
  readonly dated: { readonly date: string; readonly log: Log | null; readonly reason: string | null } | null;
}

export type Outcome = 'scored' | 'unavailable' | 'could_not_plan' | 'sandbox_failed' | 'not_run';

export interface Paper {
  readonly paper_id: string;
  readonly title: string;
}

/** All that is known of one paper. */
export interface Dossier extends Paper {
  readonly inspection: Inspection;
  readonly attempt: Attempt;
}

export const NO_METADATA = { stars: null, forks: null, open_issues: null, licence: null, updated_at: null };
export const NO_REPOSITORY = { url: null, commit: null, date: null };

export function stopped(
  outcome: Exclude<Outcome, 'scored'>,
  reason: string,
  log: Log | null = null,
): Attempt {
  return { obstacle: { outcome, reason }, log, dated: null };
}
