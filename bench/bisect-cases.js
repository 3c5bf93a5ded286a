// Known changes in libraries, each with the release notes that announce it. `heldOut` cases were first run
// after the search was final.

const PANDAS = 'https://pandas.pydata.org/docs/whatsnew';
const NUMPY = 'https://numpy.org/doc/stable/release';
const SCIPY = 'https://docs.scipy.org/doc/scipy/release';

/** `changes` are the right answer: the package, the last release with the old result, the next, and the cell. */
export const CASES = {
  'datetime-unit': {
    date: '2023-01-15',
    cells: [
      'import pandas as pd',
      "times = pd.to_datetime(pd.Series(['2020-01-01 12:00', '2020-01-02 12:00']))\nseconds = list(times.astype('int64') // 10**9)",
      'print(seconds)',
    ],
    changes: [['pandas', '2.3.3', '3.0.0', 2]],
    notes: `${PANDAS}/v3.0.0.html`,
  },
  'value-counts': {
    date: '2021-05-15',
    cells: [
      "import pandas as pd\npets = pd.DataFrame({'kind': ['cat', 'dog', 'cat']})",
      "print(pets.kind.value_counts().reset_index()['index'].tolist())",
    ],
    changes: [['pandas', '1.5.3', '2.0.0', 2]],
    notes: `${PANDAS}/v2.0.0.html`,
  },
  'uint8-sum': {
    date: '2021-05-15',
    cells: [
      'import time\nimport numpy as np',
      "began = time.perf_counter()\ntotal = int(sum(np.array([200, 180, 90], dtype=np.uint8)))\nprint(total)\nprint('took', time.perf_counter() - began, 's')",
    ],
    changes: [['numpy', '1.26.4', '2.0.0', 2]],
    notes: `${NUMPY}/2.0.0-notes.html`,
  },
  'float-alias': {
    date: '2021-05-15',
    cells: ['import numpy as np', 'print(np.zeros(3, dtype=np.float).sum())'],
    changes: [['numpy', '1.23.5', '1.24.0', 2]],
    notes: `${NUMPY}/1.24.0-notes.html`,
  },
  'mode-keepdims': {
    date: '2021-05-15',
    cells: ['from scipy import stats', 'print(stats.mode([3, 1, 3, 2])[0][0])'],
    changes: [['scipy', '1.10.1', '1.11.0', 2]],
    notes: `${SCIPY}/1.11.0-notes.html`,
  },
  'under-pandas': {
    date: '2023-01-15',
    cells: [
      "import pandas as pd\nlevels = pd.Series([200, 180], dtype='uint8')",
      'brighter = int(levels.iloc[0] + 100)\nprint(brighter)',
    ],
    changes: [['numpy', '1.26.4', '2.0.0', 2]],
    notes: `${NUMPY}/2.0.0-notes.html`,
  },
  'sample-of-set': {
    date: '2021-05-15',
    cells: ['import random\nimport numpy as np', 'print(np.sum(random.sample({1, 2, 3}, 3)))'],
    changes: [['python', '3.10', '3.11', 2]],
    notes: 'https://docs.python.org/3/library/random.html#random.sample',
  },
  'two-changes': {
    date: '2023-01-15',
    cells: [
      'import numpy as np, pandas as pd',
      'total = int(sum(np.array([200, 180, 90], dtype=np.uint8)))\nprint(total)',
      "rows = pd.DataFrame({'a': [1, 1, 2, 2], 'b': [5, 6, 7, 8]})\nprint(rows.groupby('a').nth(1).index.tolist())",
    ],
    changes: [
      ['pandas', '1.5.3', '2.0.0', 3],
      ['numpy', '1.26.4', '2.0.0', 2],
    ],
    notes: `${PANDAS}/v2.0.0.html`,
  },
  'mann-whitney': {
    heldOut: true,
    date: '2021-05-15',
    cells: [
      'from scipy.stats import mannwhitneyu',
      'p = mannwhitneyu([1, 2, 3, 5, 8], [4, 6, 7, 9, 10]).pvalue\nprint(p)',
    ],
    changes: [['scipy', '1.6.3', '1.7.0', 2]],
    notes: `${SCIPY}/1.7.0-notes.html`,
  },
  'simps-removed': {
    heldOut: true,
    date: '2023-01-15',
    cells: ['from scipy.integrate import simps', 'print(simps([1, 4, 9]))'],
    changes: [['scipy', '1.13.1', '1.14.0', 1]],
    notes: `${SCIPY}/1.14.0-notes.html`,
  },
  'pca-signs': {
    heldOut: true,
    date: '2023-01-15',
    cells: [
      'from sklearn.decomposition import PCA\npoints = [[0, 0], [9, 4], [10, 6], [11, 5], [10, 4]]',
      'axis = PCA(1).fit(points).components_[0]\nprint(axis)',
    ],
    changes: [['scikit-learn', '1.4.2', '1.5.0', 2]],
    notes: 'https://scikit-learn.org/stable/whats_new/v1.5.html',
  },
  'adjacency-product': {
    heldOut: true,
    date: '2021-05-15',
    cells: [
      'import networkx as nx\nimport matplotlib.pyplot as plt\nimport scipy',
      'A = nx.adjacency_matrix(nx.path_graph(4))',
      'plt.bar(range(4), (A * A).diagonal());',
    ],
    changes: [['networkx', '2.8.8', '3.0', 3]],
    notes: 'https://networkx.org/documentation/stable/release/migration_guide_from_2.x_to_3.0.html',
  },
};
