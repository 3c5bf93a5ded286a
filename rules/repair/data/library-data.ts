// Fixer: downloads the data of NLTK and spaCy that the author had installed by hand.

import type { Failure, Fix } from '../fixers/fixer.js';
import { isAtLeast } from '../packages/installed-packages.js';
import { replacing } from '../syntax/code.js';
import { PendingEdits } from '../syntax/pending-edits.js';
import { insertingBefore } from './path-edits.js';

const SPACY_RELEASES = 'https://github.com/explosion/spacy-models/releases/download';

export async function* libraryData(failure: Failure): AsyncIterable<Fix> {
  const { code, statements, project } = failure;
  const failing = statements.at(-1);
  if (!failing) return;
  const place = { cell: failing.cell, node: failing.node.ancestors.at(-2) ?? failing.node };
  const pending = new PendingEdits(code);
  const name = (dotted: string): string => pending.nameInCode(dotted, place);
  const message = failure.message.replace(/\p{Cc}\[\d+m/gu, '');
  const isNew = (text: string): boolean =>
    !code.cells.slice(0, place.cell + 1).some((cell) => cell.includes(text));

  const corpus = /^LookupError:[\s\S]*?nltk\.download\('([\w.-]+)'\)/.exec(message)?.[1];
  if (corpus !== undefined && isNew(`download('${corpus}'`) && isNew(`download("${corpus}"`)) {
    pending.edits.push(insertingBefore(place, [`${name('nltk.download')}('${corpus}', quiet=True)`]));
    yield { code: pending.finish(), reason: `NLTK needs its data ${corpus}`, skipsGuards: true };
  }

  const [, asked] = /\[E(?:050|941)\] Can't find model '(\w+)'/.exec(message) ?? [];
  const model = /spacy\.load\("(\w+)"\)/.exec(message)?.[1] ?? asked;
  const minor = /^\d+\.\d+/.exec(project.installed.get('spacy') ?? '')?.[0];
  if (!model || !/^[a-z]{2,3}_\w+_\w+$/.test(model) || !isAtLeast(project.installed, 'spacy', '3')) return;
  // spaCy publishes each model as a wheel for each of its own minor versions.
  const release = `${model}-${minor}.0`;
  if (!isNew(release)) return;
  const lines = [
    `if not ${name('spacy.util.is_package')}('${model}'):`,
    `    model_folder = ${name('os.path.expanduser')}('~/.cache/spacy-models/${release}')`,
    `    if not ${name('os.path.isdir')}(model_folder):`,
    `        model_wheel = ${name('urllib.request.urlopen')}('${SPACY_RELEASES}/${release}/${release}-py3-none-any.whl')`,
    `        ${name('zipfile.ZipFile')}(${name('io.BytesIO')}(model_wheel.read())).extractall(model_folder)`,
    `    ${name('sys.path.append')}(model_folder)`,
  ];
  pending.edits.push(insertingBefore(place, lines));
  if (asked !== model)
    for (const string of code.all('string'))
      if (
        string.node.text.slice(1, -1) === asked &&
        /\bload\($/.test(string.node.source.slice(0, string.node.start))
      )
        pending.edits.push(replacing(string, `'${model}'`));
  yield { code: pending.finish(), reason: `spaCy needs its model ${model}`, skipsGuards: true };
}
