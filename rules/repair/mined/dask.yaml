# Written by scripts/mine-catalogue.js.
entries:
  - in: dask 2022.2
    why: HighLevelGraph.keyset became keys
    when: is_a($x, 'HighLevelGraph')
    rewrite:
      $x.keyset: $x.keys
    before: from dask.highlevelgraph import HighLevelGraph; HighLevelGraph.keyset
    after: from dask.highlevelgraph import HighLevelGraph; HighLevelGraph.keys
