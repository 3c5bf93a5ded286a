setup: |
  import numpy as np
  from sklearn.datasets import load_iris
  from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, SGDClassifier
  from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, GradientBoostingClassifier, RandomForestClassifier, RandomForestRegressor
  from sklearn.tree import DecisionTreeClassifier
  iris = load_iris()
  X, y = iris.data, iris.target
entries:
  - in: scikit-learn 0.20
    why: cross_validation, grid_search and learning_curve became model_selection
    move:
      {
        sklearn.cross_validation: sklearn.model_selection,
        sklearn.grid_search: sklearn.model_selection,
        sklearn.learning_curve: sklearn.model_selection,
      }
    before: from sklearn.cross_validation import cross_val_score, train_test_split
    after: from sklearn.model_selection import cross_val_score, train_test_split
  - in: scikit-learn 0.20
    why: KFold is given the data when it splits, and not when it is made
    error: KFold.__init__|n_folds|object is not iterable
    only: { f: '\.KFold$', k: ^(?!True|False) }
    rewrite:
      $f($n, n_folds=$k, $$rest): list($f(n_splits=$k, $$rest).split(numpy.arange($n)))
      $f(n=$n, n_folds=$k, $$rest): list($f(n_splits=$k, $$rest).split(numpy.arange($n)))
      $f($n, $k, $$rest): list($f(n_splits=$k, $$rest).split(numpy.arange($n)))
    old: |
      from sklearn.cross_validation import KFold
      len(KFold(len(y), n_folds=5))
    before: |
      from sklearn.model_selection import KFold
      len(KFold(len(y), n_folds=5))
    after: |
      from sklearn.model_selection import KFold
      len(list(KFold(n_splits=5).split(np.arange(len(y)))))
  - in: scikit-learn 0.20
    why: StratifiedKFold is given the labels when it splits, and not when it is made
    error: KFold.__init__|n_folds|number of folds must be of Integral
    only: { f: '\.StratifiedKFold$', y: '^\D', k: ^(?!True|False), rest: "^(?!True|False|.*n_splits)" }
    rewrite:
      $f($y, n_folds=$k, $$rest): list($f(n_splits=$k, $$rest).split($y, $y))
      $f(y=$y, n_folds=$k, $$rest): list($f(n_splits=$k, $$rest).split($y, $y))
      $f($y, $k, $$rest): list($f(n_splits=$k, $$rest).split($y, $y))
      $f($y, $$rest): list($f(n_splits=3, $$rest).split($y, $y))
    old: |
      from sklearn.cross_validation import StratifiedKFold
      len(StratifiedKFold(y, 5))
    before: |
      from sklearn.model_selection import StratifiedKFold
      len(StratifiedKFold(y, 5))
    after: |
      from sklearn.model_selection import StratifiedKFold
      len(list(StratifiedKFold(n_splits=5).split(y, y)))
  - in: scikit-learn 0.20
    why: ShuffleSplit is given the data when it splits, and not when it is made
    error: ShuffleSplit.__init__
    only: { f: '\.ShuffleSplit$' }
    rewrite:
      $f($n, n_iter=$k, $$rest): list($f(n_splits=$k, $$rest).split(numpy.arange($n)))
      $f(n=$n, n_iter=$k, $$rest): list($f(n_splits=$k, $$rest).split(numpy.arange($n)))
      $f($n, $k, $$rest): list($f(n_splits=$k, $$rest).split(numpy.arange($n)))
    old: |
      from sklearn.cross_validation import ShuffleSplit
      len(ShuffleSplit(150, n_iter=2, test_size=0.2))
    before: |
      from sklearn.model_selection import ShuffleSplit
      len(ShuffleSplit(150, n_iter=2, test_size=0.2))
    after: |
      from sklearn.model_selection import ShuffleSplit
      len(list(ShuffleSplit(n_splits=2, test_size=0.2).split(np.arange(150))))
  - in: scikit-learn 0.20
    why: StratifiedShuffleSplit is given the labels when it splits, and not when it is made
    error: ShuffleSplit.__init__|'StratifiedShuffleSplit' object is not iterable
    anywhere: true
    only: { f: '\.StratifiedShuffleSplit$', y: '^\D' }
    rewrite:
      $f($y, n_iter=$k, $$rest): list($f(n_splits=$k, $$rest).split($y, $y))
      $f($y, $k, $$rest): list($f(n_splits=$k, $$rest).split($y, $y))
      $f($y, $$rest): list($f($$rest).split($y, $y))
    old: |
      from sklearn.cross_validation import StratifiedShuffleSplit
      len(StratifiedShuffleSplit(y, 2, test_size=0.2))
    before: |
      from sklearn.model_selection import StratifiedShuffleSplit
      len(StratifiedShuffleSplit(y, 2, test_size=0.2))
    after: |
      from sklearn.model_selection import StratifiedShuffleSplit
      len(list(StratifiedShuffleSplit(n_splits=2, test_size=0.2).split(y, y)))
  - in: scikit-learn 0.20
    why: LeaveOneOut is given the data when it splits, and not when it is made
    error: LeaveOneOut
    only: { f: '\.LeaveOneOut$' }
    rewrite:
      $f($n): list($f().split(numpy.arange($n)))
      $f(n=$n): list($f().split(numpy.arange($n)))
    old: |
      from sklearn.cross_validation import LeaveOneOut
      len(LeaveOneOut(len(X)))
    before: |
      from sklearn.model_selection import LeaveOneOut
      len(LeaveOneOut(len(X)))
    after: |
      from sklearn.model_selection import LeaveOneOut
      len(list(LeaveOneOut().split(np.arange(len(X)))))
  - in: scikit-learn 0.24
    why: a seed without shuffling never had an effect, and is now refused
    harmless: nothing was shuffled
    error: random_state has no effect since shuffle is False
    only: { f: KFold$ }
    rewrite: { "$f(random_state=$r, $$rest)": $f($$rest) }
    before: |
      from sklearn.model_selection import KFold
      KFold(n_splits=3, random_state=1).n_splits
    after: |
      from sklearn.model_selection import KFold
      KFold(n_splits=3).n_splits
  - in: scikit-learn 0.20
    why: grid_scores_ became cv_results_
    when: not is_a($g, 'RFECV')
    rewrite: { $g.grid_scores_: grid_scores($g) }
    needs: |
      def grid_scores(search):
          from collections import namedtuple
          import numpy
          Score = namedtuple('Score', 'parameters mean_validation_score cv_validation_scores')
          Score.__repr__ = lambda s: 'mean: %.5f, std: %.5f, params: %s' % (s[1], s[2].std(), s[0])
          results = search.cv_results_
          folds = numpy.array([results['split%d_test_score' % i] for i in range(search.n_splits_)]).T
          return [Score(*row) for row in zip(results['params'], results['mean_test_score'], folds)]
    before: |
      from sklearn.model_selection import GridSearchCV
      len(GridSearchCV(Ridge(), {'alpha': [1]}).fit(X, y).grid_scores_)
    after: |
      from sklearn.model_selection import GridSearchCV
      def grid_scores(search):
          from collections import namedtuple
          import numpy
          Score = namedtuple('Score', 'parameters mean_validation_score cv_validation_scores')
          Score.__repr__ = lambda s: 'mean: %.5f, std: %.5f, params: %s' % (s[1], s[2].std(), s[0])
          results = search.cv_results_
          folds = numpy.array([results['split%d_test_score' % i] for i in range(search.n_splits_)]).T
          return [Score(*row) for row in zip(results['params'], results['mean_test_score'], folds)]
      len(grid_scores(GridSearchCV(Ridge(), {'alpha': [1]}).fit(X, y)))
  - in: scikit-learn 0.24
    why: a search's iid is gone
    only: { f: SearchCV$ }
    rewrite:
      $f(iid=False, $$rest): $f($$rest)
      $f(iid=$v, $$rest): $f($$rest)
    before: |
      from sklearn.model_selection import GridSearchCV
      GridSearchCV(Ridge(), {}, iid=False).cv
    after: |
      from sklearn.model_selection import GridSearchCV
      GridSearchCV(Ridge(), {}).cv
  - in: scikit-learn 0.21
    why: a search keeps its training scores only when asked to
    error: "KeyError: '(mean|std|split\\d+)_train_score'"
    anywhere: true
    only: { f: SearchCV$, rest: "^(?!.*return_train_score)" }
    rewrite: { $f($$rest): "$f(return_train_score=True, $$rest)" }
    before: |
      from sklearn.model_selection import GridSearchCV
      len(GridSearchCV(Ridge(), {}).fit(X, y).cv_results_['mean_train_score'])
    after: |
      from sklearn.model_selection import GridSearchCV
      len(GridSearchCV(Ridge(), {}, return_train_score=True).fit(X, y).cv_results_['mean_train_score'])
  - in: scikit-learn 0.20
    why: a loss that is used as a score is named as its negative
    error: "'scoring' parameter|not a valid scoring value"
    anywhere: true
    strings: { "^(mean_squared_error|mean_absolute_error|median_absolute_error|log_loss)$": neg_$1 }
    before: |
      from sklearn.model_selection import cross_val_score
      cross_val_score(Ridge(), X, y, cv=3, scoring='mean_squared_error')
    after: |
      from sklearn.model_selection import cross_val_score
      cross_val_score(Ridge(), X, y, cv=3, scoring='neg_mean_squared_error')
  - in: scikit-learn 1.6
    why: fit_params became params
    only: { f: (cross_val\w+|_curve)$ }
    rewrite: { "$f(fit_params=$v, $$rest)": "$f(params=$v, $$rest)" }
    before: |
      from sklearn.model_selection import cross_val_score
      len(cross_val_score(Ridge(), X, y, cv=3, fit_params={}))
    after: |
      from sklearn.model_selection import cross_val_score
      len(cross_val_score(Ridge(), X, y, cv=3, params={}))
  - in: scikit-learn 0.23
    why: joblib and six are packages of their own
    move:
      {
        sklearn.externals.joblib: joblib,
        sklearn.externals.six.StringIO: io.StringIO,
        sklearn.externals.six: six,
      }
    before: from sklearn.externals import joblib
    after: import joblib
  - in: scikit-learn 0.24
    why: the modules within its packages became private
    move:
      sklearn.datasets.samples_generator: sklearn.datasets
      sklearn.datasets.base: sklearn.datasets
      sklearn.metrics.classification: sklearn.metrics
      sklearn.metrics.regression: sklearn.metrics
      sklearn.metrics.ranking: sklearn.metrics
      sklearn.metrics.scorer: sklearn.metrics
      sklearn.ensemble.forest: sklearn.ensemble
      sklearn.ensemble.gradient_boosting: sklearn.ensemble
      sklearn.ensemble.weight_boosting: sklearn.ensemble
      sklearn.linear_model.logistic: sklearn.linear_model
      sklearn.linear_model.stochastic_gradient: sklearn.linear_model
      sklearn.preprocessing.data: sklearn.preprocessing
      sklearn.preprocessing.label: sklearn.preprocessing
      sklearn.neighbors.kde: sklearn.neighbors
      sklearn.tree.export: sklearn.tree
      sklearn.tree.tree: sklearn.tree
      sklearn.svm.classes: sklearn.svm
      sklearn.decomposition.pca: sklearn.decomposition
      sklearn.feature_extraction.stop_words: sklearn.feature_extraction.text
    before: from sklearn.datasets.samples_generator import make_blobs
    after: from sklearn.datasets import make_blobs
  - in: scikit-learn 0.19
    why: LDA and QDA moved to discriminant_analysis
    move:
      {
        sklearn.lda.LDA: sklearn.discriminant_analysis.LinearDiscriminantAnalysis,
        sklearn.qda.QDA: sklearn.discriminant_analysis.QuadraticDiscriminantAnalysis,
      }
    before: from sklearn.lda import LDA
    after: from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
  - in: scikit-learn 0.22
    why: Imputer became SimpleImputer
    move: { sklearn.preprocessing.Imputer: sklearn.impute.SimpleImputer }
    before: from sklearn.preprocessing import Imputer
    after: from sklearn.impute import SimpleImputer as Imputer
  - in: scikit-learn 0.22
    why: SimpleImputer works by column, and takes NaN as a number
    harmless: verbose only printed warnings
    error: unexpected keyword argument '(axis|verbose)'|Input X? ?contains NaN|'X' and 'missing_values' types
    anywhere: true
    only: { f: '\.SimpleImputer$' }
    rewrite:
      $f(axis=0, $$rest): $f($$rest)
      $f(verbose=$v, $$rest): $f($$rest)
      $f(missing_values='NaN', $$rest): $f(missing_values=numpy.nan, $$rest)
    old: |
      from sklearn.preprocessing import Imputer
      Imputer(strategy='mean', axis=0).fit_transform([[1], [np.nan]])
    before: |
      from sklearn.impute import SimpleImputer as Imputer
      Imputer(strategy='mean', axis=0).fit_transform([[1], [np.nan]])
    after: |
      from sklearn.impute import SimpleImputer as Imputer
      Imputer(strategy='mean').fit_transform([[1], [np.nan]])
  - in: scikit-learn 0.20
    why: RandomizedPCA became a solver of PCA
    rewrite:
      {
        sklearn.decomposition.RandomizedPCA($$rest): "sklearn.decomposition.PCA(svd_solver='randomized', $$rest)",
      }
    before: |
      from sklearn.decomposition import RandomizedPCA
      RandomizedPCA(2).fit_transform(X).shape
    after: |
      from sklearn.decomposition import PCA
      PCA(2, svd_solver='randomized').fit_transform(X).shape
  - in: scikit-learn 0.20
    why: GMM became GaussianMixture, whose covariances are full unless told otherwise
    rewrite:
      sklearn.mixture.GMM(covariance_type=$c, $$rest): sklearn.mixture.GaussianMixture(covariance_type=$c, $$rest)
      sklearn.mixture.GMM($n, $c, $$rest): sklearn.mixture.GaussianMixture($n, covariance_type=$c, $$rest)
      sklearn.mixture.GMM($$rest): sklearn.mixture.GaussianMixture(covariance_type='diag', $$rest)
    before: |
      from sklearn.mixture import GMM
      GMM(n_components=2).fit(X).means_.shape
    after: |
      from sklearn.mixture import GaussianMixture
      GaussianMixture(n_components=2, covariance_type='diag').fit(X).means_.shape
  - in: scikit-learn 0.20
    why: a mixture's covars_ became covariances_
    rewrite: { $g.covars_: $g.covariances_ }
    old: |
      from sklearn.mixture import GMM
      GMM().fit(X).covars_.shape
    before: |
      from sklearn.mixture import GaussianMixture
      GaussianMixture().fit(X).covars_.shape
    after: |
      from sklearn.mixture import GaussianMixture
      GaussianMixture().fit(X).covariances_.shape
  - in: scikit-learn 0.20
    why: a mixture's sample takes no seed, and gives the labels too
    error: sample\(\) got an unexpected keyword argument 'random_state'
    rewrite: { "$g.sample($n, random_state=$r)": "$g.set_params(random_state=$r).sample($n)[0]" }
    old: |
      from sklearn.mixture import GMM
      GMM().fit(X).sample(5, random_state=0).shape
    before: |
      from sklearn.mixture import GaussianMixture
      GaussianMixture().fit(X).sample(5, random_state=0).shape
    after: |
      from sklearn.mixture import GaussianMixture
      GaussianMixture().fit(X).set_params(random_state=0).sample(5)[0].shape
  - in: scikit-learn 1.2
    why: get_feature_names became get_feature_names_out, which gives an array
    rewrite: { $v.get_feature_names($$rest): $v.get_feature_names_out($$rest).tolist() }
    before: |
      from sklearn.feature_extraction import DictVectorizer
      DictVectorizer().fit([{'a': 1}]).get_feature_names()
    after: |
      from sklearn.feature_extraction import DictVectorizer
      DictVectorizer().fit([{'a': 1}]).get_feature_names_out().tolist()
  - in: scikit-learn 1.2
    why: stop words are a list, and switches are booleans
    error: "'(stop_words|use_idf|smooth_idf|sublinear_tf|binary)' parameter"
    anywhere: true
    only: { f: (Vectorizer|Transformer)$, v: '^(?![''"\[]|None|list\()' }
    rewrite:
      $f(use_idf=1, $$rest): $f(use_idf=True, $$rest)
      $f(smooth_idf=1, $$rest): $f(smooth_idf=True, $$rest)
      $f(sublinear_tf=1, $$rest): $f(sublinear_tf=True, $$rest)
      $f(stop_words=$v, $$rest): $f(stop_words=list($v), $$rest)
    before: |
      from sklearn.feature_extraction.text import CountVectorizer
      CountVectorizer(stop_words={'the'}).fit(['the cat']).vocabulary_
    after: |
      from sklearn.feature_extraction.text import CountVectorizer
      CountVectorizer(stop_words=list({'the'})).fit(['the cat']).vocabulary_
  - in: scikit-learn 1.3
    why: min_df counts from 1
    error: "'min_df' parameter"
    anywhere: true
    rewrite: { "$f(min_df=0, $$rest)": "$f(min_df=1, $$rest)" }
    before: |
      from sklearn.feature_extraction.text import CountVectorizer
      CountVectorizer(min_df=0).fit(['cat']).vocabulary_
    after: |
      from sklearn.feature_extraction.text import CountVectorizer
      CountVectorizer(min_df=1).fit(['cat']).vocabulary_
  - in: scikit-learn 1.4
    why: OneHotEncoder's sparse became sparse_output
    only: { f: OneHotEncoder$ }
    rewrite: { "$f(sparse=$v, $$rest)": "$f(sparse_output=$v, $$rest)" }
    before: |
      from sklearn.preprocessing import OneHotEncoder
      OneHotEncoder(sparse=False).fit_transform([[1], [2]])
    after: |
      from sklearn.preprocessing import OneHotEncoder
      OneHotEncoder(sparse_output=False).fit_transform([[1], [2]])
  - in: scikit-learn 0.22
    why: OneHotEncoder no longer picks its columns
    rewrite:
      sklearn.preprocessing.OneHotEncoder(categorical_features='all', $$rest): sklearn.preprocessing.OneHotEncoder($$rest)
      sklearn.preprocessing.OneHotEncoder(categorical_features=$c): sklearn.compose.make_column_transformer((sklearn.preprocessing.OneHotEncoder(), $c), remainder='passthrough', sparse_threshold=1)
    before: |
      from sklearn.preprocessing import OneHotEncoder
      OneHotEncoder(categorical_features=[0]).fit_transform(np.array([[1, 5], [2, 6]])).toarray()
    after: |
      from sklearn.preprocessing import OneHotEncoder
      from sklearn.compose import make_column_transformer
      make_column_transformer((OneHotEncoder(), [0]), remainder='passthrough', sparse_threshold=1).fit_transform(np.array([[1, 5], [2, 6]])).toarray()
  - in: scikit-learn 1.2
    why: normalize is gone, and never changed what plain least squares predicts
    harmless: the coefficients were scaled back
    error: unexpected keyword argument 'normalize'
    rewrite:
      sklearn.linear_model.LinearRegression(normalize=$v, $$rest): sklearn.linear_model.LinearRegression($$rest)
      $f(normalize=False, $$rest): $f($$rest)
    before: LinearRegression(normalize=True).fit(X, y).coef_
    after: LinearRegression().fit(X, y).coef_
  - in: scikit-learn 0.22
    why: the default solver was liblinear, which took the l1 penalty
    error: Solver lbfgs supports only
    anywhere: true
    only: { rest: "^(?!.*solver *=)" }
    rewrite:
      {
        sklearn.linear_model.LogisticRegression($$rest): "sklearn.linear_model.LogisticRegression(solver='liblinear', $$rest)",
      }
    before: LogisticRegression(penalty='l1').fit(X, y > 0).score(X, y > 0)
    after: LogisticRegression(penalty='l1', solver='liblinear').fit(X, y > 0).score(X, y > 0)
  - in: scikit-learn 1.8
    why: multi_class is gone, and several classes are always multinomial
    error: unexpected keyword argument 'multi_class'
    only: { f: "LogisticRegression(CV)?$" }
    rewrite:
      $f(multi_class='ovr', $$rest): sklearn.multiclass.OneVsRestClassifier($f($$rest))
      $f(multi_class='multinomial', $$rest): $f($$rest)
      $f(multi_class='auto', $$rest): $f($$rest)
      $f(multi_class='warn', $$rest): sklearn.multiclass.OneVsRestClassifier($f($$rest))
      $f(multi_class=$v, $$rest): $f($$rest)
    before: LogisticRegression(solver='lbfgs', multi_class='multinomial').fit(X, y).score(X, y)
    after: LogisticRegression(solver='lbfgs').fit(X, y).score(X, y)
  - in: scikit-learn 1.8
    why: liblinear no longer does one class against the rest by itself
    error: "'liblinear' solver does not support multiclass"
    anywhere: true
    only: { f: "LogisticRegression$" }
    rewrite:
      $f(solver='liblinear', $$rest): sklearn.multiclass.OneVsRestClassifier($f(solver='liblinear', $$rest))
    before: |
      m = LogisticRegression(solver='liblinear')
      m.fit(X, y).score(X, y)
    after: |
      from sklearn.multiclass import OneVsRestClassifier
      m = OneVsRestClassifier(LogisticRegression(solver='liblinear'))
      m.fit(X, y).score(X, y)
  - in: scikit-learn 1.8
    why: with one model for each class, the coefficients are those of the models
    error: "'OneVsRestClassifier' object has no attribute '(coef|intercept)_'"
    when: is_a($m, 'OneVsRestClassifier')
    only: { a: ^(coef|intercept)_$ }
    rewrite: { $m.$a: "numpy.concatenate([each.$a for each in $m.estimators_])" }
    old: |
      m = LogisticRegression(solver='liblinear').fit(X, y)
      m.coef_
    before: |
      from sklearn.multiclass import OneVsRestClassifier
      m = OneVsRestClassifier(LogisticRegression()).fit(X, y)
      m.coef_
    after: |
      from sklearn.multiclass import OneVsRestClassifier
      m = OneVsRestClassifier(LogisticRegression()).fit(X, y)
      np.concatenate([each.coef_ for each in m.estimators_])
  - in: scikit-learn 1.2
    why: no penalty is None
    error: "'penalty' parameter.*Got 'none'"
    anywhere: true
    rewrite: { "$f(penalty='none', $$rest)": "$f(penalty=None, $$rest)" }
    before: SGDClassifier(penalty='none').fit(X, y).classes_
    after: SGDClassifier(penalty=None).fit(X, y).classes_
  - in: scikit-learn 0.21
    why: n_iter became max_iter, with no tolerance to stop it early
    error: unexpected keyword argument 'n_iter'
    only: { f: (SGD\w+|Perceptron|PassiveAggressive\w+)$ }
    rewrite: { "$f(n_iter=$n, $$rest)": "$f(max_iter=$n, tol=None, $$rest)" }
    before: SGDClassifier(n_iter=5).fit(X, y).classes_
    after: SGDClassifier(max_iter=5, tol=None).fit(X, y).classes_
  - in: scikit-learn 1.7
    why: n_iter became max_iter
    error: unexpected keyword argument 'n_iter'
    only: { f: (TSNE|GaussianMixture|BayesianRidge|ARDRegression)$ }
    rewrite: { "$f(n_iter=$n, $$rest)": "$f(max_iter=$n, $$rest)" }
    before: |
      from sklearn.manifold import TSNE
      TSNE(n_iter=300).n_components
    after: |
      from sklearn.manifold import TSNE
      TSNE(max_iter=300).n_components
  - in: scikit-learn 1.3
    why: the losses were renamed
    error: "'(loss|criterion)' parameter.*Got '(log|deviance|ls|lad|mse|mae|squared_loss)'"
    anywhere: true
    only: { k: ^(loss|criterion)$ }
    rewrite:
      $f(loss='log', $$rest): $f(loss='log_loss', $$rest)
      $f(loss='deviance', $$rest): $f(loss='log_loss', $$rest)
      $f(loss='ls', $$rest): $f(loss='squared_error', $$rest)
      $f(loss='squared_loss', $$rest): $f(loss='squared_error', $$rest)
      $f(loss='lad', $$rest): $f(loss='absolute_error', $$rest)
      $f(criterion='mse', $$rest): $f(criterion='squared_error', $$rest)
      $f(criterion='mae', $$rest): $f(criterion='absolute_error', $$rest)
    before: SGDClassifier(loss='log').fit(X, y).classes_
    after: SGDClassifier(loss='log_loss').fit(X, y).classes_
  - in: scikit-learn 1.2
    why: a loss in a grid of parameters was renamed
    error: "'(loss|criterion)' parameter.*Got '(deviance|ls|lad|mse|mae)'"
    anywhere: true
    strings: { ^deviance$: log_loss, ^(ls|mse)$: squared_error, ^(lad|mae)$: absolute_error }
    before: "RandomForestRegressor(**{'criterion': 'mse'}).fit(X, y).n_outputs_"
    after: "RandomForestRegressor(**{'criterion': 'squared_error'}).fit(X, y).n_outputs_"
  - in: scikit-learn 1.3
    why: for a regressor, max_features='auto' meant all of them
    error: "'max_features' parameter of \\w+Regressor.*'auto'"
    anywhere: true
    only: { f: Regressor$ }
    rewrite: { "$f(max_features='auto', $$rest)": "$f(max_features=1.0, $$rest)" }
    before: RandomForestRegressor(max_features='auto').fit(X, y).n_outputs_
    after: RandomForestRegressor(max_features=1.0).fit(X, y).n_outputs_
  - in: scikit-learn 1.3
    why: for a classifier, max_features='auto' meant their square root
    error: "'max_features' parameter of \\w+Classifier.*'auto'"
    anywhere: true
    rewrite: { "$f(max_features='auto', $$rest)": "$f(max_features='sqrt', $$rest)" }
    before: RandomForestClassifier(max_features='auto').fit(X, y).classes_
    after: RandomForestClassifier(max_features='sqrt').fit(X, y).classes_
  - in: scikit-learn 0.18
    why: a node needs two samples to be split
    error: "'min_samples_split' parameter.*Got 1 "
    anywhere: true
    rewrite: { "$f(min_samples_split=1, $$rest)": "$f(min_samples_split=2, $$rest)" }
    before: DecisionTreeClassifier(min_samples_split=1).fit(X, y).classes_
    after: DecisionTreeClassifier(min_samples_split=2).fit(X, y).classes_
  - in: scikit-learn 0.19
    why: class_weight='auto' became 'balanced'
    error: "'class_weight' parameter.*'auto'"
    anywhere: true
    rewrite: { "$f(class_weight='auto', $$rest)": "$f(class_weight='balanced', $$rest)" }
    before: DecisionTreeClassifier(class_weight='auto').fit(X, y).classes_
    after: DecisionTreeClassifier(class_weight='balanced').fit(X, y).classes_
  - in: scikit-learn 0.24
    why: this setting of trees is gone, and had no effect at this value
    harmless: the same trees are grown
    rewrite:
      $f(min_impurity_split=None, $$rest): $f($$rest)
      $f(min_impurity_split=1e-07, $$rest): $f($$rest)
      $f(presort=$v, $$rest): $f($$rest)
      $f(compute_importances=$v, $$rest): $f($$rest)
    before: DecisionTreeClassifier(presort=False).fit(X, y).classes_
    after: DecisionTreeClassifier().fit(X, y).classes_
  - in: scikit-learn 1.4
    why: base_estimator became estimator
    rewrite: { "$f(base_estimator=$v, $$rest)": "$f(estimator=$v, $$rest)" }
    before: BaggingClassifier(base_estimator=DecisionTreeClassifier()).fit(X, y).classes_
    after: BaggingClassifier(estimator=DecisionTreeClassifier()).fit(X, y).classes_
  - in: scikit-learn 1.8
    why: AdaBoost has one algorithm, SAMME
    only: { f: AdaBoostClassifier$ }
    rewrite:
      $f(algorithm='SAMME', $$rest): $f($$rest)
      $f(algorithm=$v, $$rest): $f($$rest)
    before: AdaBoostClassifier(algorithm='SAMME').fit(X, y).classes_
    after: AdaBoostClassifier().fit(X, y).classes_
  - in: scikit-learn 1.0
    why: KMeans decides these for itself
    harmless: they set only speed and memory
    only: { f: "KMeans$" }
    rewrite:
      $f(n_jobs=$v, $$rest): $f($$rest)
      $f(precompute_distances=$v, $$rest): $f($$rest)
    before: |
      from sklearn.cluster import KMeans
      KMeans(3, n_jobs=1).n_clusters
    after: |
      from sklearn.cluster import KMeans
      KMeans(3).n_clusters
  - in: scikit-learn 1.4
    why: affinity became metric
    only: { f: (AgglomerativeClustering|FeatureAgglomeration)$ }
    rewrite: { "$f(affinity=$v, $$rest)": "$f(metric=$v, $$rest)" }
    before: |
      from sklearn.cluster import AgglomerativeClustering
      AgglomerativeClustering(affinity='euclidean').n_clusters
    after: |
      from sklearn.cluster import AgglomerativeClustering
      AgglomerativeClustering(metric='euclidean').n_clusters
  - in: scikit-learn 0.21
    why: n_topics became n_components
    rewrite: { "$f(n_topics=$v, $$rest)": "$f(n_components=$v, $$rest)" }
    before: |
      from sklearn.decomposition import LatentDirichletAllocation
      LatentDirichletAllocation(n_topics=2).max_iter
    after: |
      from sklearn.decomposition import LatentDirichletAllocation
      LatentDirichletAllocation(n_components=2).max_iter
  - in: scikit-learn 1.6
    why: the root of the mean squared error is a function of its own
    rewrite:
      sklearn.metrics.mean_squared_error(squared=False, $$rest): sklearn.metrics.root_mean_squared_error($$rest)
      sklearn.metrics.mean_squared_error(squared=True, $$rest): sklearn.metrics.mean_squared_error($$rest)
    before: |
      from sklearn import metrics
      metrics.mean_squared_error([1], [3], squared=False)
    after: |
      from sklearn import metrics
      metrics.root_mean_squared_error([1], [3])
  - in: scikit-learn 1.5
    why: log_loss no longer takes the eps at which it clipped
    only: { f: log_loss$ }
    rewrite:
      $f($y, $p, eps=$v, $$rest): $f($y, numpy.clip($p, $v, 1 - $v), $$rest)
      $f(eps=$v, $$rest): $f($$rest)
    before: |
      from sklearn.metrics import log_loss
      log_loss([0, 1], [0.1, 0.8], eps=1e-15)
    after: |
      from sklearn.metrics import log_loss
      log_loss([0, 1], np.clip([0.1, 0.8], 1e-15, 1 - 1e-15))
  - in: scikit-learn 1.2
    why: a metric's plot is made by its Display
    rewrite:
      sklearn.metrics.plot_confusion_matrix($$rest): sklearn.metrics.ConfusionMatrixDisplay.from_estimator($$rest)
      sklearn.metrics.plot_roc_curve($$rest): sklearn.metrics.RocCurveDisplay.from_estimator($$rest)
      sklearn.metrics.plot_precision_recall_curve($$rest): sklearn.metrics.PrecisionRecallDisplay.from_estimator($$rest)
    before: |
      from sklearn.metrics import plot_confusion_matrix
      plot_confusion_matrix(DecisionTreeClassifier().fit(X, y), X, y).confusion_matrix
    after: |
      from sklearn.metrics import ConfusionMatrixDisplay
      ConfusionMatrixDisplay.from_estimator(DecisionTreeClassifier().fit(X, y), X, y).confusion_matrix
  - in: scikit-learn 0.23
    why: the metric was renamed
    move:
      sklearn.metrics.calinski_harabaz_score: sklearn.metrics.calinski_harabasz_score
      sklearn.metrics.jaccard_similarity_score: sklearn.metrics.accuracy_score
      sklearn.metrics.auc_score: sklearn.metrics.roc_auc_score
      sklearn.metrics.zero_one_score: sklearn.metrics.accuracy_score
    before: from sklearn.metrics import calinski_harabaz_score
    after: from sklearn.metrics import calinski_harabasz_score as calinski_harabaz_score
  - in: scikit-learn 1.6
    why: a scorer names the method that it needs
    anywhere: true
    rewrite:
      $f(needs_proba=True, $$rest): $f(response_method='predict_proba', $$rest)
      $f(needs_threshold=True, $$rest): $f(response_method=('decision_function', 'predict_proba'), $$rest)
    before: |
      from sklearn.metrics import log_loss, make_scorer
      make_scorer(log_loss, needs_proba=True)(DecisionTreeClassifier().fit(X, y), X, y)
    after: |
      from sklearn.metrics import log_loss, make_scorer
      make_scorer(log_loss, response_method='predict_proba')(DecisionTreeClassifier().fit(X, y), X, y)
  - in: scikit-learn 0.20
    why: a mixture's score_samples gave the responsibilities too
    error: Expected 2D array
    when: is_a($g, 'GaussianMixture') and $g.n_features_in_ == 1
    rewrite: { "$g.score_samples($x)[0]": "$g.score_samples(numpy.reshape($x, (-1, 1)))" }
    old: |
      from sklearn.mixture import GMM
      GMM().fit(X[:, :1]).score_samples(X[:2, 0])[0]
    before: |
      from sklearn.mixture import GaussianMixture
      GaussianMixture().fit(X[:, :1]).score_samples(X[:2, 0])[0]
    after: |
      from sklearn.mixture import GaussianMixture
      GaussianMixture().fit(X[:, :1]).score_samples(np.reshape(X[:2, 0], (-1, 1)))
  - in: scikit-learn 0.19
    why: one sample has to be given as a row of a table
    error: Expected 2D array, got (1D|scalar) array|Expected a 2-dimensional container
    only: { m: '^(predict\w*|decision_function|transform|kneighbors)$' }
    when: getattr($x, 'size', None) == $e.n_features_in_ or (len($x) if hasattr($x, '__len__') else 1) == $e.n_features_in_
    rewrite: { $e.$m($x): "$e.$m(numpy.reshape(numpy.asarray($x), (1, -1)))" }
    before: DecisionTreeClassifier().fit(X, y).predict(X[0])
    after: DecisionTreeClassifier().fit(X, y).predict(np.reshape(np.asarray(X[0]), (1, -1)))
  - in: scikit-learn 0.19
    why: one feature has to be given to a scaler as a column
    error: Expected 2D array, got 1D array|Expected a 2-dimensional container
    only: { m: ^(fit_transform|transform|inverse_transform)$ }
    when: type($e).__name__.endswith('Scaler')
    rewrite: { $e.$m($x): "$e.$m(numpy.reshape(numpy.asarray($x), (-1, 1))).ravel()" }
    before: |
      from sklearn.preprocessing import StandardScaler
      StandardScaler().fit_transform(X[:3, 0])
    after: |
      from sklearn.preprocessing import StandardScaler
      StandardScaler().fit_transform(np.reshape(np.asarray(X[:3, 0]), (-1, 1))).ravel()
  - in: scikit-learn 1.2
    why: a matrix has to be given as an array
    error: np.matrix is not supported
    anywhere: true
    rewrite: { $m.todense(): $m.toarray() }
    before: |
      from scipy.sparse import csr_matrix
      Ridge().fit(csr_matrix(X).todense(), y).coef_
    after: |
      from scipy.sparse import csr_matrix
      Ridge().fit(csr_matrix(X).toarray(), y).coef_
  - in: scikit-learn 1.2
    why: a frame's columns all need names that are text
    error: Feature names are only supported if all input features have string names
    only: { m: '^(fit\w*|predict\w*|transform|score)$' }
    when: is_a($x, 'DataFrame')
    rewrite: { "$e.$m($x, $$rest)": "$e.$m($x.rename(columns=str), $$rest)" }
    before: |
      import pandas as pd
      Ridge().fit(pd.DataFrame(X, columns=['a', 1, 2, 3]), y).coef_
    after: |
      import pandas as pd
      Ridge().fit(pd.DataFrame(X, columns=['a', 1, 2, 3]).rename(columns=str), y).coef_
  - in: scikit-learn 0.22
    why: mldata.org is gone, and MNIST is on OpenML
    rewrite:
      {
        "sklearn.datasets.fetch_mldata('MNIST original', $$rest)": "sklearn.datasets.fetch_openml('mnist_784', as_frame=False, $$rest)",
      }
    before: |
      from sklearn.datasets import fetch_mldata
      load = lambda: fetch_mldata('MNIST original')
    after: |
      from sklearn.datasets import fetch_openml
      load = lambda: fetch_openml('mnist_784', as_frame=False)
  - in: scikit-learn 1.2
    why: normalize is gone from a grid too, and never changed what plain least squares predicts
    error: Invalid parameter 'normalize' for estimator LinearRegression
    anywhere: true
    strings: { '^(\w+__)?normalize$': "" }
    before: |
      from sklearn.model_selection import GridSearchCV
      GridSearchCV(LinearRegression(), {'fit_intercept': [True], 'normalize': [True, False]}).fit(X, y).best_params_
    after: |
      from sklearn.model_selection import GridSearchCV
      GridSearchCV(LinearRegression(), {'fit_intercept': [True]}).fit(X, y).best_params_
  - in: scikit-learn 0.20
    why: GaussianProcess is gone. Its successor fits an RBF kernel of its own, so check the curve
    loses: replaces GaussianProcess with GaussianProcessRegressor, which fits another model
    rewrite:
      sklearn.gaussian_process.GaussianProcess(nugget=$n, random_state=$r, $$rest): sklearn.gaussian_process.GaussianProcessRegressor(alpha=$n, normalize_y=True, random_state=$r)
      sklearn.gaussian_process.GaussianProcess(nugget=$n, $$rest): sklearn.gaussian_process.GaussianProcessRegressor(alpha=$n, normalize_y=True)
      sklearn.gaussian_process.GaussianProcess($$rest): sklearn.gaussian_process.GaussianProcessRegressor(normalize_y=True)
    before: |
      from sklearn.gaussian_process import GaussianProcess
      GaussianProcess(theta0=0.1).fit(X[:3], X[:3, 0]).predict(X[:1])
    after: |
      from sklearn.gaussian_process import GaussianProcessRegressor
      GaussianProcessRegressor(normalize_y=True).fit(X[:3], X[:3, 0]).predict(X[:1])
  - in: scikit-learn 0.20
    why: a Gaussian process gives the root of its mean squared error
    rewrite:
      $y, $e = $g.predict($x, eval_MSE=True): |
        $y, $e = $g.predict($x, return_std=True)
        $e = $e ** 2
    old: |
      from sklearn.gaussian_process import GaussianProcess
      mean, mse = GaussianProcess().fit(X[::30], y[::30]).predict(X[:1], eval_MSE=True)
    before: |
      from sklearn.gaussian_process import GaussianProcessRegressor
      mean, mse = GaussianProcessRegressor().fit(X[:3], y[:3]).predict(X[:1], eval_MSE=True)
    after: |
      from sklearn.gaussian_process import GaussianProcessRegressor
      mean, mse = GaussianProcessRegressor().fit(X[:3], y[:3]).predict(X[:1], return_std=True)
      mse = mse ** 2
  - in: scikit-learn 0.20
    why: a mixture's score was that of each sample
    error: Expected 2D array, got 1D array
    when: is_a($g, 'GaussianMixture') and $g.n_features_in_ == 1
    rewrite: { $g.score($x): "$g.score_samples(numpy.reshape($x, (-1, 1)))" }
    old: |
      from sklearn.mixture import GMM
      GMM().fit(X[:, :1]).score(X[:2, 0])
    before: |
      from sklearn.mixture import GaussianMixture
      GaussianMixture().fit(X[:, :1]).score(X[:2, 0])
    after: |
      from sklearn.mixture import GaussianMixture
      GaussianMixture().fit(X[:, :1]).score_samples(np.reshape(X[:2, 0], (-1, 1)))
  - in: scikit-learn 0.19
    why: one feature has to be given as a column
    error: Expected 2D array, got 1D array|Expected a 2-dimensional container
    only: { m: '^(fit|fit_predict|predict\w*|score\w*|transform|aic|bic)$' }
    when: $x.ndim == 1 and getattr($e, 'n_features_in_', 1) == 1
    rewrite: { "$e.$m($x, $$rest)": "$e.$m(numpy.reshape(numpy.asarray($x), (-1, 1)), $$rest)" }
    before: Ridge().fit(X[:, 0], y).coef_
    after: Ridge().fit(np.reshape(np.asarray(X[:, 0]), (-1, 1)), y).coef_
  - in: scikit-learn 0.20
    why: the argument after y is now groups, so what used to be there has to be named
    error: (learning_curve|cross_val_score|cross_val_predict)\(\) takes|too many positional arguments
    only: { a: "^(?!.*group)", b: "^(?!.*group)" }
    rewrite:
      sklearn.model_selection.learning_curve($e, $x, $y, $a, $b, $$rest): sklearn.model_selection.learning_curve($e, $x, $y, train_sizes=$a, cv=$b, $$rest)
      sklearn.model_selection.learning_curve($e, $x, $y, $a, $$rest): sklearn.model_selection.learning_curve($e, $x, $y, train_sizes=$a, $$rest)
      sklearn.model_selection.cross_val_score($e, $x, $y, $a, $b, $$rest): sklearn.model_selection.cross_val_score($e, $x, $y, scoring=$a, cv=$b, $$rest)
      sklearn.model_selection.cross_val_score($e, $x, $y, $a, $$rest): sklearn.model_selection.cross_val_score($e, $x, $y, scoring=$a, $$rest)
      sklearn.model_selection.cross_val_predict($e, $x, $y, $a, $$rest): sklearn.model_selection.cross_val_predict($e, $x, $y, cv=$a, $$rest)
    old: |
      from sklearn.learning_curve import learning_curve
      learning_curve(Ridge(), X, y, [50, 80], cv=3)[0]
    before: |
      from sklearn.model_selection import learning_curve
      learning_curve(Ridge(), X, y, [50, 80], cv=3)[0]
    after: |
      from sklearn.model_selection import learning_curve
      learning_curve(Ridge(), X, y, train_sizes=[50, 80], cv=3)[0]

  # Defaults that changed. `rest` has to be keywords alone, without the one in question.
  - in: scikit-learn 0.22
    why: a forest had 10 trees unless told otherwise, and now has 100
    silent: 2019-12-03
    only:
      f: '^sklearn\..*\.(RandomForest|ExtraTrees)(Classifier|Regressor)$'
      rest: '^(?![^]*(n_estimators|\*\*))(\w+ *=|$)'
    rewrite: { $f($$rest): "$f(n_estimators=10, $$rest)" }
    before: RandomForestClassifier(max_depth=2).n_estimators
    after: RandomForestClassifier(max_depth=2, n_estimators=10).n_estimators
  - in: scikit-learn 0.22
    why: a kernel's gamma was 'auto' unless told otherwise, and is now 'scale'
    silent: 2019-12-03
    only:
      f: '^sklearn\.svm\.((Nu)?SV[CR]|OneClassSVM)$'
      rest: '^(?![^]*(gamma|linear|precomputed|\*\*))(\w+ *=|$)'
    rewrite: { $f($$rest): "$f(gamma='auto', $$rest)" }
    before: |
      from sklearn.svm import SVC
      SVC(C=2).gamma
    after: |
      from sklearn.svm import SVC
      SVC(C=2, gamma='auto').gamma
  - in: scikit-learn 0.22
    why: cross-validation had 3 folds unless told otherwise, and now has 5
    silent: 2019-12-03
    only:
      f: '^sklearn\..*\.(cross_val_score|cross_val_predict|cross_validate)$'
      g: '^sklearn\..*\.(Grid|Randomized)SearchCV$'
      rest: '^(?![^]*(\bcv *=|\*\*))(\w+ *=|$)'
    rewrite:
      $f($e, $x, $y, $$rest): $f($e, $x, $y, cv=3, $$rest)
      $g($e, $p, $$rest): $g($e, $p, cv=3, $$rest)
      $g($e, $$rest): $g($e, cv=3, $$rest)
      $g($$rest): $g(cv=3, $$rest)
    before: |
      from sklearn.model_selection import cross_val_score
      len(cross_val_score(Ridge(), X, y))
    after: |
      from sklearn.model_selection import cross_val_score
      len(cross_val_score(Ridge(), X, y, cv=3))
  - in: scikit-learn 1.4
    why: KMeans kept the best of 10 starts, and now makes one
    silent: 2024-01-18
    only: { f: '^sklearn\.cluster\.KMeans$', rest: '^(?![^]*(init|\*\*))' }
    rewrite: { $f($$rest): "$f(n_init=10, $$rest)" }
    before: |
      from sklearn.cluster import KMeans
      KMeans(3).n_init
    after: |
      from sklearn.cluster import KMeans
      KMeans(3, n_init=10).n_init
  - in: scikit-learn 0.22
    why: logistic regression used liblinear unless told otherwise, which penalises the intercept too
    silent: 2019-12-03
    only: { rest: '^(?![^]*(solver|multi_class|\*\*))(\w+ *=|$)' }
    rewrite:
      sklearn.linear_model.LogisticRegression($$rest): sklearn.linear_model.LogisticRegression(solver='liblinear', $$rest)
    before: LogisticRegression(C=2).solver
    after: LogisticRegression(C=2, solver='liblinear').solver
  - in: scikit-learn 0.22
    why: logistic regression fitted one class against the rest unless told otherwise
    silent: 2019-12-03
    only: { s: "lbfgs|newton-cg|saga?", rest: '^(?![^]*(multi_class|\*\*))' }
    shows: len(np.unique($y)) > 2
    rewrite:
      sklearn.linear_model.LogisticRegression(solver=$s, $$rest).fit($x, $y): sklearn.multiclass.OneVsRestClassifier(sklearn.linear_model.LogisticRegression(solver=$s, $$rest)).fit($x, $y)
    before: LogisticRegression(solver='lbfgs').fit(X, y).score(X, y)
    after: |
      from sklearn.multiclass import OneVsRestClassifier
      OneVsRestClassifier(LogisticRegression(solver='lbfgs')).fit(X, y).score(X, y)
  - in: scikit-learn 0.22
    why: a logistic regression that is fitted to several classes took one against the rest
    silent: 2019-12-03
    mentions: ^(?!.*multi_class *=).*LogisticRegression\([^)]*solver *= *.(lbfgs|newton|sag)
    only: { m: '^\w+$' }
    when: is_a($m, 'LogisticRegression') and $m.solver in ('lbfgs', 'newton-cg', 'sag', 'saga')
    shows: len(np.unique($y)) > 2
    rewrite: { "$m.fit($x, $y)": "$m = sklearn.multiclass.OneVsRestClassifier($m).fit($x, $y)" }
    before: |
      m = LogisticRegression(solver='lbfgs')
      m.fit(X, y)
    after: |
      from sklearn.multiclass import OneVsRestClassifier
      m = LogisticRegression(solver='lbfgs')
      m = OneVsRestClassifier(m).fit(X, y)
  - in: scikit-learn 0.22
    why: KFold made 3 folds unless told otherwise, and now makes 5
    silent: 2019-12-03
    only:
      f: '^sklearn\.model_selection\.((Stratified|Group)?KFold|TimeSeriesSplit)$'
      rest: '^(?![^]*(n_splits|n_folds|\*\*))(\w+ *=|$)'
    rewrite: { $f($$rest): "$f(n_splits=3, $$rest)" }
    before: |
      from sklearn.model_selection import KFold
      KFold().n_splits
    after: |
      from sklearn.model_selection import KFold
      KFold(n_splits=3).n_splits
  - in: scikit-learn 0.21
    why: gradient descent made 5 passes unless told otherwise, and now goes on until it settles
    silent: 2019-05-10
    only:
      f: '^sklearn\.linear_model\.(SGD(Classifier|Regressor)|Perceptron)$'
      rest: '^(?![^]*(_iter|tol|\*\*))(\w+ *=|$)'
    rewrite: { $f($$rest): "$f(max_iter=5, tol=None, $$rest)" }
    before: SGDClassifier().max_iter
    after: SGDClassifier(max_iter=5, tol=None).max_iter
  - in: scikit-learn 1.2
    why: t-SNE started from random points, at a learning rate of 200, unless told otherwise
    silent: 2022-12-08
    only: { f: '^sklearn\.manifold\.TSNE$', rest: '^(?![^]*(init|learning_rate|\*\*))' }
    rewrite: { $f($$rest): "$f(init='random', learning_rate=200.0, $$rest)" }
    before: |
      from sklearn.manifold import TSNE
      TSNE(2).init
    after: |
      from sklearn.manifold import TSNE
      TSNE(2, init='random', learning_rate=200.0).init
  - in: scikit-learn 1.5
    why: a linear SVM solved the dual problem unless told otherwise
    silent: 2024-05-21
    only: { f: '^sklearn\.svm\.LinearSVC$', rest: '^(?![^]*(dual|\*\*))' }
    rewrite: { $f($$rest): "$f(dual=True, $$rest)" }
    before: |
      from sklearn.svm import LinearSVC
      LinearSVC().dual
    after: |
      from sklearn.svm import LinearSVC
      LinearSVC(dual=True).dual
  - in: scikit-learn 1.2
    why: normalize is gone. It scaled each centred column to a length of 1, which the penalty depends on
    harmless: the class that takes its place scales in the same way
    error: unexpected keyword argument 'normalize'
    only:
      f: '\.(Ridge|RidgeCV|RidgeClassifier|RidgeClassifierCV|Lasso|LassoCV|ElasticNet|ElasticNetCV|BayesianRidge|ARDRegression|Lars|LarsCV|LassoLars|LassoLarsCV|LassoLarsIC|OrthogonalMatchingPursuit)$'
    rewrite: { "$f(normalize=True, $$rest)": normalizing($f)($$rest) }
    needs: |
      def normalizing(linear_model):
          """The model as it was with normalize=True. Its coefficients are for the columns as they are given."""
          import numpy

          class Normalizing(linear_model):
              def fit(self, X, y, *given, **named):
                  if not self.fit_intercept:
                      return super().fit(X, y, *given, **named)
                  values = numpy.asarray(X, dtype=float)
                  lengths = numpy.linalg.norm(values - values.mean(axis=0), axis=0)
                  lengths[lengths == 0] = 1
                  super().fit((X.astype(float) if hasattr(X, 'columns') else values) / lengths, y, *given, **named)
                  self.coef_ = self.coef_ / lengths
                  return self

          Normalizing.__name__ = linear_model.__name__
          return Normalizing
    before: Ridge(alpha=0.5, normalize=True).fit(X, y).coef_
    after: |
      NEEDS
      normalizing(Ridge)(alpha=0.5).fit(X, y).coef_
  - in: scikit-learn 1.3
    why: in a classifier's grid, max_features='auto' meant their square root
    error: "'max_features' parameter of \\w+Classifier.*Got 'auto'"
    anywhere: true
    only: { key: max_features$ }
    strings: { ^auto$: sqrt }
    before: "DecisionTreeClassifier(**{'max_features': 'auto'}).fit(X, y).n_outputs_"
    after: "DecisionTreeClassifier(**{'max_features': 'sqrt'}).fit(X, y).n_outputs_"
  - in: scikit-learn 1.4
    why: KMeans' classic algorithm is called lloyd
    error: "'algorithm' parameter of (KMeans|k_means)"
    anywhere: true
    only: { f: "(KMeans|k_means)$", a: '^[''"](auto|full)[''"]$' }
    rewrite: { "$f(algorithm=$a, $$rest)": "$f(algorithm='lloyd', $$rest)" }
    before: |
      from sklearn.cluster import KMeans
      KMeans(2, algorithm='full').fit(X).n_features_in_
    after: |
      from sklearn.cluster import KMeans
      KMeans(2, algorithm='lloyd').fit(X).n_features_in_
  - in: scikit-learn 0.22
    why: a value that only stood for the default is refused
    error: parameter of \w+ must be .* Got ('warn'|'auto_deprecated'|None|0\.0) instead
    anywhere: true
    rewrite:
      $f(solver='warn', $$rest): $f(solver='liblinear', $$rest)
      $f(gamma='auto_deprecated', $$rest): $f(gamma='auto', $$rest)
      $f(cv='warn', $$rest): $f(cv=3, $$rest)
      $f(n_estimators='warn', $$rest): $f(n_estimators=10, $$rest)
      $f(decision_function_shape=None, $$rest): $f(decision_function_shape='ovo', $$rest)
    before: RandomForestClassifier(n_estimators='warn').fit(X, y).n_outputs_
    after: RandomForestClassifier(n_estimators=10).fit(X, y).n_outputs_
  - in: scikit-learn 0.23
    why: the losses l1 and l2 of a linear SVM are hinge and squared_hinge
    error: "'loss' parameter of LinearSVC"
    anywhere: true
    only: { key: loss$ }
    strings: { ^l1$: hinge, ^l2$: squared_hinge }
    before: |
      from sklearn.svm import LinearSVC
      LinearSVC(loss='l2').fit(X, y).classes_
    after: |
      from sklearn.svm import LinearSVC
      LinearSVC(loss='squared_hinge').fit(X, y).classes_
  - in: scikit-learn 0.23
    why: a discriminant analysis used to take as many components as there were, if more were asked for
    harmless: with no number, it takes as many as there are
    error: n_components cannot be larger than min\(n_features, n_classes - 1\)
    anywhere: true
    only: { f: '\.LinearDiscriminantAnalysis$' }
    rewrite: { "$f(n_components=$n, $$rest)": $f($$rest) }
    before: |
      from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
      LinearDiscriminantAnalysis(n_components=3).fit_transform(X, y).shape
    after: |
      from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
      LinearDiscriminantAnalysis().fit_transform(X, y).shape
  - in: scikit-learn 1.2
    why: a model used to take a frame's columns by position, whatever their names
    error: The feature names should match those that were passed during fit
    only: { m: '^(predict\w*|decision_function|transform|score)$' }
    when: is_a($x, 'DataFrame') and $x.shape[1] == $e.n_features_in_
    rewrite: { "$e.$m($x, $$rest)": "$e.$m($x.set_axis($e.feature_names_in_, axis=1), $$rest)" }
    before: |
      import pandas as pd
      model = LinearRegression().fit(pd.DataFrame(X, columns=list('abcd')), y)
      model.predict(pd.DataFrame(X, columns=list('efgh')))[0]
    after: |
      import pandas as pd
      model = LinearRegression().fit(pd.DataFrame(X, columns=list('abcd')), y)
      model.predict(pd.DataFrame(X, columns=list('efgh')).set_axis(model.feature_names_in_, axis=1))[0]
  - in: scikit-learn 1.2
    why: the scores of a recursive elimination are in cv_results_
    error: "'RFECV' object has no attribute 'grid_scores_'"
    rewrite: { $r.grid_scores_: "$r.cv_results_['mean_test_score']" }
    before: |
      from sklearn.feature_selection import RFECV
      RFECV(LinearRegression(), cv=2).fit(X, y).grid_scores_
    after: |
      from sklearn.feature_selection import RFECV
      RFECV(LinearRegression(), cv=2).fit(X, y).cv_results_['mean_test_score']
  - in: scikit-learn 1.2
    why: the attribute was renamed
    rewrite:
      $e.n_features_: $e.n_features_in_
      $e.sigma_: $e.var_
      $e.cv_values_: $e.cv_results_
    before: DecisionTreeClassifier().fit(X, y).n_features_
    after: DecisionTreeClassifier().fit(X, y).n_features_in_
  - in: scikit-learn 0.20
    why: the names of classes in a report have to be text, one for each class
    error: Number of classes, \d+, does not match size of target_names|object of type '(numpy.)?int\d*' has no len
    only: { f: '\.classification_report$', rest: "^(?!.*labels *=)", n: '^(?!\[str)' }
    rewrite:
      $f($t, $p, target_names=$n, $$rest): $f($t, $p, target_names=[str(name) for name in $n][:len(numpy.union1d($t, $p))], $$rest)
    before: |
      from sklearn.metrics import classification_report
      classification_report(y, y, target_names=list('abcd'))
    after: |
      from sklearn.metrics import classification_report
      classification_report(y, y, target_names=[str(name) for name in list('abcd')][:len(np.union1d(y, y))])
  - in: scikit-learn 1.2
    why: partial dependence is plotted by its Display
    rewrite:
      sklearn.ensemble.partial_dependence.plot_partial_dependence($$rest): sklearn.inspection.PartialDependenceDisplay.from_estimator($$rest)
      sklearn.inspection.plot_partial_dependence($$rest): sklearn.inspection.PartialDependenceDisplay.from_estimator($$rest)
    before: |
      from sklearn.inspection import plot_partial_dependence
      plot_partial_dependence(LinearRegression().fit(X, y), X, [0], grid_resolution=2);
    after: |
      from sklearn.inspection import PartialDependenceDisplay
      PartialDependenceDisplay.from_estimator(LinearRegression().fit(X, y), X, [0], grid_resolution=2);
  - in: scikit-learn 0.22
    why: auc no longer sorts the points itself
    error: "'reorder'"
    rewrite:
      sklearn.metrics.auc($x, $y, reorder=False): sklearn.metrics.auc($x, $y)
      sklearn.metrics.auc($x, $y, reorder=True): sklearn.metrics.auc(*zip(*sorted(zip($x, $y))))
    harmless: the points are sorted before they are given
    before: |
      from sklearn.metrics import auc
      auc([1, 0], [1, 0], reorder=True)
    after: |
      from sklearn.metrics import auc
      auc(*zip(*sorted(zip([1, 0], [1, 0]))))
  - in: scikit-learn 0.22
    why: an encoder takes its categories, and no longer their number
    error: unexpected keyword argument 'n_values'
    rewrite:
      $f(n_values='auto', $$rest): $f(categories='auto', $$rest)
      $f(n_values=$n, $$rest): $f(categories=[list(range(count)) for count in numpy.ravel($n)], $$rest)
    before: |
      from sklearn.preprocessing import OneHotEncoder
      OneHotEncoder(n_values=3).fit_transform([[1]]).shape
    after: |
      from sklearn.preprocessing import OneHotEncoder
      OneHotEncoder(categories=[list(range(count)) for count in np.ravel(3)]).fit_transform([[1]]).shape
  - in: scikit-learn 1.1
    why: a naive Bayes model's coefficients were its log probabilities, of the second class if there are two
    error: NB' object has no attribute '(coef|intercept)_'
    rewrite:
      $m.coef_: $m.feature_log_prob_[int(len($m.classes_) == 2):]
      $m.intercept_: $m.class_log_prior_[int(len($m.classes_) == 2):]
    before: |
      from sklearn.naive_bayes import MultinomialNB
      model = MultinomialNB().fit(X, y)
      model.coef_
    after: |
      from sklearn.naive_bayes import MultinomialNB
      model = MultinomialNB().fit(X, y)
      model.feature_log_prob_[int(len(model.classes_) == 2):]
  - in: scikit-learn 1.8
    why: force_all_finite became ensure_all_finite, also where it is passed on in a dictionary
    error: unexpected keyword argument 'force_all_finite'
    anywhere: true
    rewrite: { "$f(force_all_finite=$v, $$rest)": "$f(ensure_all_finite=$v, $$rest)" }
    strings: { "^force_all_finite$": ensure_all_finite }
    before: |
      from sklearn.utils import check_array
      options = dict(force_all_finite=False)
      check_array([[1]], **options)
    after: |
      from sklearn.utils import check_array
      options = dict(ensure_all_finite=False)
      check_array([[1]], **options)
  - in: scikit-learn 1.4
    why: base_estimator became estimator, in a grid of parameters too
    error: Invalid parameter 'base_estimator'
    anywhere: true
    strings: { '^(\w+__)?base_estimator(__\w+)?$': $1estimator$2 }
    before: BaggingClassifier(DecisionTreeClassifier()).set_params(**{'base_estimator__max_depth':1}).fit(X, y).classes_
    after: BaggingClassifier(DecisionTreeClassifier()).set_params(**{'estimator__max_depth':1}).fit(X, y).classes_
  - in: scikit-learn 1.8
    why: AdaBoost has one algorithm, SAMME, so a grid has none to choose
    loses: no longer searches the algorithm
    error: Invalid parameter 'algorithm' for estimator AdaBoost
    anywhere: true
    strings: { '^(\w+__)?algorithm$': "" }
    before: AdaBoostClassifier().set_params(**{'algorithm':'SAMME'}).fit(X, y).classes_
    after: AdaBoostClassifier().set_params(**{}).fit(X, y).classes_
  - in: scikit-learn 0.19
    why: a model no longer picks its important features itself
    error: "'\\w+(Classifier|Regressor|Regression|SVC)' object has no attribute 'transform'"
    when: hasattr($e, 'feature_importances_') or hasattr($e, 'coef_')
    rewrite:
      $e.transform($x, $$rest): sklearn.feature_selection.SelectFromModel($e, prefit=True, $$rest).transform($x)
    before: |
      trees = RandomForestClassifier(3).fit(X, y)
      trees.transform(X).shape
    after: |
      from sklearn.feature_selection import SelectFromModel
      trees = RandomForestClassifier(3).fit(X, y)
      SelectFromModel(trees, prefit=True).transform(X).shape
  - in: scikit-learn 0.18
    why: a score of several classes used to be weighted unless told otherwise
    error: Target is multiclass but average='binary'
    only: { f: '\.(f1|precision|recall|fbeta)_score$', rest: "^(?!.*average *=)" }
    rewrite: { "$f($t, $p, $$rest)": "$f($t, $p, average='weighted', $$rest)" }
    before: |
      from sklearn.metrics import f1_score
      f1_score(y, y)
    after: |
      from sklearn.metrics import f1_score
      f1_score(y, y, average='weighted')
  - in: scikit-learn 0.20
    why: one label is decoded as a list of one
    error: y should be a 1d array, got an array of shape \(\)
    when: is_a($e, 'LabelEncoder') and np.ndim($v) == 0
    only: { m: ^(inverse_)?transform$ }
    rewrite: { $e.$m($v): "$e.$m([$v])[0]" }
    before: |
      from sklearn.preprocessing import LabelEncoder
      encoder = LabelEncoder().fit(['a', 'b'])
      encoder.inverse_transform(1)
    after: |
      from sklearn.preprocessing import LabelEncoder
      encoder = LabelEncoder().fit(['a', 'b'])
      encoder.inverse_transform([1])[0]
  - in: scikit-learn 1.3
    why: the table of scorers is gone, and they are looked up by name
    rewrite:
      sklearn.metrics.SCORERS.keys(): sklearn.metrics.get_scorer_names()
      sklearn.metrics.SCORERS[$n]: sklearn.metrics.get_scorer($n)
    before: |
      from sklearn import metrics
      len(metrics.SCORERS.keys()) > 0
    after: |
      from sklearn import metrics
      len(metrics.get_scorer_names()) > 0
  - in: scikit-learn 1.2
    why: t-SNE's perplexity has to be less than the number of samples
    loses: lowers the perplexity to just under the number of samples
    error: perplexity.* must be less than n_samples
    only: { f: \.TSNE$, p: ^(?!min\() }
    rewrite:
      $f(perplexity=$p, $$rest).fit_transform($x): $f(perplexity=min($p, len($x) - 1), $$rest).fit_transform($x)
    before: |
      from sklearn.manifold import TSNE
      TSNE(perplexity=40).fit_transform(X[:9]).shape
    after: |
      from sklearn.manifold import TSNE
      TSNE(perplexity=min(40, len(X[:9]) - 1)).fit_transform(X[:9]).shape
  - in: scikit-learn 1.5
    why: a score is a plain float, with none of NumPy's methods
    error: "'(float|int)' object has no attribute '(round|mean|std|max|min|sum|astype|item|tolist|shape)'"
    only: { m: ^(round|mean|std|max|min|sum|astype|item|tolist)$ }
    when: type($v) is float
    rewrite: { $v.$m($$rest): numpy.float64($v).$m($$rest) }
    before: |
      score = Ridge().fit(X, y).score(X, y)
      score.round(2)
    after: |
      score = Ridge().fit(X, y).score(X, y)
      np.float64(score).round(2)
  - in: scikit-learn 1.2
    why: a scaler's range is a tuple
    error: "'feature_range' parameter"
    anywhere: true
    rewrite:
      { "sklearn.preprocessing.MinMaxScaler([$a, $b])": "sklearn.preprocessing.MinMaxScaler(($a, $b))" }
    before: |
      from sklearn import preprocessing
      preprocessing.MinMaxScaler([0, 1]).fit(X).scale_
    after: |
      from sklearn import preprocessing
      preprocessing.MinMaxScaler((0, 1)).fit(X).scale_
  - in: scikit-learn 1.4
    why: the classes to weigh are an array
    error: "'classes' parameter of compute_class_weight"
    only: { c: ^(?!n\w+\.array) }
    rewrite: { "$f(classes=$c, $$rest)": "$f(classes=numpy.array($c), $$rest)" }
    before: |
      from sklearn.utils import compute_class_weight
      compute_class_weight('balanced', classes=[0, 1, 2], y=y)
    after: |
      from sklearn.utils import compute_class_weight
      compute_class_weight('balanced', classes=np.array([0, 1, 2]), y=y)
  - in: scikit-learn 1.8
    why: a model that is fitted already is calibrated by freezing it
    harmless: a frozen model is not fitted again
    error: "'cv' parameter of CalibratedClassifierCV.*'prefit'"
    anywhere: true
    rewrite: { "$f($e, cv='prefit', $$rest)": "$f(sklearn.frozen.FrozenEstimator($e), cv=None, $$rest)" }
    before: |
      from sklearn.calibration import CalibratedClassifierCV
      tree = DecisionTreeClassifier().fit(X, y)
      CalibratedClassifierCV(tree, cv='prefit').fit(X, y).classes_
    after: |
      from sklearn.calibration import CalibratedClassifierCV
      from sklearn.frozen import FrozenEstimator
      tree = DecisionTreeClassifier().fit(X, y)
      CalibratedClassifierCV(FrozenEstimator(tree), cv=None).fit(X, y).classes_
  - in: scikit-learn 1.7
    why: log_loss no longer clips its probabilities to between 0 and 1
    error: y_prob contains values (greater|lower) than
    only: { f: \.log_loss$, p: ^(?!n\w+\.clip) }
    rewrite: { "$f($t, $p, $$rest)": "$f($t, numpy.clip($p, 1e-15, 1 - 1e-15), $$rest)" }
    before: |
      from sklearn.metrics import log_loss
      log_loss([0, 1], [0.5, 1.5])
    after: |
      from sklearn.metrics import log_loss
      log_loss([0, 1], np.clip([0.5, 1.5], 1e-15, 1 - 1e-15))
  - in: scikit-learn 0.24
    why: its helpers for tests are gone, and these were NumPy's
    move: { sklearn.utils.testing: numpy.testing }
    before: from sklearn.utils.testing import assert_array_equal
    after: from numpy.testing import assert_array_equal
  - in: scikit-learn 0.24
    why: its own helpers for tests became private
    move: { sklearn.utils.testing: sklearn.utils._testing }
    before: from sklearn.utils.testing import ignore_warnings
    after: from sklearn.utils._testing import ignore_warnings
  - in: scikit-learn 0.24
    why: its helpers for tests are gone, and these were unittest's
    rewrite:
      sklearn.utils.testing.assert_true($$rest): unittest.TestCase().assertTrue($$rest)
      sklearn.utils.testing.assert_false($$rest): unittest.TestCase().assertFalse($$rest)
      sklearn.utils.testing.assert_not_equal($$rest): unittest.TestCase().assertNotEqual($$rest)
      sklearn.utils.testing.assert_greater($$rest): unittest.TestCase().assertGreater($$rest)
      sklearn.utils.testing.assert_greater_equal($$rest): unittest.TestCase().assertGreaterEqual($$rest)
      sklearn.utils.testing.assert_less($$rest): unittest.TestCase().assertLess($$rest)
      sklearn.utils.testing.assert_less_equal($$rest): unittest.TestCase().assertLessEqual($$rest)
      sklearn.utils.testing.assert_in($$rest): unittest.TestCase().assertIn($$rest)
      sklearn.utils.testing.assert_not_in($$rest): unittest.TestCase().assertNotIn($$rest)
      sklearn.utils.testing.assert_dict_equal($$rest): unittest.TestCase().assertDictEqual($$rest)
      sklearn.utils.testing.assert_raises_regexp($$rest): unittest.TestCase().assertRaisesRegex($$rest)
      sklearn.utils.testing.assert_raise_message($e, $m, $$rest): unittest.TestCase().assertRaisesRegex($e, re.escape($m), $$rest)
    before: |
      from sklearn.utils.testing import assert_greater
      assert_greater(2, 1)
    after: |
      import unittest
      unittest.TestCase().assertGreater(2, 1)
  - in: scikit-learn 0.24
    why: an estimator is checked as an instance, and not as a class
    error: Passing a class was deprecated|got estimator class instead
    when: isinstance($c, type)
    rewrite:
      sklearn.utils.estimator_checks.check_estimator($c): sklearn.utils.estimator_checks.check_estimator($c())
    before: |
      from sklearn.utils.estimator_checks import check_estimator
      from sklearn.preprocessing import Binarizer
      check_estimator(Binarizer);
    after: |
      from sklearn.utils.estimator_checks import check_estimator
      from sklearn.preprocessing import Binarizer
      check_estimator(Binarizer());
  - in: scikit-learn 0.19
    why: PCA's explained variance was divided by the number of samples, and is now by one less
    silent: 2017-08-11
    when: type($p).__name__ == 'PCA' and type($p).__module__.startswith('sklearn')
    rewrite: { $p.explained_variance_: $p.explained_variance_ * (1 - 1 / $p.n_samples_) }
    only: { p: '^[\w.]+$' }
    before: |
      from sklearn.decomposition import PCA
      pca = PCA(2).fit(X)
      pca.explained_variance_
    after: |
      from sklearn.decomposition import PCA
      pca = PCA(2).fit(X)
      pca.explained_variance_ * (1 - 1 / pca.n_samples_)
