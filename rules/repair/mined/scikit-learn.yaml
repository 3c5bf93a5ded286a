# Written by scripts/mine-catalogue.js.
entries:
  - in: scikit-learn 0.21
    why: QuadraticDiscriminantAnalysis's store_covariances became store_covariance
    only:
      f: ^sklearn\.(.*\.)?QuadraticDiscriminantAnalysis$
    rewrite:
      $f(store_covariances=$v, $$rest): $f(store_covariance=$v, $$rest)
    before: from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis; QuadraticDiscriminantAnalysis(store_covariances=None)
    after: from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis; QuadraticDiscriminantAnalysis(store_covariance=None)
  - in: scikit-learn 1.1
    why: sklearn.exceptions.NonBLASDotWarning became sklearn.exceptions.EfficiencyWarning
    move:
      sklearn.exceptions.NonBLASDotWarning: sklearn.exceptions.EfficiencyWarning
    before: from sklearn.exceptions import NonBLASDotWarning
    after: from sklearn.exceptions import EfficiencyWarning
  - in: scikit-learn 1.10
    why: MDS's dissimilarity became metric
    only:
      f: ^sklearn\.(.*\.)?MDS$
    rewrite:
      $f(dissimilarity=$v, $$rest): $f(metric=$v, $$rest)
    before: from sklearn.manifold import MDS; MDS(dissimilarity=None)
    after: from sklearn.manifold import MDS; MDS(metric=None)
  - in: scikit-learn 1.10
    why: DetCurveDisplay.from_predictions's y_pred became y_score
    when: is_a($x, 'DetCurveDisplay')
    rewrite:
      $x.from_predictions(y_pred=$v, $$rest): $x.from_predictions(y_score=$v, $$rest)
    before: from sklearn.metrics import DetCurveDisplay; DetCurveDisplay.from_predictions(y_pred=None)
    after: from sklearn.metrics import DetCurveDisplay; DetCurveDisplay.from_predictions(y_score=None)
  - in: scikit-learn 1.10
    why: PrecisionRecallDisplay.from_predictions's y_pred became y_score
    when: is_a($x, 'PrecisionRecallDisplay')
    rewrite:
      $x.from_predictions(y_pred=$v, $$rest): $x.from_predictions(y_score=$v, $$rest)
    before: from sklearn.metrics import PrecisionRecallDisplay; PrecisionRecallDisplay.from_predictions(y_pred=None)
    after: from sklearn.metrics import PrecisionRecallDisplay; PrecisionRecallDisplay.from_predictions(y_score=None)
  - in: scikit-learn 1.8
    why: check_pairwise_arrays's force_all_finite became ensure_all_finite
    only:
      f: ^sklearn\.(.*\.)?check_pairwise_arrays$
    rewrite:
      $f(force_all_finite=$v, $$rest): $f(ensure_all_finite=$v, $$rest)
    before: from sklearn.metrics.pairwise import check_pairwise_arrays; check_pairwise_arrays(force_all_finite=None)
    after: from sklearn.metrics.pairwise import check_pairwise_arrays; check_pairwise_arrays(ensure_all_finite=None)
  - in: scikit-learn 1.8
    why: as_float_array's force_all_finite became ensure_all_finite
    only:
      f: ^sklearn\.(.*\.)?as_float_array$
    rewrite:
      $f(force_all_finite=$v, $$rest): $f(ensure_all_finite=$v, $$rest)
    before: from sklearn.utils import as_float_array; as_float_array(force_all_finite=None)
    after: from sklearn.utils import as_float_array; as_float_array(ensure_all_finite=None)
  - in: scikit-learn 1.8
    why: check_X_y's force_all_finite became ensure_all_finite
    only:
      f: ^sklearn\.(.*\.)?check_X_y$
    rewrite:
      $f(force_all_finite=$v, $$rest): $f(ensure_all_finite=$v, $$rest)
    before: from sklearn.utils import check_X_y; check_X_y(force_all_finite=None)
    after: from sklearn.utils import check_X_y; check_X_y(ensure_all_finite=None)
  - in: scikit-learn 1.8
    why: check_array's force_all_finite became ensure_all_finite
    only:
      f: ^sklearn\.(.*\.)?check_array$
    rewrite:
      $f(force_all_finite=$v, $$rest): $f(ensure_all_finite=$v, $$rest)
    before: from sklearn.utils import check_array; check_array(force_all_finite=None)
    after: from sklearn.utils import check_array; check_array(ensure_all_finite=None)
  - in: scikit-learn 1.3
    why: check_estimator's Estimator became estimator
    only:
      f: ^sklearn\.(.*\.)?check_estimator$
    rewrite:
      $f(Estimator=$v, $$rest): $f(estimator=$v, $$rest)
    before: from sklearn.utils.estimator_checks import check_estimator; check_estimator(Estimator=None)
    after: from sklearn.utils.estimator_checks import check_estimator; check_estimator(estimator=None)
