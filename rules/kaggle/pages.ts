// The rule `kaggle.pages`: reads web pages saved from Kaggle. A version's code is in html/, and its main page
// in meta_html/.

import { decodeText, defineRule } from '../../src/index.js';
import { attribute, classesOf, descendantsOf, type Element, elementsOf, textsIn } from '../lib/html.js';
import { writeJson } from '../lib/json.js';
import { namingFileInErrors } from '../lib/loose-values.js';
import { type Cell, writeNotebook } from '../notebook/index.js';
import { SLUG_SCHEMA } from './fetching/api.js';
import type { NotebookInfo } from './study/notebook-info.js';
import { matchesStatus, STATUS_SCHEMA, statusIn } from './study/notebook-names.js';

interface Settings {
  readonly competition?: string;
  readonly status: readonly string[];
}

const MAX_PAGE_BYTES = 200 * 1024 * 1024;
const BROWSER_TIME = /^\w{3} \w{3} \d\d \d{4} \d\d:\d\d:\d\d GMT[+-]\d{4}/;
const NUMBER = /^-?\d[\d,]*(\.\d+)?(e-?\d+)?$/i;
const DURATION = /^(?=\d)(?:(\d+) ?h\s*)?(?:(\d+) ?m\s*)?(?:([\d.]+) ?s)?(?![\w.])/;
/** How many text nodes after a label are searched for its value. */
const MAX_LABEL_DISTANCE = 3;

export const pages = defineRule<Settings>({
  description: "Reads notebooks, and their dates, scores and run times, from Kaggle's saved pages",
  revision: 1,
  settings: {
    competition: {
      ...SLUG_SCHEMA,
      description: 'The competition of every page, in place of the name of its folder.',
    },
    status: STATUS_SCHEMA,
  },
  inputs: {
    pages: { description: 'The folder that holds {competition}/html and {competition}/meta_html.' },
  },
  out: ['notebooks?', 'info.json', 'failed_kernels.txt'],

  async run(step) {
    const infos: Record<string, Pick<NotebookInfo, 'date' | 'reported_score' | 'run_time'>> = {};
    const empty: string[] = [];
    for (const file of step.files('pages')) {
      const [, folder, kind, stem] = /(?:^|([^/]+)\/)(html|meta_html)\/([^/]+)\.html?$/.exec(file.name) ?? [];
      if (!stem || !matchesStatus(statusIn(stem), step.settings.status)) continue;
      const competition = step.settings.competition ?? folder;
      if (competition === undefined)
        throw new Error(`${file.name} is in no competition's folder. Name one under \`with\``);
      if (file.size > MAX_PAGE_BYTES)
        throw new Error(`${file.name} is larger than 200 MiB, the limit for a page`);
      const name = `${competition}_${stem}.ipynb`;
      const elements = await namingFileInErrors(file, async () => elementsOf(decodeText(await file.bytes())));
      const cells = kind === 'html' ? cellsIn(elements) : [];
      if (kind !== 'html') infos[name] = infoIn(elements);
      else if (cells.length === 0) empty.push(`${competition}_${stem}\n`);
      else
        step.write(
          `notebooks/${name}`,
          writeNotebook({ cells, metadata: {}, nbformat: 4, nbformat_minor: 4 }),
        );
    }
    writeJson(step, 'info.json', infos);
    step.write('failed_kernels.txt', empty.join(''));
  },
});

/** Pygments marks each code block with its language. Blocks within Markdown or an output are not cells. */
function cellsIn(elements: readonly Element[]): Cell[] {
  const withClass = (name: RegExp): Element[] =>
    elements.filter((each) => classesOf(each).some((own) => name.test(own)));
  const prose = new Set(
    withClass(/^(rendered_html|jp-RenderedHTMLCommon|output_area|jp-OutputArea)$/).flatMap(descendantsOf),
  );
  return withClass(/^hl-i?python\d?$/)
    .filter((block) => !prose.has(block))
    .map((block) =>
      textsIn(descendantsOf(block).find(({ tagName }) => tagName === 'pre') ?? block)
        .join('')
        .replace(/\n$/, ''),
    )
    .filter((source) => source.trim() !== '')
    .map((source) => ({ cell_type: 'code', source, metadata: {}, execution_count: null, outputs: [] }));
}

/** Finds values by their visible labels, since CSS class names change with each release of Kaggle's site. */
function infoIn(elements: readonly Element[]): Pick<NotebookInfo, 'date' | 'reported_score' | 'run_time'> {
  const [time] = elements.flatMap(
    (element) => BROWSER_TIME.exec(attribute(element, 'title') ?? '')?.[0] ?? [],
  );
  const texts = elements
    .slice(0, 1)
    .flatMap(textsIn)
    .map((text) => text.trim())
    .filter(Boolean);
  const valueAfter = (label: RegExp, value: RegExp): RegExpExecArray | undefined =>
    texts
      .flatMap((text, at) => (label.test(text) ? texts.slice(at + 1, at + 1 + MAX_LABEL_DISTANCE) : []))
      .map((text) => value.exec(text) ?? undefined)
      .find((found) => found?.[0]);
  const score = valueAfter(/^private score:?$/i, NUMBER)?.[0];
  const [duration, hours = 0, minutes = 0, seconds = 0] = valueAfter(/^run( ?time)?:?$/i, DURATION) ?? [];
  return {
    date: (time && new Date(time).toJSON()?.slice(0, 10)) ?? null,
    reported_score: score === undefined ? null : Number(score.replaceAll(',', '')),
    run_time: duration === undefined ? null : 3600 * Number(hours) + 60 * Number(minutes) + Number(seconds),
  };
}
