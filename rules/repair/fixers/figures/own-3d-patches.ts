// Fixer: updates a patch of the code's own, such as an arrow, that projects itself onto 3D axes.

import { modulesOf } from '../../project.js';
import { type Code, inserting, replacing } from '../../syntax/code.js';
import type { Failure, Fix } from '../fixer.js';

const REASON = 'Matplotlib 3.5: a patch on 3D axes gives its depth, and takes the projection from the axes';
/** Such patches used to be drawn over the rest. */
const METHOD = ['def do_3d_projection(self, renderer=None):', "    return float('-inf')"];

export async function* own3dPatches({ code, message, project }: Failure): AsyncIterable<Fix> {
  const name = /'(\w+)' object has no attribute 'do_3d_projection'/.exec(message)?.[1];
  if (name === undefined || code.path !== undefined) return;
  for (const file of [code, ...modulesOf(project, code)]) {
    const edited = withMethod(file, name);
    if (edited) yield { code: code.withModule(edited), reason: REASON };
  }
}

function withMethod(code: Code, name: string): Code | undefined {
  const edits = code.all('class_definition').flatMap(({ cell, node }) => {
    const last = node.child('body')?.parts.at(-1);
    if (node.child('name')?.text !== name || !last || node.text.includes('do_3d_projection')) return [];
    const matrices = node.all('attribute').filter(({ text }) => text === 'renderer.M');
    const lineEnd = `${last.source}\n`.indexOf('\n', last.end - 1);
    return [
      ...matrices.map((each) => replacing({ cell, node: each }, 'self.axes.M')),
      inserting(cell, lineEnd, `\n${METHOD.map((line) => `\n${last.indent}${line}`).join('')}`),
    ];
  });
  return edits.length > 0 ? code.edited(edits) : undefined;
}
