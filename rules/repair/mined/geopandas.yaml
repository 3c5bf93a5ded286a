# Written by scripts/mine-catalogue.js.
entries:
  - in: geopandas 1.0
    why: GeoPandasBase.cascaded_union became unary_union
    when: is_a($x, 'GeoPandasBase')
    rewrite:
      $x.cascaded_union: $x.unary_union
    before: from geopandas.base import GeoPandasBase; GeoPandasBase.cascaded_union
    after: from geopandas.base import GeoPandasBase; GeoPandasBase.unary_union
