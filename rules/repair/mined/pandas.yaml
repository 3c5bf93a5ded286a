# Written by scripts/mine-catalogue.js.
entries:
  - in: pandas 1.0
    why: Categorical.fillna's fill_value became value
    when: is_a($x, 'Categorical')
    rewrite:
      $x.fillna(fill_value=$v, $$rest): $x.fillna(value=$v, $$rest)
    before: from pandas import Categorical; Categorical.fillna(fill_value=None)
    after: from pandas import Categorical; Categorical.fillna(value=None)
  - in: pandas 0.24
    why: Categorical.searchsorted's v became value
    when: is_a($x, 'Categorical')
    rewrite:
      $x.searchsorted(v=$v, $$rest): $x.searchsorted(value=$v, $$rest)
    before: from pandas import Categorical; Categorical.searchsorted(v=None)
    after: from pandas import Categorical; Categorical.searchsorted(value=None)
  - in: pandas 2.0
    why: Categorical.take_nd became take
    when: is_a($x, 'Categorical')
    rewrite:
      $x.take_nd: $x.take
    before: from pandas import Categorical; Categorical.take_nd
    after: from pandas import Categorical; Categorical.take
  - in: pandas 3.0
    why: Categorical.to_list became tolist
    when: is_a($x, 'Categorical')
    rewrite:
      $x.to_list: $x.tolist
    before: from pandas import Categorical; Categorical.to_list
    after: from pandas import Categorical; Categorical.tolist
  - in: pandas 2.0
    why: CategoricalIndex.take_nd became take
    when: is_a($x, 'CategoricalIndex')
    rewrite:
      $x.take_nd: $x.take
    before: from pandas import CategoricalIndex; CategoricalIndex.take_nd
    after: from pandas import CategoricalIndex; CategoricalIndex.take
  - in: pandas 0.19
    why: DataFrame.to_dict's outtype became orient
    when: is_a($x, 'DataFrame')
    rewrite:
      $x.to_dict(outtype=$v, $$rest): $x.to_dict(orient=$v, $$rest)
    before: from pandas import DataFrame; DataFrame.to_dict(outtype=None)
    after: from pandas import DataFrame; DataFrame.to_dict(orient=None)
  - in: pandas 0.19
    why: DataFrame.to_html's colSpace became col_space
    when: is_a($x, 'DataFrame')
    rewrite:
      $x.to_html(colSpace=$v, $$rest): $x.to_html(col_space=$v, $$rest)
    before: from pandas import DataFrame; DataFrame.to_html(colSpace=None)
    after: from pandas import DataFrame; DataFrame.to_html(col_space=None)
  - in: pandas 2.0
    why: DataFrame.to_stata's fname became path
    when: is_a($x, 'DataFrame')
    rewrite:
      $x.to_stata(fname=$v, $$rest): $x.to_stata(path=$v, $$rest)
    before: from pandas import DataFrame; DataFrame.to_stata(fname=None)
    after: from pandas import DataFrame; DataFrame.to_stata(path=None)
  - in: pandas 1.0
    why: DatetimeIndex.offset became freq
    when: is_a($x, 'DatetimeIndex')
    rewrite:
      $x.offset: $x.freq
    before: from pandas import DatetimeIndex; DatetimeIndex.offset
    after: from pandas import DatetimeIndex; DatetimeIndex.freq
  - in: pandas 0.24
    why: DatetimeIndex.searchsorted's key became value
    when: is_a($x, 'DatetimeIndex')
    rewrite:
      $x.searchsorted(key=$v, $$rest): $x.searchsorted(value=$v, $$rest)
    before: from pandas import DatetimeIndex; DatetimeIndex.searchsorted(key=None)
    after: from pandas import DatetimeIndex; DatetimeIndex.searchsorted(value=None)
  - in: pandas 0.24
    why: Index.repeat's n became repeats
    when: is_a($x, 'Index')
    rewrite:
      $x.repeat(n=$v, $$rest): $x.repeat(repeats=$v, $$rest)
    before: from pandas import Index; Index.repeat(n=None)
    after: from pandas import Index; Index.repeat(repeats=None)
  - in: pandas 0.21
    why: Index.sym_diff became symmetric_difference
    when: is_a($x, 'Index')
    rewrite:
      $x.sym_diff: $x.symmetric_difference
    before: from pandas import Index; Index.sym_diff
    after: from pandas import Index; Index.symmetric_difference
  - in: pandas 0.24
    why: MultiIndex.get_major_bounds became slice_locs
    when: is_a($x, 'MultiIndex')
    rewrite:
      $x.get_major_bounds: $x.slice_locs
    before: from pandas import MultiIndex; MultiIndex.get_major_bounds
    after: from pandas import MultiIndex; MultiIndex.slice_locs
  - in: pandas 0.24
    why: MultiIndex.repeat's n became repeats
    when: is_a($x, 'MultiIndex')
    rewrite:
      $x.repeat(n=$v, $$rest): $x.repeat(repeats=$v, $$rest)
    before: from pandas import MultiIndex; MultiIndex.repeat(n=None)
    after: from pandas import MultiIndex; MultiIndex.repeat(repeats=None)
  - in: pandas 0.24
    why: PeriodIndex.searchsorted's key became value
    when: is_a($x, 'PeriodIndex')
    rewrite:
      $x.searchsorted(key=$v, $$rest): $x.searchsorted(value=$v, $$rest)
    before: from pandas import PeriodIndex; PeriodIndex.searchsorted(key=None)
    after: from pandas import PeriodIndex; PeriodIndex.searchsorted(value=None)
  - in: pandas 0.24
    why: Series.repeat's reps became repeats
    when: is_a($x, 'Series')
    rewrite:
      $x.repeat(reps=$v, $$rest): $x.repeat(repeats=$v, $$rest)
    before: from pandas import Series; Series.repeat(reps=None)
    after: from pandas import Series; Series.repeat(repeats=None)
  - in: pandas 0.24
    why: Series.searchsorted's v became value
    when: is_a($x, 'Series')
    rewrite:
      $x.searchsorted(v=$v, $$rest): $x.searchsorted(value=$v, $$rest)
    before: from pandas import Series; Series.searchsorted(v=None)
    after: from pandas import Series; Series.searchsorted(value=None)
  - in: pandas 0.24
    why: TimedeltaIndex.searchsorted's key became value
    when: is_a($x, 'TimedeltaIndex')
    rewrite:
      $x.searchsorted(key=$v, $$rest): $x.searchsorted(value=$v, $$rest)
    before: from pandas import TimedeltaIndex; TimedeltaIndex.searchsorted(key=None)
    after: from pandas import TimedeltaIndex; TimedeltaIndex.searchsorted(value=None)
  - in: pandas 0.24
    why: pandas.get_store became pandas.HDFStore
    move:
      pandas.get_store: pandas.HDFStore
    before: from pandas import get_store
    after: from pandas import HDFStore
  - in: pandas 0.23
    why: pandas.ordered_merge became pandas.merge_ordered
    move:
      pandas.ordered_merge: pandas.merge_ordered
    before: from pandas import ordered_merge
    after: from pandas import merge_ordered
  - in: pandas 1.0
    why: read_feather's nthreads became use_threads
    only:
      f: ^pandas\.(.*\.)?read_feather$
    rewrite:
      $f(nthreads=$v, $$rest): $f(use_threads=$v, $$rest)
    before: from pandas import read_feather; read_feather(nthreads=None)
    after: from pandas import read_feather; read_feather(use_threads=None)
  - in: pandas 1.0
    why: read_stata's index became index_col
    only:
      f: ^pandas\.(.*\.)?read_stata$
    rewrite:
      $f(index=$v, $$rest): $f(index_col=$v, $$rest)
    before: from pandas import read_stata; read_stata(index=None)
    after: from pandas import read_stata; read_stata(index_col=None)
  - in: pandas 0.24
    why: IndexOpsMixin.searchsorted's key became value
    when: is_a($x, 'IndexOpsMixin')
    rewrite:
      $x.searchsorted(key=$v, $$rest): $x.searchsorted(value=$v, $$rest)
    before: from pandas.core.base import IndexOpsMixin; IndexOpsMixin.searchsorted(key=None)
    after: from pandas.core.base import IndexOpsMixin; IndexOpsMixin.searchsorted(value=None)
  - in: pandas 1.0
    why: DatetimeIndexOpsMixin.shift's n became periods
    when: is_a($x, 'DatetimeIndexOpsMixin')
    rewrite:
      $x.shift(n=$v, $$rest): $x.shift(periods=$v, $$rest)
    before: from pandas.core.indexes.datetimelike import DatetimeIndexOpsMixin; DatetimeIndexOpsMixin.shift(n=None)
    after: from pandas.core.indexes.datetimelike import DatetimeIndexOpsMixin; DatetimeIndexOpsMixin.shift(periods=None)
  - in: pandas 3.0
    why: Expanding.quantile's quantile became q
    when: is_a($x, 'Expanding')
    rewrite:
      $x.quantile(quantile=$v, $$rest): $x.quantile(q=$v, $$rest)
    before: from pandas.core.window import Expanding; Expanding.quantile(quantile=None)
    after: from pandas.core.window import Expanding; Expanding.quantile(q=None)
  - in: pandas 2.0
    why: ExponentialMovingWindow.vol became std
    when: is_a($x, 'ExponentialMovingWindow')
    rewrite:
      $x.vol: $x.std
    before: from pandas.core.window import ExponentialMovingWindow; ExponentialMovingWindow.vol
    after: from pandas.core.window import ExponentialMovingWindow; ExponentialMovingWindow.std
  - in: pandas 3.0
    why: Rolling.quantile's quantile became q
    when: is_a($x, 'Rolling')
    rewrite:
      $x.quantile(quantile=$v, $$rest): $x.quantile(q=$v, $$rest)
    before: from pandas.core.window import Rolling; Rolling.quantile(quantile=None)
    after: from pandas.core.window import Rolling; Rolling.quantile(q=None)
  - in: pandas 3.0
    why: Styler.applymap_index became map_index
    when: is_a($x, 'Styler')
    rewrite:
      $x.applymap_index: $x.map_index
    before: from pandas.io.formats.style import Styler; Styler.applymap_index
    after: from pandas.io.formats.style import Styler; Styler.map_index
  - in: pandas 1.0
    why: StataReader's index became index_col
    only:
      f: ^pandas\.(.*\.)?StataReader$
    rewrite:
      $f(index=$v, $$rest): $f(index_col=$v, $$rest)
    before: from pandas.io.stata import StataReader; StataReader(index=None)
    after: from pandas.io.stata import StataReader; StataReader(index_col=None)
  - in: pandas 1.0
    why: StataReader.read's index became index_col
    when: is_a($x, 'StataReader')
    rewrite:
      $x.read(index=$v, $$rest): $x.read(index_col=$v, $$rest)
    before: from pandas.io.stata import StataReader; StataReader.read(index=None)
    after: from pandas.io.stata import StataReader; StataReader.read(index_col=None)
  - in: pandas 0.23
    why: to_offset's freqstr became freq
    only:
      f: ^pandas\.(.*\.)?to_offset$
    rewrite:
      $f(freqstr=$v, $$rest): $f(freq=$v, $$rest)
    before: from pandas.tseries.frequencies import to_offset; to_offset(freqstr=None)
    after: from pandas.tseries.frequencies import to_offset; to_offset(freq=None)
