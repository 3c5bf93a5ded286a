setup: |
  import numpy as np
  import statsmodels.api as sm
  import statsmodels.formula.api as smf
  y = np.sin(np.arange(40.0)) + np.arange(40) % 3
entries:
  - in: statsmodels 0.10
    why: the models that take arrays are only in statsmodels.api
    move:
      statsmodels.formula.api.OLS: statsmodels.api.OLS
      statsmodels.formula.api.WLS: statsmodels.api.WLS
      statsmodels.formula.api.GLM: statsmodels.api.GLM
      statsmodels.formula.api.Logit: statsmodels.api.Logit
      statsmodels.formula.api.Probit: statsmodels.api.Probit
      statsmodels.formula.api.RLM: statsmodels.api.RLM
    before: smf.OLS(y, np.ones(40)).fit().params
    after: sm.OLS(y, np.ones(40)).fit().params
  - in: statsmodels 0.13
    why: ARIMA and ARMA moved to tsa.arima.model
    error: ARIMA have\s+been removed|arima_model|no attribute 'ARMA'
    rewrite:
      statsmodels.tsa.arima_model.ARIMA($y, $o, $$rest): statsmodels.api.tsa.ARIMA($y, order=$o, $$rest)
      statsmodels.tsa.arima_model.ARIMA($$rest): statsmodels.api.tsa.ARIMA($$rest)
      statsmodels.tsa.arima_model.ARMA($y, ($p, $q), $$rest): statsmodels.api.tsa.ARIMA($y, order=($p, 0, $q), $$rest)
      statsmodels.tsa.arima_model.ARMA($y, order=($p, $q), $$rest): statsmodels.api.tsa.ARIMA($y, order=($p, 0, $q), $$rest)
      statsmodels.api.tsa.ARMA($y, ($p, $q), $$rest): statsmodels.api.tsa.ARIMA($y, order=($p, 0, $q), $$rest)
      statsmodels.api.tsa.ARMA($y, order=($p, $q), $$rest): statsmodels.api.tsa.ARIMA($y, order=($p, 0, $q), $$rest)
    before: len(sm.tsa.ARMA(y, (1, 0)).fit().resid)
    after: len(sm.tsa.ARIMA(y, order=(1, 0, 0)).fit().resid)
  - in: statsmodels 0.13
    why: the new ARIMA's fit has no disp
    error: fit\(\) got an unexpected keyword argument 'disp'
    rewrite: { "$m.fit(disp=$v, $$rest)": $m.fit($$rest) }
    before: len(sm.tsa.ARIMA(y, order=(1, 0, 0)).fit(disp=0).resid)
    after: len(sm.tsa.ARIMA(y, order=(1, 0, 0)).fit().resid)
  - in: statsmodels 0.13
    why: a decomposition's freq became its period
    only: { f: seasonal_decompose$ }
    rewrite: { "$f(freq=$v, $$rest)": "$f(period=$v, $$rest)" }
    before: sm.tsa.seasonal_decompose(y, freq=3).seasonal[:3]
    after: sm.tsa.seasonal_decompose(y, period=3).seasonal[:3]
  - in: statsmodels 0.13
    why: unbiased became adjusted
    only: { f: "(acf|acovf|ccf|ccovf)$" }
    rewrite: { "$f(unbiased=$v, $$rest)": "$f(adjusted=$v, $$rest)" }
    before: sm.tsa.acf(y, nlags=2, unbiased=True)
    after: sm.tsa.acf(y, nlags=2, adjusted=True)
  - in: statsmodels 0.13
    why: no constant is 'n'
    error: "(regression|trend) must be one of|trend option"
    strings: { ^nc$: n }
    before: sm.tsa.adfuller(y[:20], maxlag=1, regression='nc')[0]
    after: sm.tsa.adfuller(y[:20], maxlag=1, regression='n')[0]
  - in: statsmodels 0.14
    why: a family takes a link, and not the class of one
    error: Calling Family\(\.\.\) with a link class|should be a valid Link object
    when: isinstance($l, type)
    rewrite:
      $f(link=$l): $f(link=$l())
      $f($l): $f($l())
    before: type(sm.families.Poisson(link=sm.families.links.Log)).__name__
    after: type(sm.families.Poisson(link=sm.families.links.Log())).__name__
