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
  /** For an item that is met: what the run showed against it. */
  readonly contradicted?: string;
}

/** `static.json`. */
export interface StaticResult extends Repository, Metadata {
  readonly findings: readonly ChecklistResult[];
  /** The items that are met according to ReProCode's published checks. */
  readonly published: readonly string[];
}

export const STEP_KINDS = ['command', 'examples', 'notebook', 'script', 'tests'] as const;

/** Python code from a document, with the output that the document shows for it. */
export interface Example {
  readonly code: string;
  readonly output?: string;
}

/** It has `commands`, a `notebook` or `examples`. */
export interface PlanStep {
  readonly id: string;
  readonly description: string;
  readonly kind?: (typeof STEP_KINDS)[number];
  readonly working_dir: string;
  readonly commands: readonly string[];
  /** Its path from the repository's root. It runs in its own folder. */
  readonly notebook?: string;
  /** They run one after the other, in one kernel. */
  readonly examples?: readonly Example[];
  /** The README or other document that the step comes from. */
  readonly document?: string;
  /** What that document says that the commands print. */
  readonly stated_output?: string;
  readonly expected_artifacts: readonly string[];
}

/** Something in the repository that a plan does not run. */
export interface LeftOut {
  readonly command: string;
  readonly reason: string;
}

/** `plan.json`. If no plan could be made, it has no steps and `reason` says why. */
export interface Plan {
  readonly env: {
    readonly python?: string;
    /** Installed before the set-up: what the repository needs, and lists in no file. */
    readonly packages?: readonly string[];
    readonly setup_commands: readonly string[];
  };
  readonly steps: readonly PlanStep[];
  readonly source?: 'model' | 'repository' | 'user';
  readonly reason?: string;
  readonly left_out?: readonly LeftOut[];
}

export interface CommandLog {
  readonly command: string;
  readonly cwd: string;
  readonly returncode: number;
  readonly stdout: string;
  readonly stderr: string;
  readonly duration_sec: number;
  /** For a notebook or examples that failed: where, and with what. */
  readonly error?: string;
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
  readonly kind?: PlanStep['kind'];
  readonly document?: string;
  /** For a step that ran to its end. */
  readonly results?: readonly StatedResult[];
}

/** Whether a run gave a result that a document, a notebook's saved outputs or a committed file states. */
export interface StatedResult {
  readonly stated_in: string;
  readonly verdict: 'same' | 'differs' | 'unknown';
  /** The first difference, or what could not be compared. */
  readonly detail: string | null;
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
  /** The packages that the plan added to those that the repository lists. */
  readonly added?: readonly string[];
  /** If something failed: the run on the libraries of the code's date. */
  readonly dated: (LockedRun & { readonly date: string }) | null;
  /** If something failed: the run on today's libraries, after the patch that `revive` made. */
  readonly patched?: (LockedRun & { readonly patch_base64?: string }) | null;
}

/** A run whose packages come from a lock, and not from the repository's own set-up. */
export interface LockedRun {
  readonly log: RunLog | null;
  /** Why there is no log. */
  readonly reason: string | null;
  readonly lock?: string;
  readonly notes?: readonly string[];
  /** By a step's id, the error that `revive` could not get past. The patch has no edits for such a step. */
  readonly unrepaired?: Readonly<Record<string, string>>;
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
