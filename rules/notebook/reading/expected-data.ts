// Data that a notebook expects to find, other than its own files.

/** Names in code that make NLTK load a corpus, each with the corpus's id for `nltk.download`. */
const NLTK_USES: readonly (readonly [RegExp, string])[] = [
  [/\b(word|sent)_tokenize\b/, 'punkt'],
  [/\bpos_tag\b/, 'averaged_perceptron_tagger'],
  [/\bWordNetLemmatizer\b/, 'wordnet'],
  [/\bnltk\.sentiment\b/, 'vader_lexicon'],
  [/\bne_chunk\b/, 'maxent_ne_chunker'],
];
const INPUT_FOLDER = /(?:\.\.|\/kaggle)\/input\/([\w-]+)(?=[/'"])/g;
/** Folders within a competition's own data, which older notebooks reach without its name. */
const OWN_FOLDER = /^(train|test|images?|jpeg|tfrecords|sample_?submission)([\d_]\w*)?$/i;

export function nltkCorpora(code: string): string[] {
  if (!code.includes('nltk')) return [];
  const listed = (pattern: RegExp): string[] =>
    [...code.matchAll(pattern)].flatMap(
      ([, list = '']) => list.replace(/\sas\s+\w+/g, '').match(/[\w.-]+/g) ?? [],
    );
  const corpora = [
    ...listed(/\bnltk\.download\(\s*(['"][^'"]*['"]|\[[^[\]]*\])/g),
    ...listed(/\bnltk\.downloader((?:[ \t]+\w[\w.-]*)+)/g),
    ...[
      ...listed(/\bfrom\s+nltk\.corpus\s+import\s+(\([^()]*\)|[\w, ]+)/g),
      ...listed(/\bnltk\.corpus\.(\w+)/g),
    ].filter((name) => /^[a-z]/.test(name) && name !== 'reader'),
    ...NLTK_USES.filter(([pattern]) => pattern.test(code)).map(([, corpus]) => corpus),
  ];
  return [...new Set(corpora)].sort();
}

/** Kaggle data sets that the code reads, besides the competition's. */
export function outsideDatasets(code: string, competition: string | undefined): string[] {
  const folders = [...code.matchAll(INPUT_FOLDER)].map(([, folder = '']) => folder);
  return [...new Set(folders)].filter((folder) => folder !== competition && !OWN_FOLDER.test(folder)).sort();
}
