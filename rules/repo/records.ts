// The types of the JSON files that the rules of this pack pass to each other. Plans and logs use ReProCode's
// format.

/** `repository.json`. */
export interface Repository {
  readonly url: string | null;
  /** Null for a folder that is not a git clone. */
  readonly commit: string | null;
  /** The commit's date, as YYYY-MM-DD. */
  readonly date: string | null;
  /** Why it could not be fetched or read. */
  readonly unavailable: string | null;
}

/** `metadata.json`. */
export type Metadata = {
  readonly stars: number | null;
  readonly forks: number | null;
  readonly open_issues: number | null;
  readonly licence: string | null;
  readonly updated_at: string | null;
  /** Why there are no figures from GitHub. */
  readonly note: string | null;
};

export interface ChecklistResult {
  readonly item: string;
  readonly weight: number;
  readonly met: boolean;
  readonly evidence: string | null;
  /** What to change to meet the item. Null if it is met. */
  readonly fix: string | null;
}

/** `static.json`. */
export interface StaticResult extends Repository, Metadata {
  readonly findings: readonly ChecklistResult[];
  /** The items that are met according to ReProCode's published checks. */
  readonly published: readonly string[];
}

export interface PlanStep {
  readonly id: string;
  readonly description: string;
  readonly working_dir: string;
  readonly commands: readonly string[];
  readonly expected_artifacts: readonly string[];
}

/** `plan.json`. If no plan could be made, it has no steps and `reason` says why. */
export interface Plan {
  readonly env: { readonly python?: string; readonly setup_commands: readonly string[] };
  readonly steps: readonly PlanStep[];
  readonly source?: 'model' | 'repository' | 'user';
  readonly reason?: string;
  /** Commands in the README that the plan leaves out. */
  readonly left_out?: readonly { readonly command: string; readonly reason: string }[];
}

export interface CommandLog {
  readonly command: string;
  readonly cwd: string;
  readonly returncode: number;
  readonly stdout: string;
  readonly stderr: string;
  readonly duration_sec: number;
  /** The limit that stopped it, if one did. */
  readonly stopped?: string;
}

export interface StepLog {
  readonly id: string;
  readonly description: string;
  readonly commands: readonly CommandLog[];
  /** Whether each expected artifact existed after the step. */
  readonly artifacts: Readonly<Record<string, boolean>>;
  /** Whether the run wrote each artifact. ReProCode's own logs do not record this. */
  readonly made?: Readonly<Record<string, boolean>>;
}

export interface RunLog {
  readonly env_logs: readonly CommandLog[];
  readonly step_logs: readonly StepLog[];
  readonly python?: string;
}

/** `run.json`. */
export interface RunResult {
  /** Why there is no score. */
  readonly obstacle: { readonly outcome: Exclude<Outcome, 'scored'>; readonly reason: string } | null;
  readonly log: RunLog | null;
  /**
   * A second run, on the packages of the commit's date. It is made if a command failed on today's packages.
   */
  readonly dated: {
    readonly date: string;
    readonly log: RunLog | null;
    readonly reason: string | null;
  } | null;
}

export type Outcome = 'scored' | 'unavailable' | 'could_not_plan' | 'sandbox_failed' | 'not_run';

export interface Paper {
  readonly paper_id: string;
  readonly title: string;
}

/** The results from which one paper's scores are computed. */
export interface PaperResults extends Paper {
  readonly inspection: StaticResult;
  readonly attempt: RunResult;
}

export const NO_METADATA = { stars: null, forks: null, open_issues: null, licence: null, updated_at: null };
export const NO_REPOSITORY = { url: null, commit: null, date: null };

export function unscoredRun(
  outcome: Exclude<Outcome, 'scored'>,
  reason: string,
  log: RunLog | null = null,
): RunResult {
  return { obstacle: { outcome, reason }, log, dated: null };
}
