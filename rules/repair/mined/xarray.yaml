# Written by scripts/mine-catalogue.js.
entries:
  - in: xarray 2026.12
    why: DataArray.reset_encoding became drop_encoding
    when: is_a($x, 'DataArray')
    rewrite:
      $x.reset_encoding: $x.drop_encoding
    before: from xarray import DataArray; DataArray.reset_encoding
    after: from xarray import DataArray; DataArray.drop_encoding
  - in: xarray 2026.12
    why: Dataset.quantile's interpolation became method
    when: is_a($x, 'Dataset')
    rewrite:
      $x.quantile(interpolation=$v, $$rest): $x.quantile(method=$v, $$rest)
    before: from xarray import Dataset; Dataset.quantile(interpolation=None)
    after: from xarray import Dataset; Dataset.quantile(method=None)
  - in: xarray 2026.12
    why: Dataset.reset_encoding became drop_encoding
    when: is_a($x, 'Dataset')
    rewrite:
      $x.reset_encoding: $x.drop_encoding
    before: from xarray import Dataset; Dataset.reset_encoding
    after: from xarray import Dataset; Dataset.drop_encoding
  - in: xarray 2026.12
    why: Variable.quantile's interpolation became method
    when: is_a($x, 'Variable')
    rewrite:
      $x.quantile(interpolation=$v, $$rest): $x.quantile(method=$v, $$rest)
    before: from xarray import Variable; Variable.quantile(interpolation=None)
    after: from xarray import Variable; Variable.quantile(method=None)
  - in: xarray 2026.12
    why: Variable.reset_encoding became drop_encoding
    when: is_a($x, 'Variable')
    rewrite:
      $x.reset_encoding: $x.drop_encoding
    before: from xarray import Variable; Variable.reset_encoding
    after: from xarray import Variable; Variable.drop_encoding
  - in: xarray 0.13
    why: xarray.broadcast_arrays became xarray.broadcast
    move:
      xarray.broadcast_arrays: xarray.broadcast
    before: from xarray import broadcast_arrays
    after: from xarray import broadcast
  - in: xarray 2023.8
    why: combine_by_coords's datasets became data_objects
    only:
      f: ^xarray\.(.*\.)?combine_by_coords$
    rewrite:
      $f(datasets=$v, $$rest): $f(data_objects=$v, $$rest)
    before: from xarray import combine_by_coords; combine_by_coords(datasets=None)
    after: from xarray import combine_by_coords; combine_by_coords(data_objects=None)
  - in: xarray 0.13
    why: concat's indexers became positions
    only:
      f: ^xarray\.(.*\.)?concat$
    rewrite:
      $f(indexers=$v, $$rest): $f(positions=$v, $$rest)
    before: from xarray import concat; concat(indexers=None)
    after: from xarray import concat; concat(positions=None)
