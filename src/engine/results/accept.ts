// `--accept`: chooses the earlier result to keep under the step's new key.

import { Fault } from '../../errors.js';
import { contentOf, type Fingerprint, holdsFiles, type Result, readResult } from '../../store/results.js';
import { canonicalJson } from '../../text/order.js';
import type { Build } from '../build-state.js';
import { listChanges } from '../keys/explain.js';
import { keyOfCode } from '../keys/general-keys.js';
import type { PreparedStep } from '../keys/prepared-step.js';
import { treesOf } from '../keys/prepared-step.js';
import { idOf } from '../step.js';
import { editsBetween, includesAll } from './result-differences.js';

interface Candidate {
  readonly name: string;
  readonly result: Result;
}

/** The key that the step would have now under another `--set`. */
export type KeyUnder = (set: readonly string[], prepared: PreparedStep) => Promise<string | undefined>;

const SHOWN = 5;

export class AcceptedResultChooser {
  private byStep: Map<string, Candidate[]> | undefined;

  constructor(
    private readonly build: Build,
    private readonly keyUnder: KeyUnder,
  ) {}

  /** The result that differs from the step by the edit alone. Undefined if the step never had one. */
  async choose(prepared: PreparedStep, lastKey: string | undefined): Promise<Result | undefined> {
    const { acceptFrom } = this.build.options;
    const all = this.candidatesOf(prepared, lastKey);
    if (all.length === 0) return undefined;
    const refuse = (why: string, among: readonly Candidate[]): never => {
      const lines = among.slice(0, SHOWN).map((each) => this.describe(each, prepared));
      throw new Fault(
        [
          why,
          ...lines,
          'Choose one with --accept --from KEY, or --from last. Without --accept, the step runs.',
        ].join('\n'),
      );
    };
    if (acceptFrom !== undefined) {
      const [named, other] = all.filter(({ name }) =>
        acceptFrom === 'last' ? name === lastKey : name.startsWith(acceptFrom),
      );
      return named && !other
        ? this.usable([named], prepared)[0]?.result
        : refuse(`--from ${acceptFrom} does not name one of its results. It has:`, all);
    }

    const usable = onePerCode(this.usable(all, prepared), prepared, lastKey);
    const eligible: Candidate[] = [];
    for (const each of usable) if (!(await this.hasOtherValues(each.result, prepared))) eligible.push(each);
    if (eligible.length === 0)
      return refuse(
        'it has no result that was made with these values, so none was accepted. It has:',
        usable,
      );
    const { runner } = prepared;
    const withoutProse = (fingerprint: Fingerprint): Fingerprint =>
      runner ? keyOfCode(fingerprint, runner.input).fingerprint : fingerprint;
    const now = { ...prepared, fingerprint: withoutProse(prepared.fingerprint) };
    const edits = new Map(
      eligible.map((each) => [each, editsBetween(withoutProse(each.result.fingerprint), now, this.build)]),
    );
    const isBeyond = (far: Candidate, near: Candidate): boolean =>
      includesAll(edits.get(far), edits.get(near));
    const nearest = eligible.filter(
      (each) => !eligible.some((other) => isBeyond(each, other) && !isBeyond(other, each)),
    );
    if (new Set(nearest.map(({ result }) => contentOf(result.files))).size > 1)
      return refuse('several of its results could be meant, so none was accepted:', nearest);
    return nearest[0]?.result;
  }

  /** Newest first. */
  private candidatesOf({ step }: PreparedStep, lastKey: string | undefined): Candidate[] {
    const { store } = this.build;
    if (!this.byStep) {
      this.byStep = new Map();
      for (const name of store.names('results')) {
        const result = readResult(store, name);
        if (result) this.byStep.set(result.step, [...(this.byStep.get(result.step) ?? []), { name, result }]);
      }
    }
    const own = this.byStep.get(idOf(step)) ?? [];
    // Its last result may have been made by another step with the same key.
    const last =
      lastKey === undefined || own.some(({ name }) => name === lastKey)
        ? undefined
        : readResult(store, lastKey);
    return [...own, ...(last && lastKey ? [{ name: lastKey, result: last }] : [])].sort((a, b) =>
      b.result.finished.localeCompare(a.result.finished),
    );
  }

  private usable(all: readonly Candidate[], { fingerprint }: PreparedStep): Candidate[] {
    const alike = all.filter(({ result }) => result.fingerprint.fields.out === fingerprint.fields.out);
    if (alike.length === 0) throw new Fault('its last result cannot be accepted, since `out` has changed');
    const whole = alike.filter(({ result }) => result.elsewhere || holdsFiles(this.build.store, result));
    if (whole.length === 0) throw new Fault('its last result cannot be accepted, since its files are gone');
    return whole;
  }

  /**
   * Whether the result was made with another `--set` or host variable. That is a different experiment, and not
   * an edit.
   */
  private async hasOtherValues(
    { fingerprint: { fields }, set }: Result,
    prepared: PreparedStep,
  ): Promise<boolean> {
    const now = prepared.fingerprint.fields;
    const differs = (name: string): boolean => fields[name] !== now[name];
    if (prepared.step.target.env.some(([name, template]) => !template && differs(`env ${name}`))) return true;
    if (set !== undefined)
      return (
        canonicalJson([...set]) !== canonicalJson([...(this.build.options.set ?? [])]) &&
        (await this.keyUnder(set, prepared)) !== prepared.key
      );
    // The result does not record its `--set`, so any value that has changed may have come from one.
    const quoted = (command = ''): string[] => command.match(/'[^']*'/g) ?? [];
    return (
      !includesAll(quoted(now.command), quoted(fields.command)) ||
      Object.keys(fields).some((name) => /^(env|setting|llm|version of) /.test(name) && differs(name))
    );
  }

  private describe({ name, result }: Candidate, prepared: PreparedStep): string {
    const { finished, set, fingerprint } = result;
    const flags = set?.map((each) => ` --set ${each}`).join('');
    const changes = listChanges(fingerprint, prepared.fingerprint, this.build.store, treesOf(prepared)).slice(
      0,
      3,
    );
    return `  ${name.slice(0, 10)}, made ${finished.slice(0, 16).replace('T', ' ')}${flags ? ` with${flags}` : ''}. Since then: ${changes.join('; ') || 'nothing'}`;
  }
}

/** A runner's results that differ only in their prose count as one: the step's last, or else the newest. */
function onePerCode(
  all: readonly Candidate[],
  { runner }: PreparedStep,
  lastKey: string | undefined,
): readonly Candidate[] {
  if (!runner) return all;
  const byCode = new Map<string, Candidate>();
  for (const each of all) {
    const { key } = keyOfCode(each.result.fingerprint, runner.input);
    if (!byCode.has(key) || each.name === lastKey) byCode.set(key, each);
  }
  return [...byCode.values()];
}
