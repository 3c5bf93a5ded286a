# Written by scripts/mine-catalogue.js.
entries:
  - in: joblib 1.5
    why: MemorizedResult.argument_hash became args_id
    when: is_a($x, 'MemorizedResult')
    rewrite:
      $x.argument_hash: $x.args_id
    before: from joblib import MemorizedResult; MemorizedResult.argument_hash
    after: from joblib import MemorizedResult; MemorizedResult.args_id
  - in: joblib 1.2
    why: Memory's cachedir became location
    only:
      f: ^joblib\.(.*\.)?Memory$
    rewrite:
      $f(cachedir=$v, $$rest): $f(location=$v, $$rest)
    before: from joblib import Memory; Memory(cachedir=None)
    after: from joblib import Memory; Memory(location=None)
