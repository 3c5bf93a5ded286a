# Written by scripts/mine-catalogue.js.
entries:
  - in: xgboost 3.0
    why: xgboost.DeviceQuantileDMatrix became xgboost.QuantileDMatrix
    move:
      xgboost.DeviceQuantileDMatrix: xgboost.QuantileDMatrix
    before: from xgboost import DeviceQuantileDMatrix
    after: from xgboost import QuantileDMatrix
