# Written by scripts/mine-catalogue.js.
entries:
  - in: xgboost 3.0
    why: xgboost.DeviceQuantileDMatrix became xgboost.QuantileDMatrix
    move:
      xgboost.DeviceQuantileDMatrix: xgboost.QuantileDMatrix
    before: from xgboost import DeviceQuantileDMatrix
    after: from xgboost import QuantileDMatrix
  - in: xgboost 3.0
    why: xgboost.dask.DaskDeviceQuantileDMatrix became xgboost.dask.DaskQuantileDMatrix
    move:
      xgboost.dask.DaskDeviceQuantileDMatrix: xgboost.dask.DaskQuantileDMatrix
    before: from xgboost.dask import DaskDeviceQuantileDMatrix
    after: from xgboost.dask import DaskQuantileDMatrix
