// What a model was told and did during a repair, as blocks for the web view.

import type { Block } from '../../../src/index.js';
import { code, folded, plain, prose, section } from '../../lib/views.js';
import type { Transcript } from '../llm/transcript.js';

export function transcriptBlocks({ opening, steps, ending }: Transcript): Block[] {
  const calls = steps.map(({ asked, said, tool, arguments: { code: written, ...rest }, result }, at) => {
    const given = Object.entries(rest).filter(([, value]) => value && value !== said);
    return section(`${at + 1}. ${tool || 'no call'}`, [
      ...(asked === undefined ? [] : [folded('What it was asked', [code(asked)])]),
      ...(said.trim() ? [prose(said)] : []),
      ...(given.length > 0 ? [{ kind: 'facts', facts: given } as const] : []),
      ...(written === undefined ? [] : [code(written)]),
      ...(result.trim()
        ? [plain(asked === undefined ? 'It was told' : 'What came of it', [code(result, 'quiet')])]
        : []),
    ]);
  });
  return [folded('What it was shown first', [code(opening)]), ...calls, prose(ending)];
}
