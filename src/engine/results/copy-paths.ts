// Where a step's `copy_to` puts each of its files.

import { PipelineError } from '../../errors.js';
import { renderText } from '../../pipeline/expressions/template.js';
import { normalisePath } from '../../pipeline/glob.js';
import { type FileEntry, isFolderEntry } from '../../store/digest.js';
import { type Project, sourcePath } from '../../store/project.js';
import { suggest } from '../../text/suggest.js';
import type { Copy } from '../sources/source-view.js';
import { idOf, lookUp, type Step } from '../step.js';

/** With `strict`, it is an error that the result lacks what is to be copied. */
export function copiesOf(step: Step, result: readonly FileEntry[], project: Project, strict = true): Copy[] {
  const files = result.filter((file) => !isFolderEntry(file));
  return step.target.copies.flatMap(({ from, to, where }) => {
    const render = (template: typeof from): string =>
      renderText(template, (lookup) => lookUp(step.values, lookup));
    const [source, destination] = [normalisePath(render(from)), render(to)];
    const refuse = (message: string, fix: string): never => {
      throw new PipelineError([{ message, fix, place: where() }]);
    };
    const chosen = files.filter(({ path }) => `${path}/`.startsWith(`${source}/`));
    if (strict && chosen.length === 0 && !step.target.out.some(({ optional }) => optional))
      refuse(
        `${idOf(step)} left no ${source} to copy`,
        suggest(
          source,
          files.map(({ path }) => path),
        ),
      );
    return chosen.map((file) => {
      const within =
        file.path === source && destination.endsWith('/')
          ? `/${source.split('/').at(-1)}`
          : file.path.slice(source.length);
      const path = sourcePath(project, normalisePath(destination + within));
      if (/^(outputs|cache)\//.test(path))
        refuse(`${path} is in a folder of cmbuild's own`, 'Copy it elsewhere.');
      return { step, file, to: path, where };
    });
  });
}
