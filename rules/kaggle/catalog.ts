// The rule `kaggle.catalog`: lists the notebooks as rows for a pipeline to fan out over.

import { defineRule } from '../../src/index.js';
import { type NotebookInfo, readInfo } from './study/notebook-info.js';
import { matchesStatus, STATUS_SCHEMA, statusIn, withoutStatus } from './study/notebook-names.js';

interface Settings {
  readonly competition?: string;
  readonly status: readonly string[];
}

export const catalog = defineRule<Settings>({
  description: 'Lists the notebooks, each with its competition, reported score, date and run time',
  revision: 2,
  settings: {
    competition: {
      description: 'The competition of every notebook, in place of the first part of its name.',
      type: 'string',
    },
    status: STATUS_SCHEMA,
  },
  inputs: {
    notebooks: { namesOnly: true, description: 'The notebooks, as a glob; only their names are read.' },
    info: {
      description: "A JSON or CSV file with each notebook's reported score, date and run time.",
      optional: true,
    },
    answers: {
      description:
        'The names of the competitions\' answer files, as in "data/*/prepared/private/*.csv", to tell which have data.',
      namesOnly: true,
      optional: true,
    },
  },
  out: ['notebooks.jsonl'],

  async run(step) {
    const [infoFile] = step.files('info');
    const infos = infoFile ? await readInfo(infoFile) : new Map<string, NotebookInfo>();
    const withData = new Set(step.files('answers').map((file) => file.name.split('/', 1)[0]));
    const byVersion = new Map([...infos].map(([name, info]) => [withoutStatus(name), info]));
    const wanted = step
      .files('notebooks')
      .filter(({ name }) => matchesStatus(statusIn(name), step.settings.status));
    const rows = wanted.map(({ name: file }) => {
      const base = file.slice(file.lastIndexOf('/') + 1);
      const stem = (name: string): string => name.replace(/\.[^.]*$/, '');
      // The study names a notebook {competition}_{user}_{slug}_v{N}_{status}.
      const [named = '', user = null] = stem(base).split('_');
      const competition = step.settings.competition ?? named;
      const info =
        infos.get(file.normalize()) ??
        infos.get(base.normalize()) ??
        byVersion.get(withoutStatus(base.normalize()));
      if (infoFile && !info) step.log(`${infoFile.name} has nothing on ${file}`);
      const { date = null, reported_score = null, run_time = null, datasets = [] } = info ?? {};
      return {
        id: stem(file),
        file,
        competition,
        user,
        has_data: withData.has(competition),
        date,
        reported_score,
        run_time,
        datasets,
      };
    });
    step.write('notebooks.jsonl', rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  },
});
