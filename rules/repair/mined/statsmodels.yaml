# Written by scripts/mine-catalogue.js.
entries:
  - in: statsmodels 0.9
    why: GenericLikelihoodModel.jac became score_obs
    when: is_a($x, 'GenericLikelihoodModel')
    rewrite:
      $x.jac: $x.score_obs
    before: from statsmodels.base.model import GenericLikelihoodModel; GenericLikelihoodModel.jac
    after: from statsmodels.base.model import GenericLikelihoodModel; GenericLikelihoodModel.score_obs
  - in: statsmodels 0.9
    why: Logit.jac became score_obs
    when: is_a($x, 'Logit')
    rewrite:
      $x.jac: $x.score_obs
    before: from statsmodels.discrete.discrete_model import Logit; Logit.jac
    after: from statsmodels.discrete.discrete_model import Logit; Logit.score_obs
  - in: statsmodels 0.9
    why: MNLogit.jac became score_obs
    when: is_a($x, 'MNLogit')
    rewrite:
      $x.jac: $x.score_obs
    before: from statsmodels.discrete.discrete_model import MNLogit; MNLogit.jac
    after: from statsmodels.discrete.discrete_model import MNLogit; MNLogit.score_obs
  - in: statsmodels 0.9
    why: NegativeBinomial.jac became score_obs
    when: is_a($x, 'NegativeBinomial')
    rewrite:
      $x.jac: $x.score_obs
    before: from statsmodels.discrete.discrete_model import NegativeBinomial; NegativeBinomial.jac
    after: from statsmodels.discrete.discrete_model import NegativeBinomial; NegativeBinomial.score_obs
  - in: statsmodels 0.9
    why: Poisson.jac became score_obs
    when: is_a($x, 'Poisson')
    rewrite:
      $x.jac: $x.score_obs
    before: from statsmodels.discrete.discrete_model import Poisson; Poisson.jac
    after: from statsmodels.discrete.discrete_model import Poisson; Poisson.score_obs
  - in: statsmodels 0.9
    why: Probit.jac became score_obs
    when: is_a($x, 'Probit')
    rewrite:
      $x.jac: $x.score_obs
    before: from statsmodels.discrete.discrete_model import Probit; Probit.jac
    after: from statsmodels.discrete.discrete_model import Probit; Probit.score_obs
  - in: statsmodels 0.9
    why: statsmodels.robust.stand_mad became statsmodels.robust.mad
    move:
      statsmodels.robust.stand_mad: statsmodels.robust.mad
    before: from statsmodels.robust import stand_mad
    after: from statsmodels.robust import mad
  - in: statsmodels 0.13
    why: statsmodels.robust.scale.qn became statsmodels.robust.scale.qn_scale
    move:
      statsmodels.robust.scale.qn: statsmodels.robust.scale.qn_scale
    before: from statsmodels.robust.scale import qn
    after: from statsmodels.robust.scale import qn_scale
  - in: statsmodels 0.13
    why: StratifiedTable.risk_pooled became riskratio_pooled
    when: is_a($x, 'StratifiedTable')
    rewrite:
      $x.risk_pooled: $x.riskratio_pooled
    before: from statsmodels.stats.contingency_tables import StratifiedTable; StratifiedTable.risk_pooled
    after: from statsmodels.stats.contingency_tables import StratifiedTable; StratifiedTable.riskratio_pooled
  - in: statsmodels 0.15
    why: acorr_breusch_godfrey's results became res
    only:
      f: ^statsmodels\.(.*\.)?acorr_breusch_godfrey$
    rewrite:
      $f(results=$v, $$rest): $f(res=$v, $$rest)
    before: from statsmodels.stats.diagnostic import acorr_breusch_godfrey; acorr_breusch_godfrey(results=None)
    after: from statsmodels.stats.diagnostic import acorr_breusch_godfrey; acorr_breusch_godfrey(res=None)
  - in: statsmodels 0.15
    why: acorr_lm's maxlag became nlags
    only:
      f: ^statsmodels\.(.*\.)?acorr_lm$
    rewrite:
      $f(maxlag=$v, $$rest): $f(nlags=$v, $$rest)
    before: from statsmodels.stats.diagnostic import acorr_lm; acorr_lm(maxlag=None)
    after: from statsmodels.stats.diagnostic import acorr_lm; acorr_lm(nlags=None)
  - in: statsmodels 0.15
    why: het_arch's maxlag became nlags
    only:
      f: ^statsmodels\.(.*\.)?het_arch$
    rewrite:
      $f(maxlag=$v, $$rest): $f(nlags=$v, $$rest)
    before: from statsmodels.stats.diagnostic import het_arch; het_arch(maxlag=None)
    after: from statsmodels.stats.diagnostic import het_arch; het_arch(nlags=None)
  - in: statsmodels 0.15
    why: linear_reset's result became res
    only:
      f: ^statsmodels\.(.*\.)?linear_reset$
    rewrite:
      $f(result=$v, $$rest): $f(res=$v, $$rest)
    before: from statsmodels.stats.diagnostic import linear_reset; linear_reset(result=None)
    after: from statsmodels.stats.diagnostic import linear_reset; linear_reset(res=None)
  - in: statsmodels 0.15
    why: recursive_olsresiduals's olsresults became res
    only:
      f: ^statsmodels\.(.*\.)?recursive_olsresiduals$
    rewrite:
      $f(olsresults=$v, $$rest): $f(res=$v, $$rest)
    before: from statsmodels.stats.diagnostic import recursive_olsresiduals; recursive_olsresiduals(olsresults=None)
    after: from statsmodels.stats.diagnostic import recursive_olsresiduals; recursive_olsresiduals(res=None)
  - in: statsmodels 0.15
    why: etest_poisson_2indep's ratio_null became value
    only:
      f: ^statsmodels\.(.*\.)?etest_poisson_2indep$
    rewrite:
      $f(ratio_null=$v, $$rest): $f(value=$v, $$rest)
    before: from statsmodels.stats.rates import etest_poisson_2indep; etest_poisson_2indep(ratio_null=None)
    after: from statsmodels.stats.rates import etest_poisson_2indep; etest_poisson_2indep(value=None)
  - in: statsmodels 0.15
    why: test_poisson_2indep's ratio_null became value
    only:
      f: ^statsmodels\.(.*\.)?test_poisson_2indep$
    rewrite:
      $f(ratio_null=$v, $$rest): $f(value=$v, $$rest)
    before: from statsmodels.stats.rates import test_poisson_2indep; test_poisson_2indep(ratio_null=None)
    after: from statsmodels.stats.rates import test_poisson_2indep; test_poisson_2indep(value=None)
  - in: statsmodels 0.13
    why: webdoc's arg became func
    only:
      f: ^statsmodels\.(.*\.)?webdoc$
    rewrite:
      $f(arg=$v, $$rest): $f(func=$v, $$rest)
    before: from statsmodels.tools.web import webdoc; webdoc(arg=None)
    after: from statsmodels.tools.web import webdoc; webdoc(func=None)
  - in: statsmodels 0.12
    why: arma2ar's nobs became lags
    only:
      f: ^statsmodels\.(.*\.)?arma2ar$
    rewrite:
      $f(nobs=$v, $$rest): $f(lags=$v, $$rest)
    before: from statsmodels.tsa.arima_process import arma2ar; arma2ar(nobs=None)
    after: from statsmodels.tsa.arima_process import arma2ar; arma2ar(lags=None)
  - in: statsmodels 0.12
    why: arma2ma's nobs became lags
    only:
      f: ^statsmodels\.(.*\.)?arma2ma$
    rewrite:
      $f(nobs=$v, $$rest): $f(lags=$v, $$rest)
    before: from statsmodels.tsa.arima_process import arma2ma; arma2ma(nobs=None)
    after: from statsmodels.tsa.arima_process import arma2ma; arma2ma(lags=None)
  - in: statsmodels 0.12
    why: arma_acf's nobs became lags
    only:
      f: ^statsmodels\.(.*\.)?arma_acf$
    rewrite:
      $f(nobs=$v, $$rest): $f(lags=$v, $$rest)
    before: from statsmodels.tsa.arima_process import arma_acf; arma_acf(nobs=None)
    after: from statsmodels.tsa.arima_process import arma_acf; arma_acf(lags=None)
  - in: statsmodels 0.12
    why: arma_generate_sample's sigma became scale
    only:
      f: ^statsmodels\.(.*\.)?arma_generate_sample$
    rewrite:
      $f(sigma=$v, $$rest): $f(scale=$v, $$rest)
    before: from statsmodels.tsa.arima_process import arma_generate_sample; arma_generate_sample(sigma=None)
    after: from statsmodels.tsa.arima_process import arma_generate_sample; arma_generate_sample(scale=None)
  - in: statsmodels 0.12
    why: arma_impulse_response's nobs became leads
    only:
      f: ^statsmodels\.(.*\.)?arma_impulse_response$
    rewrite:
      $f(nobs=$v, $$rest): $f(leads=$v, $$rest)
    before: from statsmodels.tsa.arima_process import arma_impulse_response; arma_impulse_response(nobs=None)
    after: from statsmodels.tsa.arima_process import arma_impulse_response; arma_impulse_response(leads=None)
  - in: statsmodels 0.12
    why: arma_pacf's nobs became lags
    only:
      f: ^statsmodels\.(.*\.)?arma_pacf$
    rewrite:
      $f(nobs=$v, $$rest): $f(lags=$v, $$rest)
    before: from statsmodels.tsa.arima_process import arma_pacf; arma_pacf(nobs=None)
    after: from statsmodels.tsa.arima_process import arma_pacf; arma_pacf(lags=None)
  - in: statsmodels 0.15
    why: ExponentialSmoothing's damped became damped_trend
    only:
      f: ^statsmodels\.(.*\.)?ExponentialSmoothing$
    rewrite:
      $f(damped=$v, $$rest): $f(damped_trend=$v, $$rest)
    before: from statsmodels.tsa.holtwinters import ExponentialSmoothing; ExponentialSmoothing(damped=None)
    after: from statsmodels.tsa.holtwinters import ExponentialSmoothing; ExponentialSmoothing(damped_trend=None)
  - in: statsmodels 0.15
    why: ExponentialSmoothing.fit's damping_slope became damping_trend
    when: is_a($x, 'ExponentialSmoothing')
    rewrite:
      $x.fit(damping_slope=$v, $$rest): $x.fit(damping_trend=$v, $$rest)
    before: from statsmodels.tsa.holtwinters import ExponentialSmoothing; ExponentialSmoothing.fit(damping_slope=None)
    after: from statsmodels.tsa.holtwinters import ExponentialSmoothing; ExponentialSmoothing.fit(damping_trend=None)
  - in: statsmodels 0.15
    why: ExponentialSmoothing.fit's smoothing_slope became smoothing_trend
    when: is_a($x, 'ExponentialSmoothing')
    rewrite:
      $x.fit(smoothing_slope=$v, $$rest): $x.fit(smoothing_trend=$v, $$rest)
    before: from statsmodels.tsa.holtwinters import ExponentialSmoothing; ExponentialSmoothing.fit(smoothing_slope=None)
    after: from statsmodels.tsa.holtwinters import ExponentialSmoothing; ExponentialSmoothing.fit(smoothing_trend=None)
  - in: statsmodels 0.15
    why: Holt's damped became damped_trend
    only:
      f: ^statsmodels\.(.*\.)?Holt$
    rewrite:
      $f(damped=$v, $$rest): $f(damped_trend=$v, $$rest)
    before: from statsmodels.tsa.holtwinters import Holt; Holt(damped=None)
    after: from statsmodels.tsa.holtwinters import Holt; Holt(damped_trend=None)
  - in: statsmodels 0.15
    why: Holt.fit's damping_slope became damping_trend
    when: is_a($x, 'Holt')
    rewrite:
      $x.fit(damping_slope=$v, $$rest): $x.fit(damping_trend=$v, $$rest)
    before: from statsmodels.tsa.holtwinters import Holt; Holt.fit(damping_slope=None)
    after: from statsmodels.tsa.holtwinters import Holt; Holt.fit(damping_trend=None)
  - in: statsmodels 0.15
    why: Holt.fit's smoothing_slope became smoothing_trend
    when: is_a($x, 'Holt')
    rewrite:
      $x.fit(smoothing_slope=$v, $$rest): $x.fit(smoothing_trend=$v, $$rest)
    before: from statsmodels.tsa.holtwinters import Holt; Holt.fit(smoothing_slope=None)
    after: from statsmodels.tsa.holtwinters import Holt; Holt.fit(smoothing_trend=None)
  - in: statsmodels 0.13
    why: HoltWintersResults.slope became trend
    when: is_a($x, 'HoltWintersResults')
    rewrite:
      $x.slope: $x.trend
    before: from statsmodels.tsa.holtwinters import HoltWintersResults; HoltWintersResults.slope
    after: from statsmodels.tsa.holtwinters import HoltWintersResults; HoltWintersResults.trend
  - in: statsmodels 0.13
    why: kpss's lags became nlags
    only:
      f: ^statsmodels\.(.*\.)?kpss$
    rewrite:
      $f(lags=$v, $$rest): $f(nlags=$v, $$rest)
    before: from statsmodels.tsa.stattools import kpss; kpss(lags=None)
    after: from statsmodels.tsa.stattools import kpss; kpss(nlags=None)
  - in: statsmodels 0.13
    why: SVARResults.sirf_errband_mc's T became steps
    when: is_a($x, 'SVARResults')
    rewrite:
      $x.sirf_errband_mc(T=$v, $$rest): $x.sirf_errband_mc(steps=$v, $$rest)
    before: from statsmodels.tsa.vector_ar.svar_model import SVARResults; SVARResults.sirf_errband_mc(T=None)
    after: from statsmodels.tsa.vector_ar.svar_model import SVARResults; SVARResults.sirf_errband_mc(steps=None)
  - in: statsmodels 0.13
    why: VARResults.irf_errband_mc's T became steps
    when: is_a($x, 'VARResults')
    rewrite:
      $x.irf_errband_mc(T=$v, $$rest): $x.irf_errband_mc(steps=$v, $$rest)
    before: from statsmodels.tsa.vector_ar.var_model import VARResults; VARResults.irf_errband_mc(T=None)
    after: from statsmodels.tsa.vector_ar.var_model import VARResults; VARResults.irf_errband_mc(steps=None)
  - in: statsmodels 0.13
    why: VARResults.irf_resim's T became steps
    when: is_a($x, 'VARResults')
    rewrite:
      $x.irf_resim(T=$v, $$rest): $x.irf_resim(steps=$v, $$rest)
    before: from statsmodels.tsa.vector_ar.var_model import VARResults; VARResults.irf_resim(T=None)
    after: from statsmodels.tsa.vector_ar.var_model import VARResults; VARResults.irf_resim(steps=None)
  - in: statsmodels 0.15
    why: x13_arima_analysis's forecast_years became forecast_periods
    only:
      f: ^statsmodels\.(.*\.)?x13_arima_analysis$
    rewrite:
      $f(forecast_years=$v, $$rest): $f(forecast_periods=$v, $$rest)
    before: from statsmodels.tsa.x13 import x13_arima_analysis; x13_arima_analysis(forecast_years=None)
    after: from statsmodels.tsa.x13 import x13_arima_analysis; x13_arima_analysis(forecast_periods=None)
  - in: statsmodels 0.15
    why: x13_arima_select_order's forecast_years became forecast_periods
    only:
      f: ^statsmodels\.(.*\.)?x13_arima_select_order$
    rewrite:
      $f(forecast_years=$v, $$rest): $f(forecast_periods=$v, $$rest)
    before: from statsmodels.tsa.x13 import x13_arima_select_order; x13_arima_select_order(forecast_years=None)
    after: from statsmodels.tsa.x13 import x13_arima_select_order; x13_arima_select_order(forecast_periods=None)
