# Written by scripts/mine-catalogue.js.
entries:
  - in: scipy 1.9
    why: scipy.cluster.vq.py_vq2 became scipy.cluster.vq.py_vq
    move:
      scipy.cluster.vq.py_vq2: scipy.cluster.vq.py_vq
    before: from scipy.cluster.vq import py_vq2
    after: from scipy.cluster.vq import py_vq
  - in: scipy 1.10
    why: dual_annealing's local_search_options became minimizer_kwargs
    only:
      f: ^scipy\.(.*\.)?dual_annealing$
    rewrite:
      $f(local_search_options=$v, $$rest): $f(minimizer_kwargs=$v, $$rest)
    before: from scipy.optimize import dual_annealing; dual_annealing(local_search_options=None)
    after: from scipy.optimize import dual_annealing; dual_annealing(minimizer_kwargs=None)
  - in: scipy 1.14
    why: remez's Hz became fs
    only:
      f: ^scipy\.(.*\.)?remez$
    rewrite:
      $f(Hz=$v, $$rest): $f(fs=$v, $$rest)
    before: from scipy.signal import remez; remez(Hz=None)
    after: from scipy.signal import remez; remez(fs=None)
  - in: scipy 1.9
    why: scipy.spatial.distance.matching became scipy.spatial.distance.hamming
    move:
      scipy.spatial.distance.matching: scipy.spatial.distance.hamming
    before: from scipy.spatial.distance import matching
    after: from scipy.spatial.distance import hamming
  - in: scipy 1.6
    why: Rotation.as_dcm became as_matrix
    when: is_a($x, 'Rotation')
    rewrite:
      $x.as_dcm: $x.as_matrix
    before: from scipy.spatial.transform import Rotation; Rotation.as_dcm
    after: from scipy.spatial.transform import Rotation; Rotation.as_matrix
  - in: scipy 1.6
    why: Rotation.from_dcm became from_matrix
    when: is_a($x, 'Rotation')
    rewrite:
      $x.from_dcm: $x.from_matrix
    before: from scipy.spatial.transform import Rotation; Rotation.from_dcm
    after: from scipy.spatial.transform import Rotation; Rotation.from_matrix
  - in: scipy 0.18
    why: rv_continuous.est_loc_scale became fit_loc_scale
    when: is_a($x, 'rv_continuous')
    rewrite:
      $x.est_loc_scale: $x.fit_loc_scale
    before: from scipy.stats import rv_continuous; rv_continuous.est_loc_scale
    after: from scipy.stats import rv_continuous; rv_continuous.fit_loc_scale
