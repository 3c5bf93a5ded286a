// The agent's edits. Each is checked by the guards, run from a checkpoint, and kept only if it helps.

import type { ModelSession } from '../llm/model-session.js';
import { splitByMarkers } from '../llm/reply.js';
import { firstError, isClean, runFromCheckpoint, type Version } from '../repair-session.js';
import { classifyFailure } from '../search/classify-failure.js';
import { isFurther, isNoImprovement } from '../search/progress.js';
import { Code } from '../syntax/code.js';
import type { Call } from './tool-calls.js';

export class TrialEdits {
  /** The failing version that ran furthest. One without errors counts only once `finish` accepts it. */
  best: Version;
  private readonly stack: Version[];
  private readonly unhelpful = new Set<string>();

  constructor(private readonly modelSession: ModelSession) {
    this.best = modelSession.start;
    this.stack = [modelSession.start];
  }

  get current(): Version {
    return this.stack.at(-1) ?? this.modelSession.start;
  }

  /** Whether an edit could remove the remaining error. A missing file counts if there are input files: its path may be wrong. */
  isFixable({ execution, code }: Version = this.current): boolean {
    const { step } = this.modelSession.session;
    const { kind } = classifyFailure(execution, code);
    const hasFiles = step.files('files').length + step.files('data').length > 0;
    return isClean(execution) || kind === 'code' || (kind === 'data' && hasFiles);
  }

  /** A string is the reason why the edit was not tried. */
  async attempt(call: Call): Promise<{ version: Version; helps: boolean } | string> {
    const { modelSession, current } = this;
    const code = this.applyCall(call);
    if (typeof code === 'string') return `Nothing was changed: ${code}.`;
    const attempt = JSON.stringify([current.code.cells, code.cells]);
    if (this.unhelpful.has(attempt)) return 'That has been tried, and did not help. Do something else.';
    const violation = modelSession.checkCode(code);
    if (violation !== undefined) {
      modelSession.refuse(violation);
      return `That was refused, because ${violation}.`;
    }
    const reason = call.args.why?.replace(/\s+/g, ' ').trim().slice(0, 800) || 'the model gave no reason';
    const fixes = [...current.fixes, { code, reason, by: 'model' as const }];
    const version = { code, fixes, execution: await runFromCheckpoint(modelSession.session, code) };
    const helps =
      isFurther(version, current) || (!isNoImprovement(version, current) && this.isFixable(version));
    if (!helps) this.unhelpful.add(attempt);
    return { version, helps };
  }

  keep(version: Version): void {
    this.stack.push(version);
    if (!isClean(version.execution) && isFurther(version, this.best)) this.best = version;
  }

  /** Records the run in a fresh kernel, whose outcome may differ from that of the run from a checkpoint. */
  replaceCurrent(version: Version): void {
    this.stack.splice(-1, 1, version);
  }

  undo(): boolean {
    if (this.stack.length === 1) return false;
    const undone = this.stack.pop();
    if (undone === this.best)
      this.best = this.stack.reduce((best, each) =>
        !isClean(each.execution) && isFurther(each, best) ? each : best,
      );
    return true;
  }

  /** The index of a code cell, from its number as the model wrote it. */
  cellAt(number: string | undefined): number | undefined {
    const index = Number(number) - 1;
    return this.current.execution.notebook.cells[index]?.cell_type === 'code' ? index : undefined;
  }

  get failing(): number | undefined {
    return firstError(this.current.execution)?.cell;
  }

  private applyCall({ tool, args }: Call): Code | string {
    const { code } = this.current;
    const script = (args.code ?? '').replace(/\r\n?/g, '\n');
    const tidy = (text: string): string => text.replace(/^\s*\n/, '').trimEnd();
    const before = Number(args.before) - 1;
    if (tool !== 'edit' && !(Number.isInteger(before) && before >= 0 && before <= code.cells.length))
      return `there is no cell ${args.before?.slice(0, 20)}`;
    if (tool === 'insert') return code.inserted(before, tidy(script.replace(/^# ?%% cell.*\n?/gm, '')));
    const cell = this.cellAt(args.cell);
    if (cell === undefined) return `there is no code cell ${args.cell?.slice(0, 20)}`;
    if (tool === 'edit') {
      // A model may send several cells, marked as it was shown them.
      const parts = splitByMarkers(script) ?? new Map([[cell, script]]);
      const unknownCell = [...parts.keys()].find((each) => this.cellAt(String(each + 1)) === undefined);
      if (unknownCell !== undefined) return `there is no code cell ${unknownCell + 1}`;
      const cells = code.cells.map((old, each) => {
        const text = tidy(parts.get(each) ?? old);
        return text.trim() === old.trim() ? old : text;
      });
      return cells.some((text, each) => text !== code.cells[each])
        ? new Code(cells, code)
        : 'that is the code which the cell has';
    }
    if (before === cell || before === cell + 1) return 'the cell is there already';
    const others = code.cells.flatMap((_text, index) => (index === cell ? [] : index));
    return code.reordered(others.toSpliced(before > cell ? before - 1 : before, 0, cell));
  }
}
