setup: |
  import numpy as np
  import lightgbm as lgb
  X, y = np.arange(20.0).reshape(10, 2), np.arange(10) % 2
  rows = lgb.Dataset(X, y)
entries:
  - in: LightGBM 4.0
    why: early stopping is a callback
    error: (train|cv|LGBM\w+\.fit)\(\) got an unexpected keyword argument 'early_stopping_rounds'
    rewrite:
      $f(early_stopping_rounds=$n, callbacks=$c, $$rest): $f(callbacks=$c + [lightgbm.early_stopping($n)], $$rest)
      $f(early_stopping_rounds=$n, $$rest): $f(callbacks=[lightgbm.early_stopping($n)], $$rest)
    before: lgb.LGBMRegressor().fit(X, y, eval_set=[(X, y)], early_stopping_rounds=2)
    after: lgb.LGBMRegressor().fit(X, y, eval_set=[(X, y)], callbacks=[lgb.early_stopping(2)])
  - in: LightGBM 4.0
    why: how often scores are printed is a callback
    error: (train|cv|LGBM\w+\.fit)\(\) got an unexpected keyword argument 'verbose(_eval)?'
    rewrite:
      $f(verbose_eval=$n, callbacks=$c, $$rest): $f(callbacks=$c + [lightgbm.log_evaluation(int($n))], $$rest)
      $f(verbose_eval=$n, $$rest): $f(callbacks=[lightgbm.log_evaluation(int($n))], $$rest)
      $m.fit(verbose=$n, callbacks=$c, $$rest): $m.fit(callbacks=$c + [lightgbm.log_evaluation(int($n))], $$rest)
      $m.fit(verbose=$n, $$rest): $m.fit(callbacks=[lightgbm.log_evaluation(int($n))], $$rest)
    before: lgb.train({}, rows, 2, verbose_eval=10)
    after: lgb.train({}, rows, 2, callbacks=[lgb.log_evaluation(int(10))])
  - in: LightGBM 4.0
    why: scores are recorded by a callback
    error: train\(\) got an unexpected keyword argument 'evals_result'
    rewrite:
      $f(evals_result=$r, callbacks=$c, $$rest): $f(callbacks=$c + [lightgbm.record_evaluation($r)], $$rest)
      $f(evals_result=$r, $$rest): $f(callbacks=[lightgbm.record_evaluation($r)], $$rest)
    before: lgb.train({}, rows, 2, evals_result={})
    after: lgb.train({}, rows, 2, callbacks=[lgb.record_evaluation({})])
  - in: LightGBM 4.0
    why: a data set is no longer told to be silent
    harmless: it only hid messages
    rewrite: { "lightgbm.Dataset(silent=$s, $$rest)": lightgbm.Dataset($$rest) }
    before: lgb.Dataset(X, y, silent=True)
    after: lgb.Dataset(X, y)
  - in: LightGBM 4.0
    why: the results of cv are named with the set that they were measured on
    error: "^KeyError: '[\\w@]+-(mean|stdv)'"
    strings: { '^([\w@]+-(mean|stdv))$': valid $1 }
    before: lgb.cv({}, lgb.Dataset(X, y), 1, nfold=2)['l2-mean']
    after: lgb.cv({}, lgb.Dataset(X, y), 1, nfold=2)['valid l2-mean']
  - in: LightGBM 4.6
    why: the names and the categorical features are set on the data set
    error: got an unexpected keyword argument '(categorical_feature|feature_name)'
    only: { f: ^lightgbm\.(train|cv)$ }
    rewrite:
      $f($p, $d, categorical_feature=$v, $$rest): $f($p, $d.set_categorical_feature($v), $$rest)
      $f($p, $d, feature_name=$v, $$rest): $f($p, $d.set_feature_name($v), $$rest)
    before: lgb.train({}, lgb.Dataset(X, y), 1, categorical_feature=[0]).num_trees()
    after: lgb.train({}, lgb.Dataset(X, y).set_categorical_feature([0]), 1).num_trees()
