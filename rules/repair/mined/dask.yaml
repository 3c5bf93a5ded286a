# Written by scripts/mine-catalogue.js.
entries:
  - in: dask 0.15
    why: DataFrame.apply's columns became meta
    when: is_a($x, 'DataFrame')
    rewrite:
      $x.apply(columns=$v, $$rest): $x.apply(meta=$v, $$rest)
    before: from dask.dataframe import DataFrame; DataFrame.apply(columns=None)
    after: from dask.dataframe import DataFrame; DataFrame.apply(meta=None)
  - in: dask 0.15
    why: Series.apply's name became meta
    when: is_a($x, 'Series')
    rewrite:
      $x.apply(name=$v, $$rest): $x.apply(meta=$v, $$rest)
    before: from dask.dataframe import Series; Series.apply(name=None)
    after: from dask.dataframe import Series; Series.apply(meta=None)
  - in: dask 0.15
    why: from_delayed's metadata became meta
    only:
      f: ^dask\.(.*\.)?from_delayed$
    rewrite:
      $f(metadata=$v, $$rest): $f(meta=$v, $$rest)
    before: from dask.dataframe import from_delayed; from_delayed(metadata=None)
    after: from dask.dataframe import from_delayed; from_delayed(meta=None)
  - in: dask 0.15
    why: dask.dataframe.utils.eq became dask.dataframe.utils.assert_eq
    move:
      dask.dataframe.utils.eq: dask.dataframe.utils.assert_eq
    before: from dask.dataframe.utils import eq
    after: from dask.dataframe.utils import assert_eq
  - in: dask 2022.2
    why: HighLevelGraph.dicts became layers
    when: is_a($x, 'HighLevelGraph')
    rewrite:
      $x.dicts: $x.layers
    before: from dask.highlevelgraph import HighLevelGraph; HighLevelGraph.dicts
    after: from dask.highlevelgraph import HighLevelGraph; HighLevelGraph.layers
  - in: dask 2022.2
    why: HighLevelGraph.keyset became keys
    when: is_a($x, 'HighLevelGraph')
    rewrite:
      $x.keyset: $x.keys
    before: from dask.highlevelgraph import HighLevelGraph; HighLevelGraph.keyset
    after: from dask.highlevelgraph import HighLevelGraph; HighLevelGraph.keys
