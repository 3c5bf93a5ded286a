// The agent's edits. Each is checked, tried from a checkpoint, and kept only if it is not in vain.

import type { Engagement } from '../llm/model-session.js';
import { byMarkers } from '../llm/reply.js';
import { firstError, isClean, rehearse, type Version } from '../repair-session.js';
import { causeOf } from '../search/classify-failure.js';
import { isFurther, isInVain } from '../search/progress.js';
import { Code } from '../syntax/code.js';
import type { Call } from './tool-calls.js';

export class Drafts {
  /** The one that got furthest with an error left. A clean one counts only once it is accepted. */
  best: Version;
  private readonly stack: Version[];
  private readonly vain = new Set<string>();

  constructor(private readonly engagement: Engagement) {
    this.best = engagement.start;
    this.stack = [engagement.start];
  }

  get current(): Version {
    return this.stack.at(-1) ?? this.engagement.start;
  }

  /** Whether edits could help with what is left. A wrong path is worth a look, if there are files. */
  isOpen({ execution, code }: Version = this.current): boolean {
    const { step } = this.engagement.patient;
    const { kind } = causeOf(execution, code);
    const hasFiles = step.files('files').length + step.files('data').length > 0;
    return isClean(execution) || kind === 'code' || (kind === 'data' && hasFiles);
  }

  /** Gives why it was not tried, if it was not. */
  async tryOut(call: Call): Promise<{ version: Version; helps: boolean } | string> {
    const { engagement, current } = this;
    const code = this.changed(call);
    if (typeof code === 'string') return `Nothing was changed: ${code}.`;
    const attempt = JSON.stringify([current.code.cells, code.cells]);
    if (this.vain.has(attempt)) return 'That has been tried, and did not help. Do something else.';
    const objection = engagement.objectionToCode(code);
    if (objection !== undefined) {
      engagement.refuse(objection);
      return `That was refused, because ${objection}.`;
    }
    const reason = call.given.why?.replace(/\s+/g, ' ').trim().slice(0, 800) || 'the model gave no reason';
    const fixes = [...current.fixes, { code, reason, by: 'model' as const }];
    const version = { code, fixes, execution: await rehearse(engagement.patient, code) };
    const helps = isFurther(version, current) || (!isInVain(version, current) && this.isOpen(version));
    if (!helps) this.vain.add(attempt);
    return { version, helps };
  }

  keep(version: Version): void {
    this.stack.push(version);
    if (!isClean(version.execution) && isFurther(version, this.best)) this.best = version;
  }

  /** For a run in a fresh kernel that went otherwise than the rehearsal. */
  correct(version: Version): void {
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

  private changed({ tool, given }: Call): Code | string {
    const { code } = this.current;
    const script = (given.code ?? '').replace(/\r\n?/g, '\n');
    const tidy = (text: string): string => text.replace(/^\s*\n/, '').trimEnd();
    const before = Number(given.before) - 1;
    if (tool !== 'edit' && !(Number.isInteger(before) && before >= 0 && before <= code.cells.length))
      return `there is no cell ${given.before?.slice(0, 20)}`;
    if (tool === 'insert') return code.inserted(before, tidy(script.replace(/^# ?%% cell.*\n?/gm, '')));
    const cell = this.cellAt(given.cell);
    if (cell === undefined) return `there is no code cell ${given.cell?.slice(0, 20)}`;
    if (tool === 'edit') {
      // A model may send several cells, marked as it was shown them.
      const parts = byMarkers(script) ?? new Map([[cell, script]]);
      const stray = [...parts.keys()].find((each) => this.cellAt(String(each + 1)) === undefined);
      if (stray !== undefined) return `there is no code cell ${stray + 1}`;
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
