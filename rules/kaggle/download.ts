// The rule `kaggle.download`: downloads a competition's data, or a data set.

import { defineRule, Fault, type Files } from '../../src/index.js';
import { API_SETTINGS, type ApiSettings, KaggleClient, RequestRefused, SLUG_SCHEMA } from './fetching/api.js';

interface Settings extends ApiSettings {
  readonly competition?: string;
  readonly dataset?: string;
  readonly file?: string;
}

export const download = defineRule<Settings>({
  description: "Downloads a competition's data, or a data set, from Kaggle",
  revision: 1,
  settings: {
    ...API_SETTINGS,
    competition: { ...SLUG_SCHEMA, description: 'The competition whose data to download.' },
    dataset: {
      description: 'The data set to download, as OWNER/NAME, in place of a competition.',
      type: 'string',
      title: 'OWNER/NAME',
      pattern: '^\\w[\\w-]*/\\w[\\w.-]*$',
    },
    file: { ...SLUG_SCHEMA, description: 'The one file of the data set to download.' },
  },
  inputs: {},
  out: ['data'],

  async run(step) {
    const { competition, dataset, file } = step.settings;
    const [ownerSlug, datasetSlug] = dataset?.split('/') ?? [];
    if ((competition === undefined) === (dataset === undefined) || (competition && file))
      throw new Error('give `competition`, or else `dataset` and perhaps one `file` of it');
    const kaggle = new KaggleClient(step, step.settings);
    const path = 'download';
    try {
      if (competition)
        await kaggle.download(
          'competitions.CompetitionApiService/DownloadDataFiles',
          { competitionName: competition },
          path,
        );
      if (ownerSlug && datasetSlug)
        await kaggle.download(
          'datasets.DatasetApiService/DownloadDataset',
          { ownerSlug, datasetSlug, ...(file && { fileName: file }) },
          path,
        );
    } catch (error) {
      if (!(competition && error instanceof RequestRefused && error.status === 403)) throw error;
      throw new Fault(
        `${error.message}. First accept the rules at https://www.kaggle.com/competitions/${competition}/rules`,
      );
    }
    // A single file comes zipped if it is large.
    const name = file ?? competition ?? datasetSlug ?? '';
    const zipped = !/\.(zip|xlsx|npz)$/i.test(name) && (await isZip(step.fs, path));
    step.fs.move(path, `data/${name}${zipped ? '.zip' : ''}`);
  },
});

async function isZip(fs: Files, path: string): Promise<boolean> {
  for await (const start of fs.readStream(path).setEncoding('latin1')) return start.startsWith('PK\x03\x04');
  return false;
}
