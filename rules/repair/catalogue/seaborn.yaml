setup: |
  import numpy as np
  import pandas as pd
  import matplotlib.pyplot as plt
  import seaborn as sns
  plt.close('all')
  df = pd.DataFrame({'k': list('xyxyxy'), 'a': [3.0, 1, 2, 5, 4, 7], 'b': [1.0, 2, 4, 3, 6, 5]})
entries:
  - in: seaborn 0.12
    why: x and y have to be named
    error: (plot|Grid.__init__)\(\) (takes|got multiple values for argument 'data')
    only:
      {
        f: '^seaborn\.((reg|resid|lm|joint|scatter|line|bar|point|box|boxen|violin|strip|swarm|count|cat|rel|kde)plot|JointGrid)$',
      }
    rewrite:
      $f($x, $y, $h, data=$d, $$rest): $f(x=$x, y=$y, hue=$h, data=$d, $$rest)
      $f($x, $y, $d, $$rest): $f(x=$x, y=$y, data=$d, $$rest)
      $f($x, $y, $$rest): $f(x=$x, y=$y, $$rest)
      $f($x, $$rest): $f(x=$x, $$rest)
    before: sns.regplot('a', 'b', data=df);
    after: sns.regplot(x='a', y='b', data=df);
  - in: seaborn 0.12
    why: the first argument used to be x, and is now the whole table
    silent: 2022-09-06
    error: could not convert string to float|Input data must be a pandas object|Cannot pass values for both
    only: { f: '^seaborn\.countplot$' }
    when: is_a($x, 'Series', 'ndarray', 'list')
    rewrite: { "$f($x, $$rest)": "$f(x=$x, $$rest)" }
    before: sns.countplot(df.k);
    after: sns.countplot(x=df.k);
  - in: seaborn 0.12
    why: factorplot became catplot, which draws strips unless told otherwise
    rewrite:
      seaborn.factorplot(kind=$k, $$rest): seaborn.catplot(kind=$k, $$rest)
      seaborn.factorplot($$rest): seaborn.catplot(kind='point', $$rest)
    before: sns.factorplot(x='k', y='a', data=df);
    after: sns.catplot(x='k', y='a', data=df, kind='point');
  - in: seaborn 0.12
    why: a figure's size became its height
    error: "'size'|pairplot|multiple values for keyword argument 's'"
    only: { f: '^seaborn\.(FacetGrid|PairGrid|JointGrid|lmplot|catplot|jointplot|pairplot)$' }
    rewrite: { "$f(size=$v, $$rest)": "$f(height=$v, $$rest)" }
    before: sns.FacetGrid(df, col='k', size=2);
    after: sns.FacetGrid(df, col='k', height=2);
  - in: seaborn 0.9
    why: seaborn no longer passes on pyplot, and has no separate API module
    move:
      { seaborn.plt: matplotlib.pyplot, seaborn.apionly: seaborn, seaborn.linearmodels: seaborn.regression }
    before: sns.plt.title('a');
    after: plt.title('a');
  - in: seaborn 0.11
    why: lvplot became boxenplot
    move: { seaborn.lvplot: seaborn.boxenplot }
    before: sns.lvplot(x='k', y='a', data=df);
    after: sns.boxenplot(x='k', y='a', data=df);
  - in: seaborn 0.8
    why: offset_spines is gone, and despine takes the offset
    rewrite:
      seaborn.offset_spines(): seaborn.despine(top=False, right=False, offset=10)
      seaborn.offset_spines($o, $$rest): seaborn.despine(top=False, right=False, offset=$o, $$rest)
      seaborn.offset_spines(offset=$o, $$rest): seaborn.despine(top=False, right=False, offset=$o, $$rest)
      seaborn.offset_spines($$rest): seaborn.despine(top=False, right=False, offset=10, $$rest)
    before: sns.offset_spines()
    after: sns.despine(top=False, right=False, offset=10)
  - in: seaborn 0.9
    why: corrplot is gone
    rewrite:
      {
        "seaborn.corrplot($d, $$rest)": "seaborn.heatmap(pandas.DataFrame($d).corr(numeric_only=True), annot=True, center=0)",
      }
    before: sns.corrplot(df);
    after: sns.heatmap(pd.DataFrame(df).corr(numeric_only=True), annot=True, center=0);
  - in: seaborn 0.9
    why: axlabel is gone
    rewrite: { "seaborn.axlabel($x, $y)": "matplotlib.pyplot.gca().set(xlabel=$x, ylabel=$y)" }
    before: sns.axlabel('a', 'b');
    after: plt.gca().set(xlabel='a', ylabel='b');
  - in: seaborn 0.11
    why: a joint plot no longer annotates itself with a statistic
    error: stat_func|'JointGrid' object has no attribute 'annotate'
    rewrite:
      $f(stat_func=$v, $$rest): $f($$rest)
      $g = $g.annotate($$rest): ""
      $g.annotate($$rest): ""
    before: sns.jointplot(x='a', y='b', data=df, stat_func=None);
    after: sns.jointplot(x='a', y='b', data=df);
  - in: seaborn 0.11
    why: a density of two variables takes them as x and y
    rewrite: { "seaborn.kdeplot(data=$x, data2=$y, $$rest)": "seaborn.kdeplot(x=$x, y=$y, $$rest)" }
    error: data2
    before: sns.kdeplot(data=df.a, data2=df.b);
    after: sns.kdeplot(x=df.a, y=df.b);
  - in: seaborn 0.6
    why: the order of categories is order
    error: x_order
    rewrite: { "$f(x_order=$v, $$rest)": "$f(order=$v, $$rest)" }
    before: sns.barplot(x='k', y='a', data=df, x_order=['y', 'x']);
    after: sns.barplot(x='k', y='a', data=df, order=['y', 'x']);
  - in: seaborn 0.6
    why: several colours are a palette
    error: Invalid RGBA argument|not a valid (color|value for color)|RGBA sequence should have
    only: { f: '^seaborn\.(box|violin|bar|count)plot$' }
    rewrite: { "$f(color=$v, $$rest)": "$f(palette=$v, $$rest)" }
    before: sns.violinplot(data=df[['a', 'b']], color='pastel');
    after: sns.violinplot(data=df[['a', 'b']], palette='pastel');
  - in: seaborn 0.11
    why: a swarm's split became dodge
    error: "'split'"
    only: { f: '^seaborn\.(strip|swarm)plot$' }
    rewrite: { "$f(split=$v, $$rest)": "$f(dodge=$v, $$rest)" }
    before: sns.stripplot(x='k', y='a', hue='k', data=df, split=True);
    after: sns.stripplot(x='k', y='a', hue='k', data=df, dodge=True);
  - in: seaborn 0.10
    why: tsplot is gone, and lineplot draws a mean with its interval
    only: { rest: "^((, )?(color|ax|marker|linestyle|alpha)=[^,]*)*$" }
    rewrite:
      seaborn.tsplot(data=$d, time=$t, unit=$u, condition=$c, value=$v, $$rest): seaborn.lineplot(data=$d, x=$t, hue=$c, y=$v, errorbar=('ci', 68), $$rest)
      seaborn.tsplot($d, time=$t, unit=$u, condition=$c, value=$v, $$rest): seaborn.lineplot($d, x=$t, hue=$c, y=$v, errorbar=('ci', 68), $$rest)
      seaborn.tsplot(data=$d, $$rest): seaborn.lineplot(pandas.DataFrame(numpy.atleast_2d($d)).melt(), x='variable', y='value', errorbar=('ci', 68), $$rest)
      seaborn.tsplot($d, $$rest): seaborn.lineplot(pandas.DataFrame(numpy.atleast_2d($d)).melt(), x='variable', y='value', errorbar=('ci', 68), $$rest)
    before: sns.tsplot(np.eye(3));
    after: sns.lineplot(pd.DataFrame(np.atleast_2d(np.eye(3))).melt(), x='variable', y='value', errorbar=('ci', 68));
