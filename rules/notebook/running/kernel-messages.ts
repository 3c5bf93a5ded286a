// A kernel's messages, turned into cells' outputs and a plain log.

import { isRecord, printable } from '../../../src/index.js';
import type { Json } from '../../lib/json.js';
import { joinLines } from '../../lib/loose-values.js';

/** A notebook that prints more than this keeps running, but the rest of its output is dropped. */
const OUTPUT_MIB = 32;

export class OutputCollector {
  private outputs: Json[] = [];
  private readonly displays = new Map<string, { outputs: Json[]; output: Json }>();
  private clearing = false;
  private size = 0;
  private readonly dropped: Json;

  constructor(
    private readonly log: (text: string) => void,
    private readonly mebibytes = OUTPUT_MIB,
  ) {
    const text = `[cmbuild kept no more output: the limit is ${mebibytes} MiB]\n`;
    this.dropped = { output_type: 'stream', name: 'stderr', text };
  }

  /** Gives the list that the next cell's outputs go into. */
  beginCell(): readonly Json[] {
    this.outputs = [];
    this.clearing = false;
    return this.outputs;
  }

  onMessage(kind: string, content: Json): void {
    if (kind === 'clear_output') {
      this.clearing = true;
      if (content.wait) return;
    }
    if (this.clearing && kind !== 'update_display_data') {
      this.size -= JSON.stringify(this.outputs.splice(0)).length - 2;
      this.clearing = false;
    }
    const output = outputOf(kind, content);
    if (!output) return;
    const id = isRecord(content.transient) ? String(content.transient.display_id) : undefined;
    if (kind === 'update_display_data') this.update(id, output);
    else if (
      this.size <= this.mebibytes * 2 ** 20 ||
      (kind === 'error' && JSON.stringify(output).length < 100_000)
    )
      this.add(output, id);
    else if (this.outputs.at(-1) !== this.dropped) this.outputs.push(this.dropped);
  }

  private add(output: Json, id: string | undefined): void {
    this.size += JSON.stringify(output).length;
    const text = textOf(output);
    if (text !== '') this.log(printable(text));
    const last = this.outputs.at(-1);
    if (output.output_type === 'stream' && last?.output_type === 'stream' && last.name === output.name) {
      this.outputs[this.outputs.length - 1] = { ...last, text: `${last.text}${output.text}` };
    } else this.outputs.push(output);
    if (id !== undefined) this.displays.set(id, { outputs: this.outputs, output });
  }

  private update(id: string | undefined, output: Json): void {
    const shown = this.displays.get(id ?? '');
    const index = shown?.outputs.indexOf(shown.output) ?? -1;
    if (shown && index >= 0) shown.outputs[index] = shown.output = output;
  }
}

function outputOf(kind: string, content: Json): Json | undefined {
  const {
    name = 'stdout',
    text = '',
    data = {},
    metadata = {},
    ename = '',
    evalue = '',
    traceback = [],
    execution_count = null,
  } = content;
  if (kind === 'stream') return { output_type: kind, name, text };
  if (kind === 'error') return { output_type: kind, ename, evalue, traceback };
  if (kind === 'execute_result') return { output_type: kind, execution_count, data, metadata };
  return kind === 'clear_output' ? undefined : { output_type: 'display_data', data, metadata };
}

function textOf({ text, traceback, data }: Json): string {
  if (Array.isArray(traceback)) return `${traceback.join('\n')}\n`;
  return isRecord(data) ? `${joinLines(data['text/plain'])}\n` : joinLines(text);
}
