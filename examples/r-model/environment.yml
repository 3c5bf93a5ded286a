channels: [conda-forge]
dependencies:
  - python=3.11
  - r-base=4
