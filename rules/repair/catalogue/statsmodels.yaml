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
    why: the old ARIMA and ARMA are gone. Their successor has no drift, and forecasts and predicts in other forms
    silent: 2021-10-01
    error: ARIMA have\s+been removed|arima_model|no attribute 'ARMA'
    # Naming a hole lets the probe see the call before it raises, perhaps inside a `try`.
    shows: $y is not None
    rewrite:
      statsmodels.tsa.arima_model.ARIMA($y, $$rest): OldARIMA($y, $$rest)
      statsmodels.tsa.arima_model.ARMA($y, $$rest): OldARIMA($y, $$rest)
      statsmodels.tsa.arima_model.ARIMA(endog=$y, $$rest): OldARIMA($y, $$rest)
      statsmodels.tsa.arima_model.ARMA(endog=$y, $$rest): OldARIMA($y, $$rest)
      statsmodels.api.tsa.ARIMA($y, $$rest): OldARIMA($y, $$rest)
      statsmodels.api.tsa.ARMA($y, $$rest): OldARIMA($y, $$rest)
      statsmodels.api.tsa.ARIMA(endog=$y, $$rest): OldARIMA($y, $$rest)
      statsmodels.api.tsa.ARMA(endog=$y, $$rest): OldARIMA($y, $$rest)
      statsmodels.tsa.api.ARIMA($y, $$rest): OldARIMA($y, $$rest)
      statsmodels.tsa.api.ARMA($y, $$rest): OldARIMA($y, $$rest)
    needs: |
      class OldARIMA:
          """ARIMA and ARMA as in statsmodels 0.12: an ARMA model, with a constant, of the differenced series."""

          def __init__(self, endog, order, exog=None, **options):
              import numpy
              self.p, self.d, self.q = order if len(order) == 3 else (order[0], 0, order[1])
              self.levels = numpy.asarray(endog, dtype=float).ravel()
              self.steps = endog.astype(float) if hasattr(endog, 'iloc') else self.levels
              for _ in range(self.d):
                  self.steps = self.steps.diff().iloc[1:] if hasattr(endog, 'iloc') else numpy.diff(self.steps)
              self.options = dict(options, exog=None if exog is None else exog[self.d:])

          def fit(self, trend='c', disp=None, maxiter=500, method='css-mle', solver=None, transparams=True):
              import copy
              from statsmodels.tsa.arima.model import ARIMA
              if method == 'css':
                  raise NotImplementedError("statsmodels no longer fits by method='css'")
              model = ARIMA(self.steps, order=(self.p, 0, self.q), trend=trend[0], concentrate_scale=True, **self.options)
              fitted = copy.copy(self)
              fitted.results = model.fit(cov_type='approx', method_kwargs=dict(maxiter=maxiter, pgtol=1e-9, factr=100))
              fitted.sigma2, fitted.k_ar, fitted.k_ma = fitted.results.scale, self.p, self.q
              return fitted

          def __getattr__(self, name):
              if name.startswith('_') or name == 'results':
                  raise AttributeError(name)
              return getattr(self.results, name)

          def predict(self, start=None, end=None, exog=None, typ='linear', dynamic=False):
              """Predicts the differences, or with typ='levels' the series itself."""
              import numpy
              start, end = (at - self.d if isinstance(at, (int, numpy.integer)) else at for at in (start, end))
              prediction = self.results.get_prediction(start, end, exog=exog, dynamic=dynamic)
              values = prediction.predicted_mean.copy()
              if typ == 'levels':
                  levels, weights = dict(enumerate(self.levels)), numpy.poly([1] * self.d + [0])[1:-1]
                  first = prediction.prediction_results.start + self.d
                  for at in range(len(self.levels), first):
                      levels[at] = self.forecast(at - len(self.levels) + 1)[0][-1]
                  predicted = []
                  for at, step in enumerate(values, first):
                      predicted.append(step - sum(w * levels[at - lag] for lag, w in enumerate(weights, 1)))
                      if dynamic or at not in levels:
                          levels[at] = predicted[-1]
                  values[:] = predicted
              return values.rename(None) if hasattr(values, 'iloc') else values

          def forecast(self, steps=1, exog=None, alpha=0.05):
              """Gives the forecasts of the series itself, their standard errors, and their intervals."""
              import numpy
              from scipy.stats import norm
              from statsmodels.tsa.arima_process import arma2ma
              count = len(self.levels)
              mean = numpy.asarray(self.predict(count, count + steps - 1, exog, 'levels'))
              weights = arma2ma(self.results.polynomial_ar, self.results.polynomial_ma, steps)
              for _ in range(self.d):
                  weights = weights.cumsum()
              error = numpy.sqrt(self.sigma2 * numpy.cumsum(weights ** 2))
              return mean, error, mean[:, None] + norm.ppf(1 - alpha / 2) * numpy.outer(error, [-1, 1])
    before: |
      from statsmodels.tsa.arima_model import ARIMA
      ARIMA(y, (0, 1, 1)).fit(disp=0).forecast(3)[0]
    after: |
      from statsmodels.tsa.arima_model import ARIMA
      NEEDS
      OldARIMA(y, (0, 1, 1)).fit(disp=0).forecast(3)[0]
  # An exception is repaired before a silent change, so `.iloc` may be there from when the forecast was a Series.
  - in: statsmodels 0.13
    why: the old forecast is a tuple of arrays
    error: "'tuple' object has no attribute 'iloc'"
    when: isinstance($t, tuple)
    rewrite: { "$t.iloc[$i]": "$t[$i]" }
    before: (y, y).iloc[0]
    after: (y, y)[0]
  - in: statsmodels 0.13
    why: the new ARIMA's fit has no disp
    harmless: it only printed progress
    error: fit\(\) got an unexpected keyword argument 'disp'
    rewrite: { "$m.fit(disp=$v, $$rest)": $m.fit($$rest) }
    old: |
      len(sm.tsa.ARIMA(y, order=(1, 0, 0)).fit(disp=0).resid)
    before: len(sm.tsa.arima.ARIMA(y, order=(1, 0, 0)).fit(disp=0).resid)
    after: len(sm.tsa.arima.ARIMA(y, order=(1, 0, 0)).fit().resid)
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
  - in: statsmodels 0.14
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
  - in: statsmodels 0.13
    why: acf used to give 40 lags unless told otherwise
    silent: 2021-10-01
    only: { f: '^statsmodels\..*\.acf$', rest: '^(?![^]*(nlags|\*\*))(\w+ *=|$)' }
    rewrite: { "$f($x, $$rest)": "$f($x, nlags=40, $$rest)" }
    before: len(sm.tsa.acf(y))
    after: len(sm.tsa.acf(y, nlags=40))
  - in: statsmodels 0.12
    why: partial correlations go only to half the length of the series
    loses: leaves out the lags beyond half the length
    error: Can only compute partial correlations for lags up to 50%
    only: { n: ^(?!min\() }
    rewrite:
      $f($x, lags=$n, $$rest): $f($x, lags=min($n, len($x) // 2 - 1), $$rest)
      $f($x, nlags=$n, $$rest): $f($x, nlags=min($n, len($x) // 2 - 1), $$rest)
    before: sm.tsa.pacf(y, nlags=30).shape
    after: sm.tsa.pacf(y, nlags=min(30, len(y) // 2 - 1)).shape
  - in: statsmodels 0.13
    why: the Ljung-Box test gives a table, where it gave its columns
    error: '^KeyError: [01]\b'
    only: { f: acorr_ljungbox$ }
    rewrite: { "$f($$rest)[$i]": "$f($$rest).values.T[$i]" }
    before: sm.stats.acorr_ljungbox(y, lags=2)[1]
    after: sm.stats.acorr_ljungbox(y, lags=2).values.T[1]
  - in: statsmodels 0.13
    why: the value of an F test is a number, and no longer a table of one
    error: "'(float|numpy.float64)' object is not subscriptable|invalid index to scalar"
    rewrite:
      $t.fvalue[0][0]: $t.fvalue
      $t.fvalue[0, 0]: $t.fvalue
    before: sm.OLS(y, np.ones(40)).fit().f_test([1]).fvalue[0][0]
    after: sm.OLS(y, np.ones(40)).fit().f_test([1]).fvalue
