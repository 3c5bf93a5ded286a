setup: |
  import numpy as np
  import pandas as pd
  df = pd.DataFrame({'k': ['x', 'y', 'x'], 'a': [3, 1, 2], 'b': [1.5, None, 2.5]}, index=['p', 'q', 'r'])
  s = df['a'].copy()
  t = pd.Series([1.0, 2.0, 4.0], index=pd.date_range('2016-01-30', periods=3))
entries:
  # Indexing
  - in: pandas 1.0
    why: .ix is gone, and these keys are positions
    when: by_position($d.index, $r) and by_position($d.columns, $c)
    rewrite: { "$d.ix[$r, $c]": "$d.iloc[$r, $c]" }
    before: df.ix[0, 1]
    after: df.iloc[0, 1]
  - in: pandas 1.0
    why: .ix is gone, and the columns are given by position
    when: by_position($d.columns, $c)
    rewrite:
      $d.ix[:, $c]: $d.iloc[:, $c]
      $d.ix[$r, $c]: $d.loc[$r, $d.columns[$c]]
    before: df.ix['p', 1:]
    after: df.loc['p', df.columns[1:]]
  - in: pandas 1.0
    why: .ix is gone, and the rows are given by position
    when: by_position($d.index, $r)
    rewrite:
      $d.ix[$r]: $d.iloc[$r]
      $d.ix[$r, :]: $d.iloc[$r, :]
      $d.ix[$r, $c]: $d.loc[$d.index[$r], $c]
    before: df.ix[:2, :'a']
    after: df.loc[df.index[:2], :'a']
  - in: pandas 1.0
    why: .ix is gone, and these keys are labels
    when: hasattr($d, 'loc')
    rewrite: { $d.ix: $d.loc }
    before: df.ix[df.a > 1, 'b']
    after: df.loc[df.a > 1, 'b']
  - in: pandas 0.20
    why: irow, icol and iget are gone
    rewrite:
      $d.irow($i): $d.iloc[$i]
      $d.icol($i): $d.iloc[:, $i]
      $d.iget($i): $d.iloc[$i]
      $d.iget_value($i): $d.iloc[$i]
    before: df.icol(1)
    after: df.iloc[:, 1]
  - in: pandas 1.0
    why: get_value and set_value are gone
    rewrite:
      $d.get_value($r, $c): $d.at[$r, $c]
      $d.get_value($r): $d.at[$r]
      $d.set_value($r, $c, $v): $d.loc[$r, $c] = $v
      $d.set_value($r, $v): $d.loc[$r] = $v
    before: df.set_value('p', 'a', 9)
    after: df.loc['p', 'a'] = 9
  - in: pandas 3.0
    why: a whole number in a Series' brackets is always a label
    error: ^KeyError
    when: is_a($s, 'Series') and not isinstance($i, slice) and by_position($s.index, $i)
    rewrite: { "$s[$i]": "$s.iloc[$i]" }
    before: s[0]
    after: s.iloc[0]
  - in: pandas 3.0
    why: a Series takes a position only through iloc, and this line gets arrays or lists too
    error: "'(numpy.ndarray|list|tuple)' object has no attribute 'iloc'"
    when: is_a($s, 'ndarray', 'list', 'tuple') and not isinstance($i, tuple)
    rewrite: { "$s.iloc[$i]": "getattr($s, 'iloc', $s)[$i]" }
    only: { s: '^[\w.]+$' }
    before: |
      def first(values): return values[0]
      first(s), first([1])
    after: |
      def first(values): return getattr(values, 'iloc', values)[0]
      first(s), first([1])
  - in: pandas 1.0
    why: labels that are missing are asked for by reindex
    error: not in index|None of \[.*are in the
    when: is_a($l, 'list', 'range', 'Index', 'ndarray')
    rewrite:
      $d.loc[$l]: $d.reindex($l)
      $d.loc[$l, :]: $d.reindex($l)
      $d.loc[:, $l]: $d.reindex(columns=$l)
      $d.loc[$l, $c]: $d.reindex($l).loc[:, $c]
    before: s.loc[['p', 'z']]
    after: s.reindex(['p', 'z'])
  - in: pandas 2.0
    why: a set is no longer an indexer
    error: Passing a (set|dict) as an indexer
    when: isinstance($k, (set, dict))
    rewrite: { "$d[$k]": "$d[list($k)]" }
    before: df[{'a'}]
    after: df[list({'a'})]
  - in: pandas 2.0
    why: a Series has one dimension, and cannot be given another
    error: Multi-dimensional indexing
    when: is_a($s, 'Series', 'Index')
    rewrite: { "$s[$i, $j]": "$s.to_numpy()[$i, $j]" }
    before: s[:, np.newaxis]
    after: s.to_numpy()[:, np.newaxis]
  - in: pandas 2.0
    why: rows are picked by a date through .loc
    error: ^KeyError
    when: is_a($d, 'DataFrame') and is_a($d.index, 'DatetimeIndex', 'PeriodIndex') and bool(re.match(r'\d', $k))
    rewrite: { "$d[$k]": "$d.loc[$k]" }
    before: t.to_frame()['2016-01']
    after: t.to_frame().loc['2016-01']
  - in: pandas 2.0
    why: lookup is gone
    rewrite: { "$d.lookup($r, $c)": "$d.to_numpy()[$d.index.get_indexer($r), $d.columns.get_indexer($c)]" }
    before: df.lookup(['p'], ['a'])
    after: df.to_numpy()[df.index.get_indexer(['p']), df.columns.get_indexer(['a'])]
  - in: pandas 2.0
    why: "&, | and ^ between indexes used to be set operations, and now work element by element"
    silent: 2023-04-03
    error: unsupported operand type.*[&|^]|could not be broadcast|Lengths must match|ufunc 'bitwise_|operation '\w*(and|or|xor)_?' not supported|Cannot perform '\w*(and|or|xor)
    when: is_a($a, 'Index') and $a.dtype != bool
    rewrite:
      $a & $b: $a.intersection($b)
      $a | $b: $a.union($b)
      $a ^ $b: $a.symmetric_difference($b)
    before: pd.Index([1, 3]) & pd.Index([3, 5])
    after: pd.Index([1, 3]).intersection(pd.Index([3, 5]))
  - in: pandas 0.19
    why: "- between indexes is no longer their difference as sets"
    error: unsupported operand type.*for -|cannot perform __sub__|operation 'sub' not supported|Lengths of operands do not match
    when: is_a($a, 'Index') and $a.dtype.kind == 'O'
    rewrite: { $a - $b: $a.difference($b) }
    before: df.columns - ['k']
    after: df.columns.difference(['k'])
  - in: pandas 1.0
    why: a MultiIndex's labels became its codes
    rewrite:
      pandas.MultiIndex(labels=$v, $$rest): pandas.MultiIndex(codes=$v, $$rest)
      $m.set_labels($$rest): $m.set_codes($$rest)
    before: pd.MultiIndex(levels=[['a']], labels=[[0]])
    after: pd.MultiIndex(levels=[['a']], codes=[[0]])
  - in: pandas 2.0
    why: an Index holds any type of number
    rewrite:
      pandas.Int64Index($x): pandas.Index($x, dtype='int64')
      pandas.Float64Index($x): pandas.Index($x, dtype='float64')
    before: pd.Int64Index([1])
    after: pd.Index([1], dtype='int64')
  - in: pandas 1.0
    why: a range of dates is made by date_range
    error: unexpected keyword argument '(start|end|periods)'
    rewrite:
      pandas.DatetimeIndex($$rest): pandas.date_range($$rest)
      pandas.PeriodIndex($$rest): pandas.period_range($$rest)
    before: pd.DatetimeIndex(start='2016-01-01', periods=2, freq='D')
    after: pd.date_range(start='2016-01-01', periods=2, freq='D')
  - in: pandas 2.0
    why: is_monotonic is spelled out
    rewrite: { $s.is_monotonic: $s.is_monotonic_increasing }
    before: s.is_monotonic
    after: s.is_monotonic_increasing

  # Silent changes
  - in: pandas 0.21
    why: a list that holds one list of labels used to give those labels, and now gives a MultiIndex
    silent: 2017-10-27
    when: isinstance($x, (list, np.ndarray, pd.Index, pd.Series))
    rewrite:
      $d.columns = [$x]: $d.columns = $x
      $d.index = [$x]: $d.index = $x
      pandas.DataFrame(columns=[$x], $$rest): pandas.DataFrame(columns=$x, $$rest)
      pandas.DataFrame(index=[$x], $$rest): pandas.DataFrame(index=$x, $$rest)
    before: df.columns = [['x', 'y', 'z']]
    after: df.columns = ['x', 'y', 'z']
  - in: pandas 2.0
    why: str.replace used to take its pattern as a regular expression
    silent: 2023-04-03
    error: Cannot use a (callable replacement|compiled regex)
    only: { rest: "^(?!.*regex *=)" }
    when: not isinstance($p, str) or (len($p) > 1 and bool(re.search(r'[\\^$.*+?()\[\]{}|]', $p)) and bool(re.compile($p)))
    rewrite: { "$s.str.replace($p, $$rest)": "$s.str.replace($p, regex=True, $$rest)" }
    before: df.k.str.replace('[xy]', '-')
    after: df.k.str.replace('[xy]', '-', regex=True)
  - in: pandas 3.0
    why: inplace=True on a column changes a copy, and no longer the frame
    silent: 2026-01-21
    only: { m: ^(fillna|replace|clip|interpolate|ffill|bfill|where|mask)$ }
    when: is_column($d, $c)
    rewrite:
      $d.loc[:, $c].$m(inplace=True, $$rest): $d[$c] = $d[$c].$m($$rest)
      $d[$c].$m(inplace=True, $$rest): $d[$c] = $d[$c].$m($$rest)
      $d.$c.$m(inplace=True, $$rest): $d.$c = $d.$c.$m($$rest)
    before: df['b'].fillna(0, inplace=True)
    after: df['b'] = df['b'].fillna(0)
  - in: pandas 3.0
    why: inplace=True on a column that is picked by position changes a copy, and no longer the frame
    silent: 2026-01-21
    only: { m: ^(fillna|replace|clip|interpolate|ffill|bfill|where|mask)$ }
    when: is_column($d, $d.columns[$j])
    rewrite:
      $d.iloc[:, $j].$m(inplace=True, $$rest): $d[$d.columns[$j]] = $d.iloc[:, $j].$m($$rest)
    before: df.iloc[:, 2].fillna(0, inplace=True)
    after: df[df.columns[2]] = df.iloc[:, 2].fillna(0)
  - in: pandas 3.0
    why: update on a column changes a copy, and no longer the frame
    silent: 2026-01-21
    mentions: pandas
    when: is_column($d, $c)
    rewrite:
      $d[$c].update($v): "$d.update({$c: $v})"
      $d.$c.update($v): "$d.update({'$c': $v})"
    before: df['a'].update(s + 1)
    after: "df.update({'a': s + 1})"
  - in: pandas 3.0
    why: assigning through a column changes a copy. Before 1.4 it changed the frame, and cut a fraction to fit whole numbers
    silent: 2022-01-22
    when: &whole is_column($d, $c) and $d[$c].dtype.kind == 'i' and np.isscalar($r) and $r in $d.index and np.isscalar($v) and np.isfinite($v)
    shows: isinstance($v, float)
    rewrite:
      $d[$c][$r] = $v: $d.loc[$r, $c] = int($v)
      $d[$c][$r] += $v: $d.loc[$r, $c] = int($d.loc[$r, $c] + $v)
      $d[$c][$r] -= $v: $d.loc[$r, $c] = int($d.loc[$r, $c] - $v)
      $d[$c][$r] *= $v: $d.loc[$r, $c] = int($d.loc[$r, $c] * $v)
      $d.$c[$r] = $v: $d.loc[$r, '$c'] = int($v)
      $d.$c[$r] += $v: $d.loc[$r, '$c'] = int($d.loc[$r, '$c'] + $v)
      $d.$c[$r] -= $v: $d.loc[$r, '$c'] = int($d.loc[$r, '$c'] - $v)
      $d.$c[$r] *= $v: $d.loc[$r, '$c'] = int($d.loc[$r, '$c'] * $v)
    before: df['a']['p'] *= 1.5
    after: df.loc['p', 'a'] = int(df.loc['p', 'a'] * 1.5)
  - in: pandas 3.0
    why: dividing through a column changes a copy. Before 1.4 it changed the frame, and cut the result to fit whole numbers
    silent: 2022-01-22
    when: *whole
    rewrite:
      $d[$c][$r] /= $v: $d.loc[$r, $c] = int($d.loc[$r, $c] / $v)
      $d.$c[$r] /= $v: $d.loc[$r, '$c'] = int($d.loc[$r, '$c'] / $v)
    before: df.a['p'] /= 2
    after: df.loc['p', 'a'] = int(df.loc['p', 'a'] / 2)
  - in: pandas 3.0
    why: assigning through a column changes a copy, and no longer the frame
    silent: 2026-01-21
    only: { c: "^(?!(i?loc|i?at|ix|values|columns|index)$)" }
    when: is_column($d, $c) and row_key($d.index, $r) == 'labels'
    rewrite:
      $d.loc[:, $c][$r] $= $v: $d.loc[$r, $c] $= $v
      $d[$c][$r] $= $v: $d.loc[$r, $c] $= $v
      $d.$c[$r] $= $v: $d.loc[$r, '$c'] $= $v
    before: df.a[df.a > 1] += 5
    after: df.loc[df.a > 1, 'a'] += 5
  - in: pandas 3.0
    why: assigning by label through a column changes a copy, and no longer the frame
    silent: 2026-01-21
    only: { a: ^(loc|at)$ }
    when: is_column($d, $c) and has_labels($d.index, $r)
    rewrite:
      $d.loc[:, $c].$a[$r] $= $v: $d.loc[$r, $c] $= $v
      $d[$c].$a[$r] $= $v: $d.loc[$r, $c] $= $v
      $d.$c.$a[$r] $= $v: $d.loc[$r, '$c'] $= $v
    before: df['a'].at['p'] = 0
    after: df.loc['p', 'a'] = 0
  - in: pandas 3.0
    why: assigning to positions in a column's brackets changes a copy, and no longer the frame
    silent: 2026-01-21
    only: { c: "^(?!(i?loc|i?at|ix|values|columns|index)$)" }
    when: is_column($d, $c) and row_key($d.index, $r) == 'positions'
    rewrite:
      $d.loc[:, $c][$r] $= $v: $d.iloc[$r, $d.columns.get_loc($c)] $= $v
      $d[$c][$r] $= $v: $d.iloc[$r, $d.columns.get_loc($c)] $= $v
      $d.$c[$r] $= $v: $d.iloc[$r, $d.columns.get_loc('$c')] $= $v
    before: df['a'][:2] = 0
    after: df.iloc[:2, df.columns.get_loc('a')] = 0
  - in: pandas 3.0
    why: assigning by position through a column changes a copy, and no longer the frame
    silent: 2026-01-21
    error: (assignment destination|output array) is read-only
    only: { a: ^(iloc|iat|values)$ }
    when: is_column($d, $c)
    rewrite:
      $d.loc[:, $c].$a[$r] $= $v: $d.iloc[$r, $d.columns.get_loc($c)] $= $v
      $d[$c].$a[$r] $= $v: $d.iloc[$r, $d.columns.get_loc($c)] $= $v
      $d.$c.$a[$r] $= $v: $d.iloc[$r, $d.columns.get_loc('$c')] $= $v
    before: df['a'].iloc[0] = 0
    after: df.iloc[0, df.columns.get_loc('a')] = 0
  - in: pandas 3.0
    why: assigning through a column that is picked by position changes a copy, and no longer the frame
    silent: 2026-01-21
    when: is_column($d, $d.columns[$j]) and row_key($d.index, $r) == 'labels'
    rewrite: { "$d.iloc[:, $j][$r] $= $v": "$d.loc[$r, $d.columns[$j]] $= $v" }
    before: df.iloc[:, 1]['p'] = 0
    after: df.loc['p', df.columns[1]] = 0
  # A row was a view only where all columns have one type. Elsewhere these never changed the frame.
  - in: pandas 3.0
    why: assigning through a row changes a copy, and no longer the frame
    silent: 2026-01-21
    when: has_row_views($d) and pd.api.types.is_scalar($r) and is_column($d, $c)
    rewrite:
      $d.loc[$r][$c] $= $v: $d.loc[$r, $c] $= $v
      $d.loc[$r, :][$c] $= $v: $d.loc[$r, $c] $= $v
      $d.loc[$r].$c $= $v: $d.loc[$r, '$c'] $= $v
      $d.iloc[$r][$c] $= $v: $d.iloc[$r, $d.columns.get_loc($c)] $= $v
      $d.iloc[$r, :][$c] $= $v: $d.iloc[$r, $d.columns.get_loc($c)] $= $v
      $d.iloc[$r].$c $= $v: $d.iloc[$r, $d.columns.get_loc('$c')] $= $v
    before: |
      n = df[['a']].copy()
      n.loc['p']['a'] = 0
    after: |
      n = df[['a']].copy()
      n.loc['p', 'a'] = 0
  - in: pandas 3.0
    why: assigning by position through a row changes a copy, and no longer the frame
    silent: 2026-01-21
    when: has_row_views($d) and pd.api.types.is_scalar($r) and row_key($d.columns, $j) == 'positions'
    rewrite:
      $d.iloc[$r][$j] $= $v: $d.iloc[$r, $j] $= $v
      $d.loc[$r][$j] $= $v: $d.loc[$r, $d.columns[$j]] $= $v
    before: |
      n = df[['a']].copy()
      n.iloc[1][0] = 0
    after: |
      n = df[['a']].copy()
      n.iloc[1, 0] = 0
  - in: pandas 3.0
    why: assigning through a slice of rows changes a copy, and no longer the frame
    silent: 2026-01-21
    only: { r: "^[^,]*:" }
    when: is_column($d, $c) and isinstance($r, slice) and row_key($d.index, $r) == 'positions'
    rewrite:
      $d.iloc[$r][$c] $= $v: $d.iloc[$r, $d.columns.get_loc($c)] $= $v
      $d[$r][$c] $= $v: $d.iloc[$r, $d.columns.get_loc($c)] $= $v
    before: df[1:]['a'] = 0
    after: df.iloc[1:, df.columns.get_loc('a')] = 0
  - in: pandas 3.0
    why: assigning through a slice of labels changes a copy, and no longer the frame
    silent: 2026-01-21
    only: { r: "^[^,]*:" }
    when: is_column($d, $c) and isinstance($r, slice)
    rewrite: { "$d.loc[$r][$c] $= $v": "$d.loc[$r, $c] $= $v" }
    before: df.loc['q':]['a'] = 0
    after: df.loc['q':, 'a'] = 0
  - in: pandas 3.0
    why: text has the type str, and is no longer found by comparing with object
    silent: 2026-01-21
    only: { o: "^(object|numpy\\.object_?|['\"](object|O)['\"])$" }
    shows: str($s.dtype) == 'str'
    rewrite:
      $s.dtype == $o: $s.dtype in ($o, 'str')
      $s.dtype != $o: $s.dtype not in ($o, 'str')
    before: df.k.dtype == object
    after: df.k.dtype in (object, 'str')
  - in: pandas 3.0
    why: columns of text have the type str, and are no longer found by comparing with object
    silent: 2026-01-21
    only: { o: "^(object|numpy\\.object_?|['\"](object|O)['\"])$" }
    shows: "'str' in map(str, np.ravel([$d.dtypes]))"
    rewrite:
      $d.dtypes == $o: ($d.dtypes == $o) | ($d.dtypes == 'str')
      $d.dtypes != $o: ($d.dtypes != $o) & ($d.dtypes != 'str')
    before: df.dtypes == 'object'
    after: (df.dtypes == 'object') | (df.dtypes == 'str')
  - in: pandas 2.0
    why: get_dummies used to give numbers, and now gives booleans
    silent: 2023-04-03
    only: { rest: "^(?!.*dtype *=)" }
    rewrite: { "pandas.get_dummies($$rest)": "pandas.get_dummies(dtype='uint8', $$rest)" }
    before: pd.get_dummies(df.k)
    after: pd.get_dummies(df.k, dtype='uint8')
  - in: pandas 1.0
    why: a Series used to be written without a header
    silent: 2020-01-29
    error: to_csv\(\) got an unexpected keyword argument 'path'
    only: { rest: '^(?![^]*(\bheader *=|\*\*))' }
    when: is_a($s, 'Series')
    rewrite:
      $s.to_csv(path=$p, $$rest): $s.to_csv($p, header=False, $$rest)
      $s.to_csv($$rest): $s.to_csv(header=False, $$rest)
    before: s.to_csv('s.csv')
    after: s.to_csv('s.csv', header=False)
  - in: pandas 3.0
    why: astype(str) used to turn a missing value into the text 'nan'
    silent: 2026-01-21
    only: { t: '^(str|[''"]str[''"])$' }
    when: is_a($s, 'Series', 'DataFrame', 'Index') and missing_texts($s) <= {'nan'}
    shows: missing_texts($s)
    rewrite: { $s.astype($t): $s.astype($t).fillna('nan') }
    before: df.b.astype(str)
    after: df.b.astype(str).fillna('nan')
  - in: pandas 3.0
    why: astype(str) used to turn a missing time into the text 'NaT'
    silent: 2026-01-21
    only: { t: '^(str|[''"]str[''"])$' }
    when: is_a($s, 'Series', 'DataFrame', 'Index') and missing_texts($s) <= {'NaT'}
    shows: missing_texts($s)
    rewrite: { $s.astype($t): $s.astype($t).fillna('NaT') }
    before: pd.to_datetime(['2016', None]).astype(str)
    after: pd.to_datetime(['2016', None]).astype(str).fillna('NaT')
  - in: pandas 3.0
    why: astype(str) used to turn None and other missing values into their text
    silent: 2026-01-21
    only: { t: '^(str|[''"]str[''"])$' }
    when: is_a($s, 'Series', 'DataFrame', 'Index')
    shows: missing_texts($s) not in (set(), {'nan'}, {'NaT'})
    rewrite: { $s.astype($t): $s.astype(object).map(str) }
    before: pd.Series([1, 'a', None]).astype(str)
    after: pd.Series([1, 'a', None]).astype(object).map(str)
  - in: pandas 2.0
    why: astype to timedelta64[s] or [ms] used to count that unit, as a float
    silent: 2023-04-03
    when: is_a($s, 'Series', 'Index') and $s.dtype.kind == 'm'
    rewrite:
      $s.astype('timedelta64[s]'): ($s // pandas.Timedelta(seconds=1)).astype(float)
      $s.astype('timedelta64[ms]'): ($s // pandas.Timedelta(milliseconds=1)).astype(float)
    before: pd.to_timedelta(['1min']).astype('timedelta64[s]')
    after: (pd.to_timedelta(['1min']) // pd.Timedelta(seconds=1)).astype(float)
  # Where the notebook asks for a unit itself, what it counts is that unit.
  - in: pandas 3.0
    why: a Series of times used to count nanoseconds, and now counts a larger unit
    silent: 2026-01-21
    mentions: ^(?!.*timedelta64\[m?s\])
    only:
      {
        k: "^(int|float|numpy\\.(u?int64|int_|float64)|['\"](u?int(64)?|<?i8|float(64)?)['\"])$",
        t: '^(?!.*(as_unit|64\[[mu]?s\]))',
        m: ^(astype|view)$,
      }
    error: "'Series' object has no attribute 'view'"
    when: is_a($t, 'Series') and $t.dtype.kind in 'mM'
    shows: is_coarse_time($t)
    rewrite:
      $t.values.$m($k): $t.dt.as_unit('ns').values.$m($k)
      $t.to_numpy().$m($k): $t.dt.as_unit('ns').to_numpy().$m($k)
      numpy.array($t).$m($k): numpy.array($t.dt.as_unit('ns')).$m($k)
      $t.$m($k): $t.dt.as_unit('ns').astype($k)
      pandas.to_numeric($t, $$rest): pandas.to_numeric($t.dt.as_unit('ns'), $$rest)
      $t.to_numpy(dtype=$k): $t.dt.as_unit('ns').to_numpy(dtype=$k)
      numpy.int64($t): numpy.int64($t.dt.as_unit('ns'))
    before: t.index.to_series().astype('int64')
    after: t.index.to_series().dt.as_unit('ns').astype('int64')
  - in: pandas 3.0
    why: an index of times used to count nanoseconds, and now counts a larger unit
    silent: 2026-01-21
    mentions: ^(?!.*timedelta64\[m?s\])
    only:
      {
        k: "^(int|float|numpy\\.(u?int64|int_|float64)|['\"](u?int(64)?|<?i8|float(64)?)['\"])$",
        t: '^(?!.*(as_unit|64\[[mu]?s\]))',
        m: ^(astype|view)$,
      }
    when: is_a($t, 'DatetimeIndex', 'TimedeltaIndex', 'DatetimeArray', 'TimedeltaArray')
    shows: is_coarse_time($t)
    rewrite:
      $t.values.$m($k): $t.as_unit('ns').values.$m($k)
      $t.to_numpy().$m($k): $t.as_unit('ns').to_numpy().$m($k)
      numpy.array($t).$m($k): numpy.array($t.as_unit('ns')).$m($k)
      $t.$m($k): $t.as_unit('ns').$m($k)
      pandas.to_numeric($t, $$rest): pandas.to_numeric($t.as_unit('ns'), $$rest)
      $t.asi8: $t.as_unit('ns').asi8
    before: t.index.values.astype(int)
    after: t.index.as_unit('ns').values.astype(int)
  - in: pandas 3.0
    why: an array of times from pandas used to count nanoseconds, and now counts a larger unit
    silent: 2026-01-21
    # NumPy's own times have always had other units.
    mentions: ^(?!.*((datetime|timedelta)64(?!\[ns)|[Mm]8\[(?!ns))).*pandas
    only:
      {
        k: "^(int|float|numpy\\.(u?int64|int_|float64)|['\"](u?int(64)?|<?i8|float(64)?)['\"])$",
        t: '^(?!.*(as_unit|8\[ns\]|\.values$|\.to_numpy\(\)$)|\w+\.array\()',
        m: ^(astype|view)$,
      }
    when: is_a($t, 'ndarray', 'generic') and is_coarse_time($t)
    rewrite: { $t.$m($k): "$t.astype($t.dtype.char + '8[ns]').$m($k)" }
    before: |
      v = t.index.values
      v.astype(float)
    after: |
      v = t.index.values
      v.astype(v.dtype.char + '8[ns]').astype(float)
  - in: pandas 3.0
    why: grouping by categories used to keep those that have no rows
    silent: 2026-01-21
    only: { rest: '^(?![^]*(observed|\*\*))' }
    when: is_a($d, 'DataFrame', 'Series')
    shows: has_empty_groups($d, $k)
    rewrite:
      $d.groupby($k, $$rest): $d.groupby($k, observed=False, $$rest)
      $d.groupby(by=$k, $$rest): $d.groupby(by=$k, observed=False, $$rest)
      $d.pivot_table(index=$k, $$rest): $d.pivot_table(index=$k, observed=False, $$rest)
      pandas.pivot_table($d, index=$k, $$rest): pandas.pivot_table($d, index=$k, observed=False, $$rest)
    before: s.groupby(pd.cut(s, [0, 5, 9])).sum()
    after: s.groupby(pd.cut(s, [0, 5, 9]), observed=False).sum()
  - in: pandas 3.0
    why: pct_change used to fill gaps with the value before them
    silent: 2026-01-21
    only: { d: '^(?!.*\.ffill\(\)$)', rest: "^(?![^]*(fill_method|limit|axis))" }
    when: is_a($d, 'DataFrame', 'Series')
    shows: not $d.ffill().equals($d)
    rewrite: { $d.pct_change($$rest): $d.ffill().pct_change($$rest) }
    before: df.b.pct_change()
    after: df.b.ffill().pct_change()
  - in: pandas 3.0
    why: pct_change used to fill each group's gaps with the value before them
    silent: 2026-01-21
    only: { g: '^(?!.*\.ffill\(\)$)', rest: "^(?![^]*(fill_method|limit|axis))" }
    when: is_a($g, 'SeriesGroupBy', 'DataFrameGroupBy')
    shows: $g.ffill().count().sum() != $g.count().sum().sum()
    rewrite:
      $g.pct_change($$rest): "$g.transform(lambda group: group.ffill().pct_change($$rest))"
    before: df.groupby([0] * 3).b.pct_change()
    after: "df.groupby([0] * 3).b.transform(lambda group: group.ffill().pct_change())"
  - in: pandas 3.0
    why: replace used to give a column of numbers once no text was left in it
    silent: 2026-01-21
    mentions: pandas
    only: { rest: '^(?![^]*inplace)(?=[^]*(: *|, *\[? *|value *= *\[?)(-?\d|True|False)|\w+$)' }
    when: is_a($result, 'DataFrame', 'Series')
    shows: pd.DataFrame($result.infer_objects()).select_dtypes(['number', 'bool']).shape != pd.DataFrame($result).select_dtypes(['number', 'bool']).shape
    rewrite: { $d.replace($$rest): $d.replace($$rest).infer_objects() }
    before: "df.k.replace({'x': 0, 'y': 1})"
    after: "df.k.replace({'x': 0, 'y': 1}).infer_objects()"
  - in: pandas 2.0
    why: the text None in a file used to be read as text, and is now a missing value
    silent: 2023-04-03
    only: { f: '^pandas\.read_(csv|table)$', rest: '^(?![^]*(na_values|keep_default_na|na_filter|\*\*))' }
    shows: has_field($p, 'None')
    rewrite:
      $f($p, $$rest): $f($p, keep_default_na=False, na_values=['', 'NA', 'N/A', 'n/a', '#N/A', '#NA', '<NA>', 'NaN', 'nan', '-NaN', '-nan', 'NULL', 'null'], $$rest)
    before: |
      df.to_csv('n.csv', na_rep='None')
      pd.read_csv('n.csv')
    after: |
      df.to_csv('n.csv', na_rep='None')
      pd.read_csv('n.csv', keep_default_na=False, na_values=['', 'NA', 'N/A', 'n/a', '#N/A', '#NA', '<NA>', 'NaN', 'nan', '-NaN', '-nan', 'NULL', 'null'])
  - in: pandas 1.0
    why: concat used to sort the columns of tables that do not line up
    silent: 2020-01-29
    only: { rest: '^(?![^]*(\b(sort|join)\w* *=|axis *= *(1|.columns)|\*\*))(\w+ *=|$)' }
    shows: are_unaligned($l, 0)
    rewrite: { "pandas.concat($l, $$rest)": "pandas.concat($l, sort=True, $$rest)" }
    before: pd.concat([df, df[['b']]])
    after: pd.concat([df, df[['b']]], sort=True)
  - in: pandas 1.0
    why: concat used to sort the rows of tables that do not line up
    silent: 2020-01-29
    only: { rest: '^(?![^]*(\b(sort|join)\w* *=|\*\*))' }
    shows: $a in (1, 'columns') and are_unaligned($l, $a)
    rewrite: { "pandas.concat($l, axis=$a, $$rest)": "pandas.concat($l, axis=$a, sort=True, $$rest)" }
    before: pd.concat([s[1:], s], axis=1)
    after: pd.concat([s[1:], s], axis=1, sort=True)
  - in: pandas 0.23
    why: a frame that is made from a dictionary used to have its columns sorted
    silent: 2018-05-15
    only: { rest: '^(?![^]*(columns|\*\*))(\w+ *=|$)' }
    when: type($d) is dict
    shows: list($d) != sorted($d)
    rewrite: { "pandas.DataFrame($d, $$rest)": "pandas.DataFrame($d, $$rest).sort_index(axis=1)" }
    before: "pd.DataFrame({'b': [1], 'a': [2]})"
    after: "pd.DataFrame({'b': [1], 'a': [2]}).sort_index(axis=1)"
  - in: pandas 0.23
    why: a Series that is made from a dictionary used to have its keys sorted
    silent: 2018-05-15
    only: { d: '^(?!\[)', rest: '^(?![^]*(index|\*\*))(\w+ *=|$)' }
    when: isinstance($d, dict) and not is_a($d, 'OrderedDict')
    shows: list($d) != sorted($d)
    rewrite: { "pandas.Series($d, $$rest)": "pandas.Series($d, $$rest).sort_index()" }
    before: "pd.Series({'b': 1, 'a': 2})"
    after: "pd.Series({'b': 1, 'a': 2}).sort_index()"
  - in: pandas 3.0
    why: stack used to drop missing values
    silent: 2026-01-21
    when: is_a($d, 'DataFrame') and $d.columns.nlevels == 1 and bool($d.isna().any().any())
    rewrite: { $d.stack(): $d.stack().dropna() }
    before: df[['b']].stack()
    after: df[['b']].stack().dropna()

  # Types
  - in: pandas 3.0
    why: a column no longer widens its type to take a value
    error: Invalid value '?.*'? for dtype '(u?int|bool)
    when: is_a($d, 'DataFrame') and np.asarray($v).dtype.kind in ('f' if np.asarray($d[$c]).dtype == bool else 'fiu')
    rewrite:
      $d.loc[$r, $c] $= $v: |
        $d[$c] = $d[$c].astype(float)
        $d.loc[$r, $c] $= $v
      $d.iloc[$r, $d.columns.get_loc($c)] $= $v: |
        $d[$c] = $d[$c].astype(float)
        $d.iloc[$r, $d.columns.get_loc($c)] $= $v
    before: df.loc['p', 'a'] = 0.5
    after: |
      df['a'] = df['a'].astype(float)
      df.loc['p', 'a'] = 0.5
  - in: pandas 3.0
    why: a column no longer turns into objects to take a value of another type
    error: Invalid value '?.*'? for dtype
    when: is_a($d, 'DataFrame')
    rewrite:
      $d.loc[$r, $c] = $v: |
        $d[$c] = $d[$c].astype(object)
        $d.loc[$r, $c] = $v
      $d.iloc[$r, $d.columns.get_loc($c)] = $v: |
        $d[$c] = $d[$c].astype(object)
        $d.iloc[$r, $d.columns.get_loc($c)] = $v
    before: df.loc[df.k == 'x', 'k'] = 0
    after: |
      df['k'] = df['k'].astype(object)
      df.loc[df.k == 'x', 'k'] = 0
  - in: pandas 3.0
    why: a Series no longer turns into objects to take a value of another type
    error: Invalid value '?.*'? for dtype
    when: is_a($s, 'Series')
    only: { s: '^\w+$' }
    rewrite:
      $s[$r] = $v: |
        $s = $s.astype(float if isinstance($v, float) else object)
        $s[$r] = $v
    before: s['p'] = 0.5
    after: |
      s = s.astype(float if isinstance(0.5, float) else object)
      s['p'] = 0.5
  - in: pandas 3.0
    why: filling no longer changes a column's type to take its value
    error: Invalid value '?.*'? for dtype
    when: is_a($d, 'DataFrame', 'Series')
    rewrite:
      $d.fillna($v, inplace=True): $d = $d.astype(object).fillna($v).infer_objects()
      $d.fillna($v): $d.astype(object).fillna($v).infer_objects()
      $d.fillna(value=$v, inplace=True): $d = $d.astype(object).fillna(value=$v).infer_objects()
      $d.fillna(value=$v): $d.astype(object).fillna(value=$v).infer_objects()
      $d.reindex(fill_value=$v, $$rest): $d.astype(object).reindex(fill_value=$v, $$rest).infer_objects()
    before: df.fillna('none', inplace=True)
    after: df = df.astype(object).fillna('none').infer_objects()
  - in: pandas 3.0
    why: a frame can no longer be changed through the array under it
    error: (assignment destination|output array|array) is read-only
    when: has_row_views($d)
    rewrite:
      $d.values[$i, $j] $= $v: $d.iloc[$i, $j] $= $v
      numpy.fill_diagonal($d.values, $v): $d[:] = numpy.where(numpy.eye(*$d.shape, dtype=bool), $v, $d)
    before: |
      n = pd.DataFrame(np.ones((2, 2)))
      np.fill_diagonal(n.values, 0)
    after: |
      n = pd.DataFrame(np.ones((2, 2)))
      n[:] = np.where(np.eye(*n.shape, dtype=bool), 0, n)
  - in: pandas 3.0
    why: the array under a frame is read-only
    error: (assignment destination|output array|array) is read-only
    anywhere: true
    only: { x: '^\w+$' }
    rewrite: { $x = $d.values: $x = $d.values.copy() }
    before: |
      v = s.values
      v[0] = 1
    after: |
      v = s.values.copy()
      v[0] = 1
  - in: pandas 3.0
    why: the values of text are no longer a NumPy array
    error: "'(Arrow)?StringArray' object has no attribute|for (Arrow)?StringArray"
    when: str($s.dtype) == 'str'
    rewrite: { $s.values: $s.to_numpy() }
    before: df.k.values.flatten()
    after: df.k.to_numpy().flatten()
  - in: pandas 1.0
    why: as_matrix and get_values are gone
    rewrite:
      $d.as_matrix(): $d.to_numpy(copy=True)
      $d.as_matrix(columns=$c): $d[$c].to_numpy(copy=True)
      $d.as_matrix($c): $d[$c].to_numpy(copy=True)
      $d.get_values(): $d.to_numpy(copy=True)
    before: df.as_matrix(['a'])
    after: df[['a']].to_numpy(copy=True)
  - in: pandas 0.23
    why: a Series has no methods of an array
    error: "'Series' object has no attribute '(reshape|ravel|nonzero|flatten)'"
    when: is_a($s, 'Series')
    only: { m: ^(reshape|ravel|nonzero|flatten)$ }
    rewrite: { $s.$m($$rest): $s.to_numpy().$m($$rest) }
    before: s.reshape(-1, 1)
    after: s.to_numpy().reshape(-1, 1)
  - in: pandas 0.25
    why: convert_objects is gone
    rewrite:
      $d.convert_objects(): $d.infer_objects()
      $d.convert_objects(convert_numeric=True): "$d.transform(lambda column: pandas.to_numeric(column, errors='coerce') if numpy.any(pandas.notna(pandas.to_numeric(column, errors='coerce'))) else column)"
    before: df.convert_objects()
    after: df.infer_objects()
  - in: pandas 1.0
    why: get_dtype_counts is gone
    rewrite: { $d.get_dtype_counts(): $d.dtypes.value_counts() }
    before: df[['a']].get_dtype_counts()
    after: df[['a']].dtypes.value_counts()
  - in: pandas 0.25
    why: categories are given through their dtype
    error: astype\(\) got an unexpected keyword argument '(categories|ordered)'
    rewrite: { "$s.astype('category', $$rest)": $s.astype(pandas.CategoricalDtype($$rest)) }
    before: df.k.astype('category', ordered=True)
    after: df.k.astype(pd.CategoricalDtype(ordered=True))
  - in: pandas 2.0
    why: categories are no longer changed in place
    error: unexpected keyword argument 'inplace'|property 'categories'.*no setter|can't set attribute
    rewrite:
      $s.cat.$m(inplace=True, $$rest): $s = $s.cat.$m($$rest)
      $s.cat.categories = $v: $s = $s.cat.rename_categories($v)
    before: |
      c = df.k.astype('category')
      c.cat.categories = ['u', 'v']
    after: |
      c = df.k.astype('category')
      c = c.cat.rename_categories(['u', 'v'])
  - in: pandas 0.23
    why: a Categorical's labels and levels became its codes and categories
    error: Categorical'.* has no attribute '(labels|levels|from_array)'
    rewrite:
      pandas.Categorical.from_array($$rest): pandas.Categorical($$rest)
      $c.labels: $c.codes
      $c.levels: $c.categories
    before: pd.Categorical(df.k).labels
    after: pd.Categorical(df.k).codes

  # Sorting and reshaping
  - in: pandas 0.20
    why: sort and order became sort_values and sort_index
    error: no attribute '(sort|order)'
    when: is_a($d, 'DataFrame')
    rewrite:
      $d.sort(columns=$c, $$rest): $d.sort_values(by=$c, $$rest)
      $d.sort(column=$c, $$rest): $d.sort_values(by=$c, $$rest)
      $d.sort($c, $$rest): $d.sort_values($c, $$rest)
      $d.sort($$rest): $d.sort_index($$rest)
    before: df.sort('a', ascending=False)
    after: df.sort_values('a', ascending=False)
  - in: pandas 0.20
    why: a Series' order, and its sort in place, became sort_values
    error: no attribute '(sort|order)'
    when: is_a($s, 'Series', 'Index')
    rewrite:
      $s.order($$rest): $s.sort_values($$rest)
      $s.sort(inplace=$v, $$rest): $s.sort_values(inplace=$v, $$rest)
      $s.sort($$rest): $s.sort_values(inplace=True, $$rest)
    before: s.order()
    after: s.sort_values()
  - in: pandas 1.0
    why: sorting by a column is sort_values
    error: sort_index\(\) got an unexpected keyword argument 'by'
    rewrite: { "$d.sort_index(by=$c, $$rest)": "$d.sort_values(by=$c, $$rest)" }
    before: df.sort_index(by='a')
    after: df.sort_values(by='a')
  - in: pandas 0.24
    why: sortlevel became sort_index
    rewrite:
      $d.sortlevel($l, $$rest): $d.sort_index(level=$l, $$rest)
      $d.sortlevel($$rest): $d.sort_index($$rest)
    before: df.sortlevel(0)
    after: df.sort_index(level=0)
  - in: pandas 2.0
    why: append is gone, and a row is added by concat
    error: no attribute 'append'
    when: is_a($d, 'DataFrame') and (isinstance($x, dict) or is_a($x, 'Series'))
    rewrite: { "$d.append($x, $$rest)": "pandas.concat([$d, pandas.DataFrame([$x])], $$rest)" }
    before: "df.append({'a': 7}, ignore_index=True)"
    after: "pd.concat([df, pd.DataFrame([{'a': 7}])], ignore_index=True)"
  - in: pandas 2.0
    why: append is gone, and rows are added by concat
    error: no attribute 'append'
    when: is_a($d, 'DataFrame') and isinstance($x, list) and not is_a($x[0], 'DataFrame')
    rewrite: { "$d.append($x, $$rest)": "pandas.concat([$d, pandas.DataFrame($x)], $$rest)" }
    before: "df.append([{'a': 7}])"
    after: "pd.concat([df, pd.DataFrame([{'a': 7}])])"
  - in: pandas 2.0
    why: append is gone, and several tables are joined by concat
    error: no attribute 'append'
    when: is_a($d, 'DataFrame', 'Series') and isinstance($x, (list, tuple))
    rewrite: { "$d.append($x, $$rest)": "pandas.concat([$d, *$x], $$rest)" }
    before: df.append([df, df])
    after: pd.concat([df, *[df, df]])
  - in: pandas 2.0
    why: append is gone, and concat takes its place
    error: no attribute 'append'
    when: is_a($d, 'DataFrame', 'Series')
    rewrite:
      $d.append($x, $$rest): pandas.concat([$d, $x], $$rest)
      $d.append(other=$x, $$rest): pandas.concat([$d, $x], $$rest)
    before: df.append(df, ignore_index=True)
    after: pd.concat([df, df], ignore_index=True)
  - in: pandas 1.0
    why: join_axes is gone
    rewrite:
      pandas.concat(join_axes=[$i], axis=1, $$rest): pandas.concat(axis=1, $$rest).reindex($i)
      pandas.concat(join_axes=[$i], $$rest): pandas.concat($$rest).reindex(columns=$i)
    before: pd.concat([df, df], join_axes=[df.columns[:1]])
    after: pd.concat([df, df]).reindex(columns=df.columns[:1])
  - in: pandas 0.19
    why: an axis is named index or columns
    error: No axis named (col|cols|column|row) for
    strings: { ^(col|cols|column)$: columns, ^row$: index }
    before: pd.concat([df, df], axis='col')
    after: pd.concat([df, df], axis='columns')
  - in: pandas 2.0
    why: the axis has to be named
    error: (drop|concat|any|dropna|sort_index|set_axis)\(\) takes .*positional argument
    rewrite:
      $d.drop($l, $a, $$rest): $d.drop($l, axis=$a, $$rest)
      pandas.concat($l, $a, $$rest): pandas.concat($l, axis=$a, $$rest)
      $d.any($a, $$rest): $d.any(axis=$a, $$rest)
      $d.dropna($a, $h, $$rest): $d.dropna(axis=$a, how=$h, $$rest)
      $d.dropna($a, $$rest): $d.dropna(axis=$a, $$rest)
      $d.sort_index($a, $$rest): $d.sort_index(axis=$a, $$rest)
    before: df.drop('k', 1)
    after: df.drop('k', axis=1)
  - in: pandas 3.0
    why: drop takes an axis or the name columns, and not both
    harmless: the axis was ignored
    error: Cannot specify both 'axis' and 'index'/'columns'
    rewrite: { "$d.drop(axis=$a, $$rest)": $d.drop($$rest) }
    before: df.drop(columns='k', axis=1)
    after: df.drop(columns='k')
  - in: pandas 2.0
    why: pivot's arguments have to be named
    error: pivot\(\) takes
    only: { d: "^(?!pd$|pandas$)" }
    rewrite:
      $d.pivot($i, $c, $v): $d.pivot(index=$i, columns=$c, values=$v)
      $d.pivot($i, $c, $$rest): $d.pivot(index=$i, columns=$c, $$rest)
    before: df.pivot('a', 'k', 'b')
    after: df.pivot(index='a', columns='k', values='b')
  - in: pandas 2.0
    why: the number of splits has to be named
    error: r?split\(\) takes from 1 to 2 positional
    rewrite:
      $s.str.$m($p, $n, $e): $s.str.$m($p, n=$n, expand=$e)
      $s.str.$m($p, $n, $$rest): $s.str.$m($p, n=$n, $$rest)
    before: df.k.str.split('x', 1, True)
    after: df.k.str.split('x', n=1, expand=True)
  - in: pandas 0.16
    why: a pivot table's rows and cols became its index and columns
    error: (pivot_table|crosstab|GroupBy\.\w+)\(\) got an unexpected keyword argument '(rows|cols)'
    rewrite:
      $f(rows=$r, cols=$c, $$rest): $f(index=$r, columns=$c, $$rest)
      $f(rows=$r, $$rest): $f(index=$r, $$rest)
      $f(cols=$c, $$rest): $f(columns=$c, $$rest)
    before: pd.crosstab(rows=df.k, cols=df.a)
    after: pd.crosstab(index=df.k, columns=df.a)
  - in: pandas 0.20
    why: which duplicate stays is said by keep
    only: { m: ^(drop_duplicates|duplicated|nlargest|nsmallest)$ }
    rewrite:
      $d.$m(take_last=True, $$rest): $d.$m(keep='last', $$rest)
      $d.$m(take_last=False, $$rest): $d.$m($$rest)
      $d.$m(cols=$c, $$rest): $d.$m(subset=$c, $$rest)
    before: df.drop_duplicates('k', take_last=True)
    after: df.drop_duplicates('k', keep='last')
  - in: pandas 0.25
    why: reindex_axis is gone
    rewrite:
      $d.reindex_axis($l, $a): $d.reindex($l, axis=$a)
      $d.reindex_axis($$rest): $d.reindex($$rest)
    before: df.reindex_axis(['b', 'a'], axis=1)
    after: df.reindex(['b', 'a'], axis=1)
  - in: pandas 2.0
    why: set_axis no longer works in place
    error: set_axis\(\) got an unexpected keyword argument 'inplace'
    rewrite:
      $d.set_axis(inplace=True, $$rest): $d = $d.set_axis($$rest)
      $d.set_axis(inplace=False, $$rest): $d.set_axis($$rest)
    before: s.set_axis([1, 2, 3], inplace=True)
    after: s = s.set_axis([1, 2, 3])
  - in: pandas 1.0
    why: from_items is gone
    rewrite:
      pandas.DataFrame.from_items($i): pandas.DataFrame(dict($i))
      pandas.DataFrame.from_items($i, $$rest): pandas.DataFrame.from_dict(dict($i), $$rest)
    before: pd.DataFrame.from_items([('a', [1])])
    after: pd.DataFrame(dict([('a', [1])]))
  - in: pandas 1.5
    why: an index or the columns cannot be a set
    error: (index|columns) cannot be a set
    when: isinstance($v, set)
    rewrite:
      $f(columns=$v, $$rest): $f(columns=sorted($v), $$rest)
      $f(index=$v, $$rest): $f(index=sorted($v), $$rest)
    before: pd.DataFrame([[1]], columns={'a'})
    after: pd.DataFrame([[1]], columns=sorted({'a'}))

  # Reductions and groups
  - in: pandas 2.0
    why: a reduction no longer leaves out the columns that are not numbers
    error: does not support (operation|reduction|the operation)|Cannot perform reduction|[Cc]ould not convert|agg function failed|Cannot convert .* to numeric|unsupported operand|can only concatenate str|not supported between instances|is not supported for|with (string|str) dtype|not supported for dtype|does not support \w+ operations
    only:
      {
        m: ^(mean|median|std|var|sem|skew|kurt|kurtosis|quantile|corr|cov|corrwith|sum|prod|min|max|idxmax|idxmin|cumsum)$,
        rest: "^(?!.*numeric_only)",
      }
    when: is_a($d, 'DataFrame', 'DataFrameGroupBy', 'Resampler', 'BaseWindow')
    rewrite: { $d.$m($$rest): "$d.$m(numeric_only=True, $$rest)" }
    before: df.groupby('a').mean()
    after: df.groupby('a').mean(numeric_only=True)
  - in: pandas 2.0
    why: an aggregation no longer leaves out the columns that are not numbers
    error: does not support operation|Cannot perform reduction|[Cc]ould not convert|agg function failed
    only: { m: ^(agg|aggregate|transform|apply)$, g: ^(?!.*numeric_only) }
    when: is_a($g, 'DataFrameGroupBy')
    rewrite: { "$g.$m($f)": "$g[list($g.mean(numeric_only=True).columns)].$m($f)" }
    before: |
      g = df.groupby('a')
      g.agg(['mean'])
    after: |
      g = df.groupby('a')
      g[list(g.mean(numeric_only=True).columns)].agg(['mean'])
  - in: pandas 2.0
    why: a pivot table no longer leaves out the columns that are not numbers
    error: does not support operation|agg function failed
    only: { rest: "^(?!.*(values|aggfunc) *=)" }
    rewrite:
      pandas.pivot_table($d, index=$i, $$rest): "pandas.pivot_table($d, index=$i, values=$d.select_dtypes('number').columns.difference(numpy.ravel($i)).tolist(), $$rest)"
      $d.pivot_table(index=$i, $$rest): "$d.pivot_table(index=$i, values=$d.select_dtypes('number').columns.difference(numpy.ravel($i)).tolist(), $$rest)"
    before: df.pivot_table(index='a')
    after: df.pivot_table(index='a', values=df.select_dtypes('number').columns.difference(np.ravel('a')).tolist())
  - in: pandas 2.0
    why: a reduction by level is a groupby
    error: unexpected keyword argument 'level'|'level' parameter is not supported
    only: { m: ^(mean|median|std|var|sum|prod|min|max|count|any|all|sem|skew)$ }
    rewrite:
      $d.$m(axis=1, level=$l, $$rest): $d.T.groupby(level=$l, sort=False).$m($$rest).T
      $d.$m(axis=0, level=$l, $$rest): $d.groupby(level=$l, sort=False).$m($$rest)
      $d.$m(level=$l, $$rest): $d.groupby(level=$l, sort=False).$m($$rest)
    before: s.sum(level=0)
    after: s.groupby(level=0, sort=False).sum()
  - in: pandas 3.0
    why: columns are grouped by transposing
    error: groupby\(\) got an unexpected keyword argument 'axis'
    rewrite:
      $d.groupby(axis=1, $$rest).$m(): $d.T.groupby($$rest).$m().T
      $d.groupby(axis=0, $$rest): $d.groupby($$rest)
    before: df[['a']].groupby(level=0, axis=1).sum()
    after: df[['a']].T.groupby(level=0).sum().T
  - in: pandas 2.0
    why: several columns of a group are picked by a list
    error: Cannot subset columns with a tuple
    when: is_a($g, 'DataFrameGroupBy')
    rewrite:
      $g[$a, $b]: $g[[$a, $b]]
      $g[$a, $b, $c]: $g[[$a, $b, $c]]
      $g[$a, $b, $c, $d]: $g[[$a, $b, $c, $d]]
      $g[$a, $b, $c, $d, $e]: $g[[$a, $b, $c, $d, $e]]
      $g[$a]: $g[list($a)]
    before: df.groupby('k')['a', 'b'].sum()
    after: df.groupby('k')[['a', 'b']].sum()
  - in: pandas 1.0
    why: results are named by keywords, and not by a dictionary
    error: nested renamer is not supported
    when: is_a($g, 'SeriesGroupBy') and isinstance($f, dict)
    only: { m: ^agg(regate)?$ }
    rewrite: { $g.$m($f): $g.$m(**$f) }
    before: "df.groupby('k').a.agg({'total': 'sum'})"
    after: "df.groupby('k').a.agg(**{'total': 'sum'})"
  - in: pandas 2.0
    why: apply on groups adds their keys to the index, so that its rows no longer line up
    silent: 2023-04-03
    error: incompatible index of inserted column
    only: { rest: "^(?!.*group_keys)" }
    rewrite:
      $t[$c] = $d.groupby($$rest)[$a].apply($f): $t[$c] = $d.groupby(group_keys=False, $$rest)[$a].apply($f)
      $t[$c] = $d.groupby($$rest).$a.apply($f): $t[$c] = $d.groupby(group_keys=False, $$rest).$a.apply($f)
    before: |
      df = df.reset_index()
      df['c'] = df.groupby('k').a.apply(lambda v: v - v.mean())
    after: |
      df = df.reset_index()
      df['c'] = df.groupby('k', group_keys=False).a.apply(lambda v: v - v.mean())
  - in: pandas 2.0
    why: apply on groups adds their keys to the index
    error: Unalignable boolean Series|incompatible index of inserted column|cannot reindex on an axis with duplicate|cannot include dtype 'M' in a buffer|Buffer dtype mismatch
    only: { rest: "^(?!.*group_keys)" }
    rewrite: { $d.groupby($$rest): "$d.groupby(group_keys=False, $$rest)" }
    before: "df[df.groupby('k').a.apply(lambda v: v > v.mean())]"
    after: "df[df.groupby('k', group_keys=False).a.apply(lambda v: v > v.mean())]"
  - in: pandas 2.0
    why: mad is gone
    rewrite: { $d.mad(): ($d - $d.mean()).abs().mean() }
    before: s.mad()
    after: (s - s.mean()).abs().mean()
  - in: pandas 3.0
    why: value_counts is a method, and no longer a function
    rewrite: { "pandas.value_counts($x, $$rest)": pandas.Series($x).value_counts($$rest) }
    before: pd.value_counts([1, 1])
    after: pd.Series([1, 1]).value_counts()
  - in: pandas 3.0
    why: unique and factorize no longer take a list
    error: requires a Series, Index, ExtensionArray
    only: { f: '^pandas\.(unique|factorize)$' }
    rewrite: { "$f($x, $$rest)": "$f(pandas.Series($x), $$rest)" }
    before: pd.unique([1, 1])
    after: pd.unique(pd.Series([1, 1]))
  - in: pandas 3.0
    why: applymap became map
    error: applymap
    rewrite:
      $d.applymap($$rest): $d.map($$rest)
    before: df.applymap(str)
    after: df.map(str)
  - in: pandas 2.0
    why: iteritems became items
    error: "'(Series|DataFrame)' object has no attribute 'iter(items|kv)'"
    rewrite: { $d.iteritems(): $d.items(), $d.iterkv(): $d.items() }
    before: dict(s.iteritems())
    after: dict(s.items())
  - in: pandas 3.0
    why: filling forwards and backwards are methods of their own
    error: fillna\(\) (got an unexpected keyword argument 'method'|missing)|no attribute '(pad|backfill)'
    rewrite:
      $d.fillna(method='ffill', $$rest): $d.ffill($$rest)
      $d.fillna(method='pad', $$rest): $d.ffill($$rest)
      $d.fillna(method='bfill', $$rest): $d.bfill($$rest)
      $d.fillna(method='backfill', $$rest): $d.bfill($$rest)
      $d.pad($$rest): $d.ffill($$rest)
      $d.backfill($$rest): $d.bfill($$rest)
    before: df.fillna(method='ffill')
    after: df.ffill()
  - in: pandas 1.0
    why: clip_lower and clip_upper are gone
    rewrite:
      $d.clip_lower($v): $d.clip(lower=$v)
      $d.clip_upper($v): $d.clip(upper=$v)
    before: s.clip_lower(2)
    after: s.clip(lower=2)
  - in: pandas 2.0
    why: between takes the ends that it includes by name
    error: Inclusive has to be
    rewrite:
      $s.between(inclusive=True, $$rest): $s.between(inclusive='both', $$rest)
      $s.between(inclusive=False, $$rest): $s.between(inclusive='neither', $$rest)
    before: s.between(1, 3, inclusive=False)
    after: s.between(1, 3, inclusive='neither')
  - in: pandas 0.23
    why: moving windows are reached through rolling
    rewrite:
      pandas.rolling_mean($x, $$rest): pandas.Series($x).rolling($$rest).mean()
    when: not is_a($x, 'Series', 'DataFrame')
    before: pd.rolling_mean(np.ones(3), 2)
    after: pd.Series(np.ones(3)).rolling(2).mean()
  - in: pandas 0.23
    why: the rolling functions became methods of a window
    error: no attribute 'rolling_|cannot import name 'rolling_
    when: hasattr($x, 'rolling')
    rewrite:
      pandas.rolling_mean($x, $$rest): $x.rolling($$rest).mean()
      pandas.rolling_std($x, $$rest): $x.rolling($$rest).std()
      pandas.rolling_var($x, $$rest): $x.rolling($$rest).var()
      pandas.rolling_sum($x, $$rest): $x.rolling($$rest).sum()
      pandas.rolling_max($x, $$rest): $x.rolling($$rest).max()
      pandas.rolling_min($x, $$rest): $x.rolling($$rest).min()
      pandas.rolling_median($x, $$rest): $x.rolling($$rest).median()
      pandas.rolling_corr($x, $y, $$rest): $x.rolling($$rest).corr($y)
      pandas.rolling_apply($x, $n, $f, $$rest): $x.rolling($n, $$rest).apply($f, raw=True)
    before: pd.rolling_std(t, window=2)
    after: t.rolling(window=2).std()
  - in: pandas 0.23
    why: the expanding and exponential functions became methods of a window
    rewrite:
      pandas.ewma($x, $$rest): $x.ewm($$rest).mean()
      pandas.ewmstd($x, $$rest): $x.ewm($$rest).std()
      pandas.expanding_mean($x, $$rest): $x.expanding($$rest).mean()
      pandas.expanding_sum($x, $$rest): $x.expanding($$rest).sum()
      pandas.expanding_std($x, $$rest): $x.expanding($$rest).std()
    before: pd.ewma(t, span=2)
    after: t.ewm(span=2).mean()

  # Time
  - in: pandas 1.0
    why: resample gives groups, which are then reduced
    error: resample\(\) got an unexpected keyword argument '(how|fill_method)'
    rewrite:
      $d.resample(how=$h, fill_method='ffill', $$rest): $d.resample($$rest).agg($h).ffill()
      $d.resample(how=$h, $$rest): $d.resample($$rest).agg($h)
      $d.resample(fill_method='ffill', $$rest): $d.resample($$rest).ffill()
      $d.resample(fill_method='pad', $$rest): $d.resample($$rest).ffill()
      $d.resample(fill_method='bfill', $$rest): $d.resample($$rest).bfill()
    before: t.resample('2D', how='sum')
    after: t.resample('2D').agg('sum')
  - in: pandas 3.0
    why: the ends of months, quarters and years are ME, QE and YE
    error: "Invalid frequency: \\d*B?[MQAY]\\b|'B?[MQAY](-\\w+)?' is no longer supported|Invalid frequency: \\d*(SM|B?AS)"
    strings:
      '^(\d*)(B?M|SM|B?Q)(-[A-Z]{3})?$': $1$2E$3
      '^(\d*B?)[AY](-[A-Z]{3})?$': $1YE$2
      '^(\d*B?)AS(-[A-Z]{3})?$': $1YS$2
    before: t.resample('M').sum()
    after: t.resample('ME').sum()
  - in: pandas 3.0
    why: hours and less are written h, min, s and ms
    error: "Invalid frequency: .*[HTSLU]|invalid unit abbreviation: [HTSL]"
    strings:
      '^(\d*)H(\d+)T$': $1h$2min
      '^(\d*B?)H$': $1h
      '^(\d*)T$': $1min
      '^(\d*)S$': $1s
      '^(\d*)L$': $1ms
      '^(\d*)U$': $1us
    before: pd.date_range('2016', periods=2, freq='5T')
    after: pd.date_range('2016', periods=2, freq='5min')
  - in: pandas 0.25
    why: TimeGrouper became Grouper
    rewrite:
      pandas.TimeGrouper($f, $$rest): pandas.Grouper(freq=$f, $$rest)
      pandas.TimeGrouper($$rest): pandas.Grouper($$rest)
    before: t.groupby(pd.TimeGrouper('2D')).sum()
    after: t.groupby(pd.Grouper(freq='2D')).sum()
  - in: pandas 1.0
    why: weekday_name became day_name()
    rewrite: { $t.weekday_name: $t.day_name() }
    before: list(t.index.weekday_name)
    after: list(t.index.day_name())
  - in: pandas 2.0
    why: the week of the year comes from isocalendar
    error: no attribute '(week|weekofyear)'
    rewrite:
      $t.dt.week: $t.dt.isocalendar().week.astype('int64')
      $t.dt.weekofyear: $t.dt.isocalendar().week.astype('int64')
      $t.week: pandas.Index($t.isocalendar().week.astype('int64'))
      $t.weekofyear: pandas.Index($t.isocalendar().week.astype('int64'))
    before: t.index.to_series().dt.week
    after: t.index.to_series().dt.isocalendar().week.astype('int64')
  - in: pandas 2.0
    why: tshift is gone
    rewrite:
      $d.tshift($n): $d.shift($n, freq='infer')
      $d.tshift($n, $f): $d.shift($n, freq=$f)
      $d.tshift($n, $$rest): $d.shift($n, $$rest)
    before: t.tshift(1)
    after: t.shift(1, freq='infer')
  - in: pandas 3.0
    why: first and last by a length of time are gone
    error: no attribute '(first|last)'
    rewrite:
      $d.first($p): $d.loc[$d.index < $d.index[0] + pandas.tseries.frequencies.to_offset($p)]
      $d.last($p): $d.loc[$d.index > $d.index[-1] - pandas.tseries.frequencies.to_offset($p)]
    before: t.first('2D')
    after: t.loc[t.index < t.index[0] + pd.tseries.frequencies.to_offset('2D')]
  - in: pandas 2.0
    why: dates in one column have to share a format, unless told otherwise
    error: doesn't match format|unconverted data remains
    only: { rest: "^(?!.*format *=)" }
    rewrite: { "pandas.to_datetime($x, $$rest)": "pandas.to_datetime($x, format='mixed', $$rest)" }
    before: pd.to_datetime(['2016-01-02', '3 March 2016'])
    after: pd.to_datetime(['2016-01-02', '3 March 2016'], format='mixed')
  - in: pandas 2.0
    why: a date in another format than the column's first used to be read, and is now coerced to NaT
    silent: 2023-04-03
    only: { rest: "^(?!.*(format|unit) *=)" }
    when: is_a($x, 'list', 'Series', 'Index', 'ndarray')
    shows: pd.isna($result).sum() > pd.isna(pd.to_datetime($x, errors='coerce', format='mixed')).sum()
    rewrite:
      pandas.to_datetime($x, errors='coerce', $$rest): pandas.to_datetime($x, errors='coerce', format='mixed', $$rest)
    before: pd.to_datetime(['2016-01-02', '3 March 2016'], errors='coerce')
    after: pd.to_datetime(['2016-01-02', '3 March 2016'], errors='coerce', format='mixed')
  - in: pandas 3.0
    why: the format of dates is always inferred
    harmless: it only made parsing faster
    rewrite: { "$f(infer_datetime_format=$v, $$rest)": $f($$rest) }
    before: pd.to_datetime(['2016-01-02'], infer_datetime_format=True)
    after: pd.to_datetime(['2016-01-02'])
  - in: pandas 0.20
    why: coerce became errors='coerce'
    error: unexpected keyword argument 'coerce'
    rewrite: { "$f(coerce=True, $$rest)": "$f(errors='coerce', $$rest)" }
    before: pd.to_datetime(['no'], coerce=True)
    after: pd.to_datetime(['no'], errors='coerce')
  - in: pandas 2.0
    why: a type of date needs its unit
    error: unit-less dtype 'datetime64'|'datetime64' dtype has no unit|datetime64' (dtype )?with no precision
    strings: { ^datetime64$: "datetime64[ns]" }
    before: pd.Series(['2016']).astype('datetime64')
    after: pd.Series(['2016']).astype('datetime64[ns]')
  - in: pandas 2.0
    why: a length of time is no longer counted in a unit by astype
    error: Cannot convert from timedelta64\[\w+\] to timedelta64\[[DhmMY]\]
    rewrite:
      $s.astype('timedelta64[D]'): $s // pandas.Timedelta(days=1)
      $s.astype('timedelta64[h]'): $s // pandas.Timedelta(hours=1)
      $s.astype('timedelta64[m]'): $s // pandas.Timedelta(minutes=1)
      $s.astype('timedelta64[M]'): $s // pandas.Timedelta(days=30.436875)
      $s.astype('timedelta64[Y]'): $s // pandas.Timedelta(days=365.2425)
    before: pd.Series(pd.to_timedelta(['36h'])).astype('timedelta64[D]')
    after: pd.Series(pd.to_timedelta(['36h'])) // pd.Timedelta(days=1)
  - in: pandas 2.0
    why: a range of dates takes the ends that it includes by name
    only: { f: date_range$ }
    rewrite: { "$f(closed=$v, $$rest)": "$f(inclusive=$v, $$rest)" }
    before: len(pd.date_range('2016-01-01', '2016-01-03', closed='left'))
    after: len(pd.date_range('2016-01-01', '2016-01-03', inclusive='left'))
  - in: pandas 0.23
    why: to_datetime on a date became to_pydatetime
    error: "'Timestamp' object has no attribute 'to_datetime'"
    rewrite: { $t.to_datetime(): $t.to_pydatetime() }
    before: t.index[0].to_datetime()
    after: t.index[0].to_pydatetime()

  # Files
  - in: pandas 0.25
    why: from_csv is gone, and read_csv has other defaults
    rewrite:
      pandas.DataFrame.from_csv(index_col=$i, parse_dates=$d, $$rest): pandas.read_csv(index_col=$i, parse_dates=$d, $$rest)
      pandas.DataFrame.from_csv(index_col=$i, $$rest): pandas.read_csv(index_col=$i, parse_dates=True, $$rest)
      pandas.DataFrame.from_csv(parse_dates=$d, $$rest): pandas.read_csv(index_col=0, parse_dates=$d, $$rest)
      pandas.DataFrame.from_csv($$rest): pandas.read_csv(index_col=0, parse_dates=True, $$rest)
      pandas.Series.from_csv($p, header=$h): pandas.read_csv($p, header=$h, index_col=0, parse_dates=True).squeeze('columns')
      pandas.Series.from_csv($p): pandas.read_csv($p, header=None, index_col=0, parse_dates=True).squeeze('columns')
    before: |
      t.to_frame('v').to_csv('t.csv')
      pd.DataFrame.from_csv('t.csv')
    after: |
      t.to_frame('v').to_csv('t.csv')
      pd.read_csv('t.csv', index_col=0, parse_dates=True)
  - in: pandas 2.0
    why: what to do with a bad line is said by on_bad_lines
    harmless: the same lines are skipped
    rewrite:
      $f(error_bad_lines=False, warn_bad_lines=$w, $$rest): $f(on_bad_lines='skip', $$rest)
      $f(error_bad_lines=False, $$rest): $f(on_bad_lines='warn', $$rest)
      $f(error_bad_lines=True, $$rest): $f($$rest)
      $f(warn_bad_lines=$w, $$rest): $f($$rest)
    before: |
      df.to_csv('d.csv')
      pd.read_csv('d.csv', error_bad_lines=False)
    after: |
      df.to_csv('d.csv')
      pd.read_csv('d.csv', on_bad_lines='warn')
  - in: pandas 2.0
    why: a table is squeezed after it is read
    only: { f: 'read_\w+$' }
    rewrite:
      $f(squeeze=True, $$rest): $f($$rest).squeeze('columns')
      $f(squeeze=False, $$rest): $f($$rest)
    before: |
      s.to_csv('s.csv', header=True)
      pd.read_csv('s.csv', index_col=0, squeeze=True)
    after: |
      s.to_csv('s.csv', header=True)
      pd.read_csv('s.csv', index_col=0).squeeze('columns')
  - in: pandas 3.0
    why: delim_whitespace is gone
    rewrite: { "$f(delim_whitespace=True, $$rest)": "$f(sep=r'\\s+', $$rest)" }
    before: |
      df.to_csv('d.txt', sep=' ')
      pd.read_csv('d.txt', delim_whitespace=True).shape
    after: |
      df.to_csv('d.txt', sep=' ')
      pd.read_csv('d.txt', sep=r'\s+').shape
  - in: pandas 2.0
    why: the separator has to be named
    error: read_(csv|table)\(\) takes 1 positional argument
    only: { f: "read_(csv|table)$" }
    rewrite: { "$f($p, $s, $$rest)": "$f($p, sep=$s, $$rest)" }
    before: |
      df.to_csv('d.csv')
      pd.read_csv('d.csv', ',').shape
    after: |
      df.to_csv('d.csv')
      pd.read_csv('d.csv', sep=',').shape
  - in: pandas 3.0
    why: date_parser is gone, so the function converts its column
    only: { c: '^(?!\[|None)', rest: "^(?!.*converters)" }
    rewrite:
      $f(parse_dates=[$c], date_parser=$p, $$rest): "$f(converters={$c: $p}, $$rest)"
      $f(parse_dates=True, index_col=$c, date_parser=$p, $$rest): "$f(converters={$c: $p}, index_col=$c, $$rest)"
    before: |
      t.to_frame('v').to_csv('t.csv')
      pd.read_csv('t.csv', parse_dates=[0], date_parser=pd.Timestamp)
    after: |
      t.to_frame('v').to_csv('t.csv')
      pd.read_csv('t.csv', converters={0: pd.Timestamp})
  - in: pandas 3.0
    why: date_parser is gone, and the format is inferred
    rewrite: { "$f(date_parser=$p, $$rest)": $f($$rest) }
    before: |
      t.to_frame('v').to_csv('t.csv')
      pd.read_csv('t.csv', index_col=[0], parse_dates=True, date_parser=pd.to_datetime)
    after: |
      t.to_frame('v').to_csv('t.csv')
      pd.read_csv('t.csv', index_col=[0], parse_dates=True)
  - in: pandas 2.0
    why: the keyword was renamed
    rewrite:
      $f(line_terminator=$v, $$rest): $f(lineterminator=$v, $$rest)
      $f(sheetname=$v, $$rest): $f(sheet_name=$v, $$rest)
      $f(parse_cols=$v, $$rest): $f(usecols=$v, $$rest)
      $f(skip_footer=$v, $$rest): $f(skipfooter=$v, $$rest)
      $f(null_counts=$v, $$rest): $f(show_counts=$v, $$rest)
    before: df.to_csv(line_terminator=';')
    after: df.to_csv(lineterminator=';')
  - in: pandas 3.0
    why: text is read through StringIO, and a string is always a path
    error: ^FileNotFoundError|File name too long
    only: { f: "read_(json|html|xml)$" }
    when: isinstance($x, str) and $x.lstrip()[:1] in '{[<'
    rewrite: { "$f($x, $$rest)": "$f(io.StringIO($x), $$rest)" }
    before: pd.read_json('[1]')
    after: |
      import io
      pd.read_json(io.StringIO('[1]'))
  - in: pandas 2.0
    why: an orientation is spelled out
    error: orient '\w+' not understood
    strings: { ^(r|record|rows)$: records, ^l$: list, ^d$: dict, ^i$: index, ^s$: series }
    before: df[['a']].to_dict('r')
    after: df[['a']].to_dict('records')

  # Options and modules
  - in: pandas 1.4
    why: the option's short name now fits several
    error: Pattern matched multiple keys
    strings:
      "^(max_rows|max_columns|precision|max_colwidth|max_row|max_column)$": display.$1
      ^html$: display.notebook_repr_html
    before: pd.set_option('precision', 6)
    after: pd.set_option('display.precision', 6)
  - in: pandas 2.0
    why: no limit on a column's width is None
    error: Value must be a nonnegative integer or None
    rewrite:
      pandas.set_option($o, -1): pandas.set_option($o, None)
      pandas.options.display.$o = -1: pandas.options.display.$o = None
    before: pd.set_option('display.max_colwidth', -1)
    after: pd.set_option('display.max_colwidth', None)
  - in: pandas 0.21
    why: this option for display is gone
    harmless: it set only how things look
    error: No such keys?|You can only set the value of existing options
    only: { o: "mpl_style|height|line_width" }
    rewrite:
      pandas.set_option($o, $v): ""
      pandas.options.display.$o = $v: ""
    before: |
      pd.set_option('display.mpl_style', 'default')
      s
    after: s
  - in: pandas 2.0
    why: a Styler's precision and hiding were renamed
    error: "'Styler' object has no attribute"
    rewrite:
      $s.set_precision($n): $s.format(precision=$n)
      $s.hide_index(): $s.hide(axis='index')
      $s.hide_columns($c): $s.hide($c, axis='columns')
      $s.render(): $s.to_html()
    before: type(df.style.set_precision(2)).__name__
    after: type(df.style.format(precision=2)).__name__
  - in: pandas 2.0
    why: pandas no longer passes on NumPy and datetime
    move:
      {
        pandas.np: numpy,
        pandas.datetime: datetime.datetime,
        pandas.compat.StringIO: io.StringIO,
        pandas.datetools: pandas.tseries.offsets,
      }
    before: pd.np.nan
    after: np.nan
  - in: pandas 0.24
    why: the plots are in pandas.plotting
    move: { pandas.tools.plotting: pandas.plotting, pandas.scatter_matrix: pandas.plotting.scatter_matrix }
    before: from pandas.tools.plotting import scatter_matrix
    after: from pandas.plotting import scatter_matrix
  - in: pandas 2.0
    why: the name moved to the public part of pandas
    move:
      pandas.util.testing: pandas.testing
      pandas.io.json.json_normalize: pandas.json_normalize
      pandas.tslib.Timestamp: pandas.Timestamp
      pandas.tslib.NaT: pandas.NaT
      pandas.TimeSeries: pandas.Series
      pandas.core.common.SettingWithCopyWarning: pandas.errors.ChainedAssignmentError
      pandas.errors.SettingWithCopyWarning: pandas.errors.ChainedAssignmentError
      pandas.io.data: pandas_datareader.data
    before: from pandas.io.json import json_normalize
    after: from pandas import json_normalize
  - in: pandas 0.17
    why: a header is a row's number, and no longer a boolean
    error: Passing a bool to header
    rewrite:
      $f(header=False, $$rest): $f(header=0, $$rest)
      $f(header=True, $$rest): $f(header=1, $$rest)
    before: |
      df.to_csv('d.csv')
      pd.read_csv('d.csv', header=False).shape
    after: |
      df.to_csv('d.csv')
      pd.read_csv('d.csv', header=0).shape
  - in: Python 3.0
    why: text is decoded as it is read, and Latin-1 takes any bytes as Python 2 did
    error: "'utf-8' codec can't decode byte"
    only: { f: "read_(csv|table|fwf)$", rest: "^(?!.*encoding *=)" }
    rewrite: { $f($$rest): "$f(encoding='latin1', $$rest)" }
    before: |
      df.replace('x', 'é').to_csv('l.csv', encoding='latin1')
      pd.read_csv('l.csv').shape
    after: |
      df.replace('x', 'é').to_csv('l.csv', encoding='latin1')
      pd.read_csv('l.csv', encoding='latin1').shape
  - in: pandas 0.23
    why: resample used to take the mean by itself
    error: Resampler' object has no attribute
    only: { m: "^(plot|head|tail|dropna|describe|diff|shift|index|values)$" }
    rewrite: { $d.resample($$rest).$m: $d.resample($$rest).mean().$m }
    before: t.resample('2D').head()
    after: t.resample('2D').mean().head()
  - in: pandas 1.0
    why: argmax and argmin used to give a label, and now give a position
    silent: 2020-01-29
    when: is_a($s, 'Series') and list($s.index) != list(range(len($s)))
    rewrite: { $s.argmax(): $s.idxmax(), $s.argmin(): $s.idxmin() }
    before: s.argmax()
    after: s.idxmax()
  - in: pandas 0.21
    why: booleans have to be made numbers to be plotted
    error: no numeric data to plot
    when: is_a($s, 'Series', 'DataFrame') and $s.to_numpy().dtype == bool
    rewrite:
      $s.plot($$rest): $s.astype(int).plot($$rest)
      $s.plot.$m($$rest): $s.astype(int).plot.$m($$rest)
    before: len(pd.Series([True, False]).plot().lines)
    after: len(pd.Series([True, False]).astype(int).plot().lines)
  - in: pandas 0.20
    why: the bins of cut were labelled with text, and are now intervals
    error: 'KeyError: .*''[(\[]-?[\d.]+, -?[\d.]+[)\]]'''
    anywhere: true
    rewrite: { $d = pandas.get_dummies($$rest): $d = pandas.get_dummies($$rest).rename(columns=str) }
    before: |
      bins = pd.get_dummies(pd.cut([1, 3], [0, 2, 4]))
      bins.drop(['(0, 2]'], axis=1).shape
    after: |
      bins = pd.get_dummies(pd.cut([1, 3], [0, 2, 4])).rename(columns=str)
      bins.drop(['(0, 2]'], axis=1).shape
  - in: pandas 3.0
    why: assigning no longer changes the types of a frame's columns to fit the values
    error: Invalid value '?.*'? for dtype
    only: { m: ^(loc|iloc|at|iat)$ }
    when: is_a($d, 'DataFrame')
    rewrite:
      $d.$m[$r, $c] = $v: assign_any_type($d, '$m', numpy.s_[$r, $c], $v)
      $d.$m[$r] = $v: assign_any_type($d, '$m', numpy.s_[$r], $v)
      $d[$r] = $v: assign_any_type($d, None, numpy.s_[$r], $v)
    needs: |
      def assign_any_type(table, indexer, key, value):
          """Assigns to part of a frame, and changes its columns' types to fit, as pandas 2 did."""
          try:
              (getattr(table, indexer) if indexer else table)[key] = value
          except TypeError:
              before, after = table.astype(object), table.astype(object)
              (getattr(after, indexer) if indexer else after)[key] = value
              for at in range(table.shape[1]):
                  if not after.iloc[:, at].equals(before.iloc[:, at]):
                      table.isetitem(at, after.iloc[:, at].infer_objects())
    before: df.iloc[:, 0] = [0, 1, 0]
    after: |
      NEEDS
      assign_any_type(df, 'iloc', np.s_[:, 0], [0, 1, 0])
  - in: pandas 3.0
    why: a Series no longer turns into objects to take a value of another type by label or position
    error: Invalid value '?.*'? for dtype
    when: is_a($s, 'Series')
    only: { s: '^\w+$', m: ^(loc|iloc|at|iat)$ }
    rewrite:
      $s.$m[$r] = $v: |
        $s = $s.astype(float if isinstance($v, float) and $s.dtype.kind in 'iub' else object)
        $s.$m[$r] = $v
    before: s.iloc[0] = 0.5
    after: |
      s = s.astype(float if isinstance(0.5, float) and s.dtype.kind in 'iub' else object)
      s.iloc[0] = 0.5
  - in: pandas 3.0
    why: the type of text, taken from a list of types or by its name, is no longer object
    silent: 2026-01-21
    only: { o: "^(object|numpy\\.object_?|['\"](object|O)['\"])$", x: '^(?!.*\.dtypes?$).*(dtype|^\w+$)' }
    when: isinstance($x, str) or is_a($x, 'dtype', 'ExtensionDtype')
    shows: str($x) == 'str'
    rewrite:
      $x == $o: $x in ($o, 'str')
      $x != $o: $x not in ($o, 'str')
    before: df.dtypes['k'] == 'object'
    after: df.dtypes['k'] in ('object', 'str')
  - in: pandas 2.0
    why: value_counts used to name the counts after the column, and to leave their index unnamed
    silent: 2023-04-03
    only: { c: 'value_counts\((?!.*\.(pipe|rename\w*|to_frame|reset_index)\()', rest: ^(?!.*drop) }
    when: is_a($c, 'Series') and $c.name in ('count', 'proportion') and $c.index.nlevels == 1 and $c.index.name is not None
    rewrite: &counts
      $c.reset_index($$rest): "$c.pipe(lambda counts: counts.rename(counts.index.name).rename_axis(None)).reset_index($$rest)"
      $c.to_frame($$rest): "$c.pipe(lambda counts: counts.rename(counts.index.name).rename_axis(None)).to_frame($$rest)"
      pandas.DataFrame($c): "pandas.DataFrame($c.pipe(lambda counts: counts.rename(counts.index.name).rename_axis(None)))"
    before: df.k.value_counts().reset_index()
    after: "df.k.value_counts().pipe(lambda counts: counts.rename(counts.index.name).rename_axis(None)).reset_index()"
  - in: pandas 2.0
    why: counts that are kept in a variable used to be named after the column, with an unnamed index
    silent: 2023-04-03
    mentions: ^(?=.*value_counts)(?!.*['"](count|proportion)['"])
    only: { c: '^\w+$', rest: ^(?!.*drop) }
    when: is_a($c, 'Series') and $c.name in ('count', 'proportion') and $c.index.nlevels == 1 and $c.index.name is not None
    rewrite: *counts
    before: |
      n = df.k.value_counts()
      n.to_frame()
    after: |
      n = df.k.value_counts()
      n.pipe(lambda counts: counts.rename(counts.index.name).rename_axis(None)).to_frame()
  - in: pandas 3.0
    why: apply on groups no longer passes the columns that they are grouped by
    error: ^(KeyError|AttributeError)
    when: is_a($d, 'DataFrame') and all(key in $d.columns for key in np.ravel($k))
    only: { d: '^[\w.]+$' }
    rewrite: { "$d.groupby($k, $$rest).apply($f)": "$d.groupby($k, $$rest)[list($d.columns)].apply($f)" }
    before: "df.groupby('k').apply(lambda rows: rows['k'].iloc[0])"
    after: "df.groupby('k')[list(df.columns)].apply(lambda rows: rows['k'].iloc[0])"
  - in: pandas 1.0
    why: the results of several columns are no longer named by a dictionary in a dictionary
    error: nested renamer is not supported
    only: { m: ^(agg|aggregate)$ }
    when: is_a($g, 'DataFrameGroupBy')
    rewrite: { $g.$m($f): "aggregate_named($g, $f)" }
    needs: |
      def aggregate_named(groups, wanted):
          """Aggregates by {column: {name: function}}, as pandas 0.25 did."""
          return groups.agg({column: list(each.items()) if isinstance(each, dict) else each for column, each in wanted.items()})
    before: "df.groupby('k').agg({'a': {'total': 'sum'}})"
    after: |
      NEEDS
      aggregate_named(df.groupby('k'), {'a': {'total': 'sum'}})
  - in: pandas 2.0
    why: NumPy's reductions used to give a value for each column of a frame
    silent: 2023-04-03
    error: Could not convert|Cannot perform reduction|not supported between
    only:
      { f: '^numpy\.(mean|min|max|amin|amax)$', n: '^numpy\.a?min$', x: '^numpy\.a?max$', m: '^numpy\.mean$' }
    when: is_a($d, 'DataFrame')
    rewrite:
      $m($d): $d.mean(numeric_only=True)
      $n($d): $d.min()
      $x($d): $d.max()
    before: np.mean(df)
    after: df.mean(numeric_only=True)
  - in: pandas 2.0
    why: a frame and a Series are no longer aligned to be compared
    error: Operands are not aligned
    when: is_a($d, 'DataFrame') and is_a($s, 'Series') and set($s.index) < set($d.columns)
    only: { d: '^\w+$' }
    rewrite:
      $d < $s: $d[$s.index] < $s
      $d > $s: $d[$s.index] > $s
      $d <= $s: $d[$s.index] <= $s
      $d >= $s: $d[$s.index] >= $s
    before: |
      limit = df[['a', 'b']].mean()
      (df < limit).any(axis=1)
    after: |
      limit = df[['a', 'b']].mean()
      (df[limit.index] < limit).any(axis=1)
  - in: pandas 3.0
    why: errors='ignore' is gone, which kept what could not be converted
    error: invalid error value specified|errors must be one of
    only: { f: '^pandas\.to_(numeric|datetime|timedelta)$' }
    rewrite:
      $d.apply($f, errors='ignore', $$rest): $d.apply(or_unchanged($f), $$rest)
      $f(errors='ignore', $$rest): or_unchanged($f)($$rest)
    needs: |
      def or_unchanged(convert):
          """Gives back what cannot be converted, as errors='ignore' did."""
          def tolerant(values, *given, **named):
              try:
                  return convert(values, *given, **named)
              except (ValueError, TypeError):
                  return values
          return tolerant
    before: df.apply(pd.to_numeric, errors='ignore')
    after: |
      NEEDS
      df.apply(or_unchanged(pd.to_numeric))
  - in: pandas 3.0
    why: times with different offsets have to be converted to UTC, which pandas once did by itself
    error: Mixed timezones detected
    only: { rest: "^(?!.*utc *=)" }
    rewrite: { "pandas.to_datetime($x, $$rest)": "pandas.to_datetime($x, utc=True, $$rest)" }
    before: pd.to_datetime(['2016-01-02 00:00 +0100', '2016-07-02 00:00 +0200'])
    after: pd.to_datetime(['2016-01-02 00:00 +0100', '2016-07-02 00:00 +0200'], utc=True)
  - in: pandas 2.0
    why: an ISO date no longer passes for any format that starts with the year
    error: doesn't match format|unconverted data remains
    only: { f: '^[''"]%Y.?%m' }
    rewrite:
      { "pandas.to_datetime($x, format=$f, $$rest)": "pandas.to_datetime($x, format='ISO8601', $$rest)" }
    before: pd.to_datetime(['2016-01-02 10:00'], format='%Y-%m-%d')
    after: pd.to_datetime(['2016-01-02 10:00'], format='ISO8601')
  - in: pandas 1.0
    why: the kind of a Series' plot has to be named
    error: should not be called with positional arguments
    rewrite: { "$s.plot($k, $$rest)": "$s.plot(kind=$k, $$rest)" }
    before: s.plot('bar');
    after: s.plot(kind='bar');
  - in: pandas 3.0
    why: replace no longer changes the categories
    error: Cannot setitem on a Categorical with a new category
    only: { rest: "^(?!.*inplace)" }
    when: is_a($s, 'Series')
    rewrite: { $s.replace($$rest): $s.astype(object).replace($$rest).infer_objects().astype('category') }
    before: "df.k.astype('category').replace({'x': 0, 'y': 1})"
    after: "df.k.astype('category').astype(object).replace({'x': 0, 'y': 1}).infer_objects().astype('category')"
  - in: pandas 3.1
    why: the array of a frame's column names is read-only
    error: read-only
    rewrite:
      $d.columns.values[$i] = $v: "$d.columns = [$v if at == $i % $d.shape[1] else name for at, name in enumerate($d.columns)]"
    before: df.columns.values[0] = 'kind'
    after: df.columns = ['kind' if at == 0 % df.shape[1] else name for at, name in enumerate(df.columns)]
  - in: pandas 3.0
    why: the distinct values of text are no longer a NumPy array
    error: "'(Arrow)?StringArray' object has no attribute|for (Arrow)?StringArray"
    when: is_a($s, 'Series') and str($s.dtype) == 'str'
    rewrite: { $s.unique(): $s.unique().to_numpy() }
    before: df.k.unique().flatten()
    after: df.k.unique().to_numpy().flatten()
  - in: pandas 0.23
    why: extract used to give a Series for one group
    error: "'DataFrame' object has no attribute 'str'"
    rewrite: { $s.str.extract($p): "$s.str.extract($p, expand=False)" }
    before: df.k.str.extract('(x)').str.upper()
    after: df.k.str.extract('(x)', expand=False).str.upper()
  - in: pandas 2.0
    why: this argument had no effect at this value
    harmless: it is what pandas always does
    rewrite:
      $f(mangle_dupe_cols=True, $$rest): $f($$rest)
      $f(sort_columns=False, $$rest): $f($$rest)
      $f(convert_dtype=True, $$rest): $f($$rest)
      $f(datetime_is_numeric=True, $$rest): $f($$rest)
    before: df.describe(datetime_is_numeric=True)
    after: df.describe()
  - in: pandas 0.25
    why: no header is None
    error: Passing negative integer to header
    rewrite: { "$f(header=-1, $$rest)": "$f(header=None, $$rest)" }
    before: |
      df.to_csv('d.csv')
      pd.read_csv('d.csv', header=-1)
    after: |
      df.to_csv('d.csv')
      pd.read_csv('d.csv', header=None)
  - in: pandas 3.0
    why: read_csv no longer joins columns into one of dates
    error: list indices must be integers|Only booleans and lists are accepted for the 'parse_dates'
    only: { f: '^pandas\.read_(csv|table)$', p: '^(\{|\[\s*\[)' }
    rewrite: { "$f(parse_dates=$p, $$rest)": "read_joining_dates($f, joined=$p, $$rest)" }
    needs: |
      def read_joining_dates(read, *given, joined, index_col=None, dayfirst=False, **named):
          """Reads a table, and joins columns into one of dates, as parse_dates did."""
          import pandas
          table = read(*given, **named)
          names = lambda parts: [each if each in table.columns else table.columns[each] for each in parts]
          groups = joined.items() if isinstance(joined, dict) else [('_'.join(map(str, names(each))), each) for each in joined]
          groups = [(name, names(parts)) for name, parts in groups]
          dates = {name: pandas.to_datetime(table[parts].astype(str).agg(' '.join, axis=1), dayfirst=dayfirst) for name, parts in groups}
          rest = table.drop(columns=[part for _, parts in groups for part in parts])
          table = pandas.concat([pandas.DataFrame(dates), rest], axis=1)
          return table if index_col is None else table.set_index(names([index_col]))
    before: |
      open('t.csv', 'w').write('day,time,n\n2016-01-02,10:00,1\n')
      pd.read_csv('t.csv', parse_dates=[['day', 'time']])
    after: |
      NEEDS
      open('t.csv', 'w').write('day,time,n\n2016-01-02,10:00,1\n')
      read_joining_dates(pd.read_csv, 't.csv', joined=[['day', 'time']])
  - in: pandas 2.0
    why: a workbook is saved by closing it
    error: Writer' object has no attribute 'save'
    rewrite: { $w.save(): $w.close() }
    old: |
      writer = pd.ExcelWriter('t.xlsx')
      df.to_excel(writer)
      writer.save()
    before: type('XlsxWriter', (), dict(close=list))().save()
    after: type('XlsxWriter', (), dict(close=list))().close()
  - in: pandas 0.20
    why: a pivot table of one value used to be a Series
    error: ^KeyError
    when: is_a($p, 'DataFrame') and $p.shape[1] == 1 and $k not in $p.columns and $k in $p.index
    rewrite: { "$p[$k]": "$p.iloc[:, 0][$k]" }
    before: df.pivot_table('a', index='k')['x']
    after: df.pivot_table('a', index='k').iloc[:, 0]['x']
  - in: pandas 3.0
    why: concat used to ignore the types of an empty table, whose columns now make the result's objects
    silent: 2026-01-21
    only: { l: '^\[' }
    shows: any(len(each) == 0 for each in $l) and not pd.DataFrame($result.infer_objects()).dtypes.equals(pd.DataFrame($result).dtypes)
    rewrite: { "pandas.concat($l, $$rest)": "pandas.concat($l, $$rest).infer_objects()" }
    before: pd.concat([pd.DataFrame(columns=['a']), df[['a']]]).dtypes
    after: pd.concat([pd.DataFrame(columns=['a']), df[['a']]]).infer_objects().dtypes
  - in: pandas 2.0
    why: read_csv leaves dates as text unless all have one format, where it used to read each by itself
    error: 'Can only use \.dt accessor|''str'' object has no attribute ''(year|month|day|hour|date|weekday|strftime)''|Only valid with DatetimeIndex|''Index'' object has no attribute ''(year|month|day|hour)'''
    anywhere: true
    only: { f: '^pandas\.read_(csv|table)$', rest: "^(?![^]*date_(format|parser))" }
    rewrite: { "$f(parse_dates=$d, $$rest)": "$f(parse_dates=$d, date_format='mixed', $$rest)" }
    before: |
      import io
      pd.read_csv(io.StringIO('d\n12/09/1970\n20/09/1970'), parse_dates=['d']).d.dt.month.tolist()
    after: |
      import io
      pd.read_csv(io.StringIO('d\n12/09/1970\n20/09/1970'), parse_dates=['d'], date_format='mixed').d.dt.month.tolist()
  - in: pandas 1.0
    why: a plot takes its colours as color
    error: unexpected keyword argument 'colors'
    only: { m: ^(bar|barh|line|area|hist)$, rest: '^(?!.*[''"]pie[''"])' }
    rewrite:
      $d.plot(colors=$c, $$rest): $d.plot(color=$c, $$rest)
      $d.plot.$m(colors=$c, $$rest): $d.plot.$m(color=$c, $$rest)
    before: s.plot(kind='bar', colors=['r', 'g', 'b']);
    after: s.plot(kind='bar', color=['r', 'g', 'b']);
  - in: pandas 2.0
    why: NumPy's std and var no longer leave out the columns that are not numbers
    error: Could not convert|could not convert string|Cannot perform reduction
    only: { m: ^(std|var)$ }
    when: is_a($d, 'DataFrame')
    rewrite: { numpy.$m($d): "$d.$m(ddof=0, numeric_only=True)" }
    before: np.std(df)
    after: df.std(ddof=0, numeric_only=True)
  - in: pandas 2.0
    why: melt's column of values can no longer have the name of one that is melted
    error: value_name \(.*\) cannot match an element
    only: { n: '^[''"]' }
    rewrite:
      pandas.melt(value_name=$n, $$rest): "pandas.melt(value_name='melted', $$rest).rename(columns={'melted': $n})"
      $d.melt(value_name=$n, $$rest): "$d.melt(value_name='melted', $$rest).rename(columns={'melted': $n})"
    before: df.melt('k', value_name='a')
    after: "df.melt('k', value_name='melted').rename(columns={'melted': 'a'})"
  - in: pandas 1.1
    why: the sizes of groups used to be a Series, even with as_index=False
    silent: 2020-07-28
    error: "sort_values\\(\\) missing 1 required|reset_index\\(\\) got an unexpected keyword argument 'name'"
    harmless: size took no notice of it
    rewrite: { "$d.groupby(as_index=False, $$rest).size()": $d.groupby($$rest).size() }
    before: df.groupby('k', as_index=False).size()
    after: df.groupby('k').size()
  - in: pandas 3.0
    why: groups have no fillna, so each is filled by transform
    error: GroupBy' object has no attribute 'fillna'
    when: is_a($g, 'SeriesGroupBy', 'DataFrameGroupBy')
    rewrite:
      $g.fillna(method='ffill', $$rest): $g.ffill($$rest)
      $g.fillna(method='bfill', $$rest): $g.bfill($$rest)
      $g.fillna($v): "$g.transform(lambda group: group.fillna($v))"
    before: |
      g = df.groupby('k').b
      g.fillna(0)
    after: |
      g = df.groupby('k').b
      g.transform(lambda group: group.fillna(0))
  - in: pandas 3.0
    why: interpolate no longer fills forwards or backwards
    error: Can not interpolate with method=
    rewrite:
      $d.interpolate(method='pad', $$rest): $d.ffill($$rest)
      $d.interpolate(method='ffill', $$rest): $d.ffill($$rest)
      $d.interpolate(method='bfill', $$rest): $d.bfill($$rest)
      $d.interpolate(method='backfill', $$rest): $d.bfill($$rest)
    before: df.b.interpolate(method='pad')
    after: df.b.ffill()
  - in: pandas 1.5
    why: dropna takes how or thresh, and not both
    harmless: thresh was the one that counted
    error: cannot set both the how and thresh
    rewrite: { "$d.dropna(how=$h, thresh=$t, $$rest)": "$d.dropna(thresh=$t, $$rest)" }
    before: df.dropna(how='all', thresh=3)
    after: df.dropna(thresh=3)
  - in: pandas 2.0
    why: months and years are no longer units of a length of time, and these are their mean lengths
    error: "Units? '?[MY]'?.* (is|are) (not|no longer) supported|Cannot (cast|get a common metadata divisor).*\\[[MY]\\]"
    rewrite:
      numpy.timedelta64($n, 'M'): pandas.Timedelta(days=30.436875 * $n)
      numpy.timedelta64($n, 'Y'): pandas.Timedelta(days=365.2425 * $n)
    before: (t.index - t.index[0]).to_series() / np.timedelta64(1, 'M')
    after: (t.index - t.index[0]).to_series() / pd.Timedelta(days=30.436875 * 1)
  - in: pandas 1.0
    why: times are no longer compared with a date
    error: Invalid comparison between dtype=datetime64\S* and date|Cannot compare Timestamp with datetime\.date
    rewrite: { datetime.date($$rest): pandas.Timestamp($$rest) }
    before: |
      import datetime
      t.index > datetime.date(2016, 1, 30)
    after: |
      import datetime
      t.index > pd.Timestamp(2016, 1, 30)
  - in: pandas 2.0
    why: grouping by a list of one key now gives tuples as the groups' names
    error: concatenate (tuple|str) \(not "(str|tuple)"\)|'tuple' (and|object)|and 'tuple'|not tuple
    anywhere: true
    only: { k: '^[''"]' }
    rewrite: { "$d.groupby([$k], $$rest)": "$d.groupby($k, $$rest)" }
    before: "[name + '!' for name, group in df.groupby(['k'])]"
    after: "[name + '!' for name, group in df.groupby('k')]"
  - in: pandas 3.0
    why: a group of a list of one key is asked for by a tuple
    error: ^KeyError
    when: isinstance($g.keys, list) and len($g.keys) == 1 and not isinstance($n, tuple)
    rewrite: { $g.get_group($n): "$g.get_group(($n,))" }
    before: df.groupby(['k']).get_group('x')
    after: df.groupby(['k']).get_group(('x',))
  - in: pandas 0.25
    why: labels are renamed by rename, and no longer by rename_axis
    error: Use `\.rename` to alter labels with a mapper
    rewrite: { $d.rename_axis($$rest): $d.rename($$rest) }
    before: df.rename_axis(str.upper, axis=1)
    after: df.rename(str.upper, axis=1)
  - in: pandas 2.0
    why: the parts of split text can no longer be unpacked from str
    error: "'StringMethods' object is not iterable"
    rewrite: { $s.str.split($$rest).str: "(part for _, part in $s.str.split(expand=True, $$rest).items())" }
    before: first, = df.k.str.split(' ').str
    after: first, = (part for _, part in df.k.str.split(' ', expand=True).items())
  - in: pandas 1.2
    why: a merge on a column takes no index as a key too
    loses: numbers the merged rows anew, where they kept an index
    error: Can only pass argument "(on|left_on|right_on)" OR
    rewrite:
      $f(on=$k, left_index=True, right_index=True, $$rest): $f(on=$k, $$rest)
      $f(on=$k, left_index=True, $$rest): $f(on=$k, $$rest)
      $f(on=$k, right_index=True, $$rest): $f(on=$k, $$rest)
      $f(left_on=$k, left_index=True, $$rest): $f(left_on=$k, $$rest)
      $f(right_on=$k, right_index=True, $$rest): $f(right_on=$k, $$rest)
    before: df.merge(df, on='a', left_index=True)
    after: df.merge(df, on='a')
  - in: pandas 0.19
    why: the rows of each chunk are no longer numbered from 0
    error: "^KeyError: 0\\b"
    anywhere: true
    only: { f: '^pandas\.read_(csv|table)$', rest: "^(?!.*index_col *=)" }
    rewrite: { "$f(chunksize=$n, $$rest)": "numbered_from_zero($f(chunksize=$n, $$rest))" }
    needs: |
      def numbered_from_zero(chunks):
          return (chunk.reset_index(drop=True) for chunk in chunks)
    before: |
      df.to_csv('t.csv')
      [chunk.a[0] for chunk in pd.read_csv('t.csv', chunksize=2)]
    after: |
      NEEDS
      df.to_csv('t.csv')
      [chunk.a[0] for chunk in numbered_from_zero(pd.read_csv('t.csv', chunksize=2))]
  - in: pandas 0.20
    why: reindex fills along the columns too, where it used to fill only the rows
    error: index must be monotonic increasing or decreasing
    rewrite:
      $d.reindex($i, method=$m, columns=$c): $d.reindex($i, method=$m).reindex(columns=$c)
      $d.reindex(index=$i, method=$m, columns=$c): $d.reindex(index=$i, method=$m).reindex(columns=$c)
    before: df.reindex(['p', 'z'], method='ffill', columns=['a', 'c'])
    after: df.reindex(['p', 'z'], method='ffill').reindex(columns=['a', 'c'])
  - in: Python 3.7
    why: a separator that may be empty now splits between any two characters
    silent: 2018-06-27
    error: Expected \d+ fields in line
    only: { f: '^pandas\.read_(csv|table)$', s: '^r?[''"]\\{1,2}s\*[''"]$' }
    rewrite:
      $f(sep=$s, $$rest): $f(sep=r'\s+', $$rest)
      $f(delimiter=$s, $$rest): $f(delimiter=r'\s+', $$rest)
    before: |
      open('t.txt', 'w').write('a  b\n1  2\n10 200\n')
      pd.read_table('t.txt', sep=r'\s*')
    after: |
      open('t.txt', 'w').write('a  b\n1  2\n10 200\n')
      pd.read_table('t.txt', sep=r'\s+')
