# Old calls, each with a regular expression that a right repair matches. Both were written by a model, from
# its memory of the libraries, before either part was run. docs/catalogue.md has the results.
requirements:
  [
    ipykernel,
    imbalanced-learn,
    lightgbm,
    matplotlib,
    networkx,
    nltk,
    opencv-python-headless,
    pandas,
    plotly,
    scikit-image,
    seaborn,
    sympy,
    xarray,
  ]
setup: |
  import numpy as np, pandas as pd, networkx as nx, matplotlib.pyplot as plt
  X = np.random.RandomState(0).rand(60, 4); y = (np.arange(60) < 20).astype(int)
  image = np.random.RandomState(0).rand(32, 32); rgb = np.dstack([image] * 3); grey = (image * 255).astype('uint8')
  g = nx.path_graph(4); df = pd.DataFrame(X, columns=list('abcd'))
develop:
  - [
      "from imblearn.over_sampling import SMOTE; SMOTE(ratio=1.0).fit_sample(X, y)",
      'sampling_strategy=1.0\).fit_resample',
    ]
  - [
      "from imblearn.ensemble import BalancedBaggingClassifier as B; B(base_estimator=None)",
      'B\((estimator=None)?\)',
    ]
  - ["from imblearn.over_sampling import SMOTE; SMOTE(n_jobs=2)", 'SMOTE\(\)']
  - ["from skimage.feature import greycomatrix; greycomatrix(grey, [1], [0])", graycomatrix]
  - ["from skimage.measure import compare_ssim; compare_ssim(grey, grey)", structural_similarity]
  - ["from skimage import draw; draw.circle(5, 5, 3)", 'disk\(\(5, 5\), 3']
  - ["from skimage.transform import rescale; rescale(rgb, 0.5, multichannel=True)", channel_axis=-1]
  - ["from skimage import morphology; morphology.erosion(grey, selem=np.ones((3, 3)))", footprint=]
  - ["from skimage import color; color.rgb2grey(rgb)", rgb2gray]
  - [
      "import lightgbm as lgb; lgb.train({'verbose': -1}, lgb.Dataset(X, y), 3, valid_sets=[lgb.Dataset(X, y)], early_stopping_rounds=2, verbose_eval=1)",
      'early_stopping\(2\).*log_evaluation\(1\)',
    ]
  - ["nx.to_scipy_sparse_matrix(g)", to_scipy_sparse_array]
  - ["g.number_of_selfloops()", 'nx.number_of_selfloops\(g\)']
  - ["nx.OrderedGraph()", "nx.Graph"]
  - ["nx.node_link_data(g, link='e')", edges=]
  - ["import seaborn as sns; sns.factorplot(x='a', data=df)", catplot]
  - ["import seaborn as sns; sns.lmplot(x='a', y='b', data=df, size=3)", height=3]
  - ["import seaborn as sns; sns.scatterplot(df.a, df.b)", "x=df.a, y=df.b"]
  - ["df.a.iteritems()", '\.items\(']
  - ["df.to_csv(line_terminator=';')", lineterminator=]
  - ["plt.hist(y, normed=True)", density=True]
  - ["plt.figure().gca().set_axis_bgcolor('r')", set_facecolor]
  - ["from sklearn.linear_model import SGDClassifier; m = SGDClassifier(loss='log'); m.fit(X, y)", log_loss]
  - ["from scipy import integrate; integrate.simps(y)", simpson]
  - ["import cv2; cv2.CV_AA", LINE_AA]
  - ["import plotly.graph_objs as go; go.Layout(titlefont=dict(size=3))", title_font]
measure:
  - [
      "from imblearn.under_sampling import RandomUnderSampler as R; R(ratio='auto').fit_sample(X, y)",
      "sampling_strategy=.*fit_resample",
    ]
  - ["from imblearn.under_sampling import NearMiss; NearMiss(size_ngh=3)", n_neighbors=3]
  - ["from skimage.measure import compare_psnr; compare_psnr(grey, grey // 2)", peak_signal_noise_ratio]
  - [
      "from skimage.feature import register_translation; register_translation(image, image)",
      phase_cross_correlation,
    ]
  - ["from skimage.feature import hog; hog(image, visualise=True)", visualize=True]
  - ["from skimage.segmentation import slic; slic(rgb, max_iter=3)", max_num_iter=3]
  - [
      "from skimage.restoration import richardson_lucy; richardson_lucy(image, np.ones((3, 3)), iterations=2)",
      num_iter=2,
    ]
  - ["from skimage import filters; filters.gaussian_filter(image, 1)", 'gaussian\(']
  - ["from skimage import filters; filters.gaussian(rgb, multichannel=True)", channel_axis=-1]
  - ["from skimage import measure; measure.marching_cubes_lewiner(rgb, 0.5)", 'marching_cubes\(']
  - ["from skimage import measure; measure.label(grey > 99, neighbors=8)", connectivity=2]
  - [
      "import lightgbm as lgb; lgb.LGBMClassifier(verbose=-1).fit(X, y, eval_set=[(X, y)], early_stopping_rounds=2, verbose=5)",
      'early_stopping\(2\).*log_evaluation\(5\)',
    ]
  - ["import lightgbm as lgb; lgb.Dataset(X, y, silent=True)", 'Dataset\(X, y\)']
  - ["nx.from_numpy_matrix(np.eye(2))", from_numpy_array]
  - ["list(g.selfloop_edges())", 'nx.selfloop_edges\(g']
  - ["g.add_path([7, 8])", 'nx.add_path\(g']
  - ["g.node[0]", 'g.nodes\[']
  - ["nx.pagerank_scipy(g)", 'pagerank\(']
  - ["nx.random_tree(4)", random_labeled_tree]
  - ["import nltk; nltk.FreqDist('ab').iteritems()", '\.items\(']
  - ["import nltk; nltk.Tree.parse('(S a)')", fromstring]
  - ["import nltk; nltk.Tree('S', ['a']).pprint_latex_qtree()", pformat_latex_qtree]
  - [
      "import nltk; nltk.NaiveBayesClassifier.train([({'a': 1}, 'x')]).batch_classify([{'a': 1}])",
      classify_many,
    ]
  - ["import cv2; cv2.CV_LOAD_IMAGE_COLOR", IMREAD_COLOR]
  - ["import plotly.graph_objs as go; go.layout.XAxis(titlefont=dict(size=3))", title_font]
  - ["from plotly import tools; tools.FigureFactory.create_2D_density(y, y)", create_2d_density]
  - ["import sympy; sympy.Symbol('x').is_bounded", is_finite]
  - ["from sympy.printing.ccode import ccode; ccode(1)", "import ccode"]
  - ["import seaborn as sns; sns.lvplot(x='a', data=df)", boxenplot]
  - ["import seaborn as sns; sns.FacetGrid(df, size=2)", height=2]
  - ["import seaborn as sns; sns.regplot('a', 'b', df)", "x='a', y='b', data=df"]
  - ["import xarray as xr; xr.DataArray(X).dot(xr.DataArray(X), dims='dim_0')", "dim=.dim_0"]
  - ["df.a.is_monotonic", is_monotonic_increasing]
  - ["df.applymap(abs)", "df.map"]
  - ["df.as_matrix()", "values|to_numpy"]
  - ["plt.yscale('log', basey=2)", base=2]
  - ["plt.annotate(s='a', xy=(0, 0))", text=]
  - ["plt.grid(b=True)", visible=True]
  - ["from sklearn.preprocessing import OneHotEncoder; OneHotEncoder(sparse=False)", sparse_output=False]
  - ["from sklearn.cluster import AgglomerativeClustering as A; A(affinity='euclidean')", metric=]
  - [
      "from sklearn.tree import DecisionTreeRegressor as D; m = D(criterion='mae'); m.fit(X, y)",
      absolute_error,
    ]
  - ["from scipy import linalg; linalg.solve(np.eye(2), np.ones(2), sym_pos=True)", "assume_a='pos'"]
  - ["from scipy.sparse.linalg import cg; cg(np.eye(2), np.ones(2), tol=0.1)", rtol=0.1]
