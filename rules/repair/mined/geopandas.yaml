# Written by scripts/mine-catalogue.js.
entries:
  - in: geopandas 1.0
    why: sjoin's op became predicate
    only:
      f: ^geopandas\.(.*\.)?sjoin$
    rewrite:
      $f(op=$v, $$rest): $f(predicate=$v, $$rest)
    before: from geopandas import sjoin; sjoin(op=None)
    after: from geopandas import sjoin; sjoin(predicate=None)
  - in: geopandas 1.0
    why: GeoPandasBase.cascaded_union became unary_union
    when: is_a($x, 'GeoPandasBase')
    rewrite:
      $x.cascaded_union: $x.unary_union
    before: from geopandas.base import GeoPandasBase; GeoPandasBase.cascaded_union
    after: from geopandas.base import GeoPandasBase; GeoPandasBase.unary_union
  - in: geopandas 1.2
    why: GeoPandasBase.sample_points's seed became rng
    when: is_a($x, 'GeoPandasBase')
    rewrite:
      $x.sample_points(seed=$v, $$rest): $x.sample_points(rng=$v, $$rest)
    before: from geopandas.base import GeoPandasBase; GeoPandasBase.sample_points(seed=None)
    after: from geopandas.base import GeoPandasBase; GeoPandasBase.sample_points(rng=None)
