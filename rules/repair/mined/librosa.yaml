# Written by scripts/mine-catalogue.js.
entries:
  - in: librosa 1.0
    why: get_duration's filename became path
    only:
      f: ^librosa\.(.*\.)?get_duration$
    rewrite:
      $f(filename=$v, $$rest): $f(path=$v, $$rest)
    before: from librosa import get_duration; get_duration(filename=None)
    after: from librosa import get_duration; get_duration(path=None)
  - in: librosa 1.0
    why: waveshow's x_axis became axis
    only:
      f: ^librosa\.(.*\.)?waveshow$
    rewrite:
      $f(x_axis=$v, $$rest): $f(axis=$v, $$rest)
    before: from librosa.display import waveshow; waveshow(x_axis=None)
    after: from librosa.display import waveshow; waveshow(axis=None)
