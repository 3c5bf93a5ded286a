setup: |
  import numpy as np
  import xgboost as xgb
  X, y = np.arange(20.0).reshape(10, 2), np.arange(10) % 2
  booster = xgb.train({}, xgb.DMatrix(X, y), 2)
entries:
  - in: XGBoost 2.1
    why: early stopping is set on the model, and not in fit
    error: XGB\w+\.fit\(\) got an unexpected keyword argument 'early_stopping_rounds'
    rewrite:
      { "$m.fit(early_stopping_rounds=$v, $$rest)": $m.set_params(early_stopping_rounds=$v).fit($$rest) }
    before: xgb.XGBClassifier().fit(X, y, eval_set=[(X, y)], early_stopping_rounds=2)
    after: xgb.XGBClassifier().set_params(early_stopping_rounds=2).fit(X, y, eval_set=[(X, y)])
  - in: XGBoost 2.1
    why: the metric is set on the model, and not in fit
    error: XGB\w+\.fit\(\) got an unexpected keyword argument 'eval_metric'
    rewrite: { "$m.fit(eval_metric=$v, $$rest)": $m.set_params(eval_metric=$v).fit($$rest) }
    before: xgb.XGBClassifier().fit(X, y, eval_metric='auc')
    after: xgb.XGBClassifier().set_params(eval_metric='auc').fit(X, y)
  - in: XGBoost 2.0
    why: ntree_limit became iteration_range
    error: ntree_limit
    rewrite:
      $f(ntree_limit=$m.best_ntree_limit, $$rest): $f(iteration_range=(0, $m.best_iteration + 1), $$rest)
      $f(ntree_limit=$n, $$rest): $f(iteration_range=(0, $n), $$rest)
      $m.best_ntree_limit: $m.best_iteration + 1
    before: booster.predict(xgb.DMatrix(X), ntree_limit=1)
    after: booster.predict(xgb.DMatrix(X), iteration_range=(0, 1))
  - in: XGBoost 0.7
    why: booster() became get_booster()
    error: "'(str|NoneType)' object is not callable"
    rewrite: { $m.booster(): $m.get_booster() }
    before: xgb.XGBClassifier().fit(X, y).booster()
    after: xgb.XGBClassifier().fit(X, y).get_booster()
  - in: XGBoost 3.1
    why: the method is hist on any device, and it runs on the processor unless told otherwise
    error: "Invalid Input: 'gpu_hist'"
    anywhere: true
    strings: { ^gpu_hist$: hist }
    before: xgb.XGBClassifier(tree_method='gpu_hist').fit(X, y)
    after: xgb.XGBClassifier(tree_method='hist').fit(X, y)
  - in: XGBoost 3.0
    why: a custom metric is given as custom_metric
    only: { f: '(xgboost\.train|xgboost\.cv)$' }
    rewrite: { "$f(feval=$v, $$rest)": "$f(custom_metric=$v, $$rest)" }
    before: "xgb.train({}, xgb.DMatrix(X, y), 2, feval=lambda p, d: ('m', 0.0))"
    after: "xgb.train({}, xgb.DMatrix(X, y), 2, custom_metric=lambda p, d: ('m', 0.0))"
  - in: XGBoost 1.4
    why: the value that stands for missing has to be a number
    error: "Invalid type for: `missing`|Invalid missing value"
    anywhere: true
    rewrite: { "$f(missing=None, $$rest)": "$f(missing=numpy.nan, $$rest)" }
    before: xgb.XGBClassifier(missing=None).fit(X, y).predict(X)
    after: xgb.XGBClassifier(missing=np.nan).fit(X, y).predict(X)
  - in: XGBoost 1.6
    why: a classifier no longer numbers its classes itself
    harmless: the class that takes its place gives back the same labels
    error: Invalid classes inferred from unique values of `y`
    anywhere: true
    only: { f: '^xgboost(\.sklearn)?\.XGBClassifier$' }
    rewrite: { $f($$rest): LabelledXGBClassifier($$rest) }
    needs: |
      import xgboost

      class LabelledXGBClassifier(xgboost.XGBClassifier):
          """Takes and predicts any labels, as XGBClassifier did."""

          @property
          def classes_(self):
              return super().classes_ if self.labels_ is None else self.labels_

          def fit(self, X, y, *, eval_set=None, **named):
              import numpy
              labels, self.labels_ = numpy.unique(y), None
              numbered = lambda y: numpy.searchsorted(labels, numpy.ravel(y))
              super().fit(X, numbered(y), eval_set=eval_set and [(X, numbered(y)) for X, y in eval_set], **named)
              self.labels_ = labels
              return self

          def predict(self, X, **named):
              found = super().predict(X, **named)
              return found if named.get('output_margin') else self.labels_[found]
    before: xgb.XGBClassifier(n_estimators=2).fit(X, y + 1).predict(X)
    after: |
      NEEDS
      LabelledXGBClassifier(n_estimators=2).fit(X, y + 1).predict(X)
