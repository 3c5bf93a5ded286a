# Forms that came with a version, and what did the same before it. Each entry applies only where the
# installed library is older than its `in`. The format is the catalogue's.
entries:
  - in: pandas 0.24
    why: to_numpy came later than the installed version
    rewrite:
      $x.to_numpy(): $x.values
  - in: pandas 0.24
    why: to_list came later than the installed version
    rewrite:
      $x.to_list(): $x.tolist()
  - in: pandas 0.21
    why: isna and notna came later than the installed version
    rewrite:
      $x.isna(): $x.isnull()
      $x.notna(): $x.notnull()
      pandas.isna($x): pandas.isnull($x)
      pandas.notna($x): pandas.notnull($x)
  - in: pandas 0.21
    why: the installed version names an axis to drop from
    rewrite:
      $x.drop(columns=$labels, $$rest): $x.drop($labels, axis=1, $$rest)
  - in: pandas 0.23
    why: the installed version has no `regex`, and always reads a pattern as one
    rewrite:
      $x.str.replace($old, $new, regex=True): $x.str.replace($old, $new)
  - in: scikit-learn 1.0
    why: get_feature_names_out came later than the installed version
    rewrite:
      $x.get_feature_names_out(): numpy.array($x.get_feature_names(), dtype=object)
