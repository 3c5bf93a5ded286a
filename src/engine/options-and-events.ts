// The options of a build, and the events and report that it gives back.

import type { Usage } from '../llm/budget.js';
import type { TrustOptions } from '../store/cache-origin.js';

export interface BuildOptions extends TrustOptions {
  /** `target` or `target:item`. Default: the pipeline's `default`, or else every target. */
  readonly targets?: readonly string[] | undefined;
  /** Changes to the pipeline, each as `path=value`. */
  readonly set?: readonly string[] | undefined;
  /** How many steps may run at once. Default: the number of processors. */
  readonly jobs?: number | undefined;
  /** Report what would happen, and change nothing. */
  readonly dryRun?: boolean | undefined;
  readonly keepGoing?: boolean | undefined;
  /** Run the steps that `targets` names even if they have a result. */
  readonly force?: boolean | undefined;
  /** Run the steps whose result carries one of these labels again. */
  readonly retry?: readonly string[] | undefined;
  /** Ask the outside world again. */
  readonly refresh?: boolean | undefined;
  readonly offline?: boolean | undefined;
  /** Keep the earlier results of the steps that `targets` names, under their new keys. */
  readonly accept?: boolean | undefined;
  /** Which result to accept: `last`, or the start of its key. */
  readonly acceptFrom?: string | undefined;
  /** A shared cache, in place of the pipeline's: a folder, an HTTP address, `s3://…`, or `none`. */
  readonly remote?: string | undefined;
  /** Upload nothing to it. */
  readonly readOnly?: boolean | undefined;
  /** Fail an `expensive` step that has no result, and do not run it. */
  readonly requireCache?: boolean | undefined;
  /** Build only this share of the items, counted from 1. */
  readonly shard?: { readonly index: number; readonly count: number } | undefined;
  /** False makes the key of every step, even where nothing has changed. Default: true, unless CMBUILD_FAST_PATH is `off`. */
  readonly fastPath?: boolean | undefined;
  readonly unsandboxed?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Puts a step's question to the user. Undefined means that there is no more input. */
  readonly onPrompt?: ((step: string, question: string) => Promise<string | undefined>) | undefined;
  readonly onEvent?: ((event: BuildEvent) => void) | undefined;
}

export type Status = 'ran' | 'restored' | 'fresh' | 'omitted' | 'failed' | 'blocked';

export interface StepReport {
  /** `target`, or `target:item`. */
  readonly id: string;
  readonly status: Status;
  readonly reason: string;
  /** How long it ran. */
  readonly seconds?: number | undefined;
  /** The path of the log of a step that failed. */
  readonly log?: string | undefined;
}

export interface BuildReport {
  readonly ok: boolean;
  readonly counts: Readonly<Record<Status, number>>;
  /** Every step that was not already fresh. */
  readonly steps: readonly StepReport[];
  readonly interrupted?: true;
  /** Present if there were results to upload. */
  readonly remote?: { readonly uploaded: number; readonly not_uploaded: number };
  /** Present if a step asked a model. */
  readonly usage?: Readonly<Usage>;
  /** Present in a dry run, if a step would run. */
  readonly forecast?: Forecast;
}

/** The cost of the steps that would run. An amount is null if there is no basis for any part of it. */
export interface Forecast {
  /** How many steps it covers. */
  readonly steps: number;
  /** These three are present if a step has a model. */
  readonly calls?: Range | null;
  readonly tokens?: Range | null;
  readonly dollars?: Range | null;
  /** The steps' running times, added up. */
  readonly hours: Range | null;
  /** What the amounts leave out. */
  readonly no_basis: readonly ForecastPart[];
  /** What they include on a weak basis. */
  readonly caveats: readonly ForecastPart[];
}

export interface Range {
  readonly expected: number;
  readonly low: number;
  readonly high: number;
  /** Its nominal level is at least this. */
  readonly confidence: number;
}

export interface ForecastPart {
  readonly target: string;
  readonly profile: string | null;
  /** Null if the target's items are not known yet. */
  readonly steps: number | null;
  readonly reason: string;
}

export type BuildEvent =
  | { readonly type: 'planned'; readonly target: string; readonly steps: number }
  | {
      readonly type: 'started';
      readonly target: string;
      readonly id: string;
      readonly lastSeconds: number | undefined;
    }
  /** A rule says what its step is doing now. `id` is empty for work that steps share, such as installing. */
  | { readonly type: 'progress'; readonly id: string; readonly activity: string }
  /** Sent for fresh steps too, except when nothing at all has changed. */
  | { readonly type: 'finished'; readonly target: string; readonly step: StepReport }
  | { readonly type: 'notice'; readonly message: string }
  /** A target that was asked for has this file to show. */
  | { readonly type: 'show'; readonly path: string };

export function noCounts(): Record<Status, number> {
  return { ran: 0, restored: 0, fresh: 0, omitted: 0, failed: 0, blocked: 0 };
}
