setup: |
  import numpy as np
  import pandas as pd
  import matplotlib.pyplot as plt
  import seaborn as sns
  plt.close('all')
  df = pd.DataFrame({'k': list('xyxyxy'), 'a': [3.0, 1, 2, 5, 4, 7], 'b': [1.0, 2, 4, 3, 6, 5]})
entries:
  - in: seaborn 0.6
    why: a violin plot took the values, their groups, and what to draw inside
    error: violinplot\(\) takes
    only: { f: '^seaborn\.violinplot$', i: '^[''"](box|sticks?|points?)[''"]$', rest: '^(?!.*\bdata *=)' }
    rewrite:
      $f($v, $g, $i, order=$o, $$rest): $f(y=$v, x=$g, inner=$i, order=$o, $$rest)
      $f($v, $g, $i, $$rest): $f(y=$v, x=$g, inner=$i, order=sorted(set($g)), $$rest)
    before: sns.violinplot(df.a, df.k, 'points');
    after: sns.violinplot(y=df.a, x=df.k, inner='points', order=sorted(set(df.k)));
  - in: seaborn 0.6
    why: a violin or a box plot took the values and their groups, and drew them upright
    error: groupby|(box|violin)plot\(\) got multiple values
    only: { f: '^seaborn\.(box|violin)plot$' }
    rewrite: { "$f($v, groupby=$g, $$rest)": "$f(y=$v, x=$g, $$rest)" }
    before: sns.boxplot(df.a, groupby=df.k);
    after: sns.boxplot(y=df.a, x=df.k);
  - in: seaborn 0.6
    why: a violin or a box plot no longer takes its positions, so the groups stand side by side
    loses: draws the groups at 0, 1, 2 and so on
    error: "'positions'"
    only: { f: '^seaborn\.(box|violin)plot$' }
    rewrite: { "$f(positions=$p, $$rest)": $f($$rest) }
    before: sns.violinplot(x=df.k, y=df.a, positions=[1, 2]);
    after: sns.violinplot(x=df.k, y=df.a);
  - in: seaborn 0.12
    why: x and y have to be named, and the table after them
    error: (plot|Grid.__init__)\(\) (takes|got multiple values for argument 'data')
    only:
      f: '^seaborn\.((reg|resid|lm|joint)plot|JointGrid)$'
      j: '^seaborn\.jointplot$'
      l: '^seaborn\.lmplot$'
    rewrite:
      $j($x, $y, $d, $k, $$rest): $j(x=$x, y=$y, data=$d, kind=$k, $$rest)
      $l($x, $y, $d, $h, $$rest): $l(x=$x, y=$y, data=$d, hue=$h, $$rest)
      $f($x, $y, $d, $$rest): $f(x=$x, y=$y, data=$d, $$rest)
      $f($x, $y, $$rest): $f(x=$x, y=$y, $$rest)
      $f($x, $$rest): $f(x=$x, $$rest)
    before: sns.regplot('a', 'b', df);
    after: sns.regplot(x='a', y='b', data=df);
  - in: seaborn 0.12
    why: x and y have to be named, and the hue after them
    error: plot\(\) (takes|got multiple values for argument 'data')
    only:
      f: '^seaborn\.(scatter|line|bar|point|box|boxen|violin|strip|swarm|count|cat|rel|kde)plot$'
      c: '^seaborn\.(bar|point|box|boxen|violin|strip|swarm|count|cat)plot$'
      k: '^seaborn\.kdeplot$'
    rewrite:
      $k($x, $y, $s, $$rest): $k(x=$x, y=$y, fill=$s, $$rest)
      $c($x, $y, $h, $d, $$rest): $c(x=$x, y=$y, hue=$h, data=$d, $$rest)
      $f($x, $y, $h, $$rest): $f(x=$x, y=$y, hue=$h, $$rest)
      $f($x, $y, $$rest): $f(x=$x, y=$y, $$rest)
      $f($x, $$rest): $f(x=$x, $$rest)
    before: sns.scatterplot(df.a, df.b, df.k);
    after: sns.scatterplot(x=df.a, y=df.b, hue=df.k);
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
  - in: seaborn 0.8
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
    loses: no longer tests the correlations, or marks the significant ones with stars
    rewrite:
      seaborn.corrplot($d, method=$m, ax=$a, $$rest): seaborn.heatmap(pandas.DataFrame($d).corr($m, numeric_only=True), annot=True, center=0, ax=$a)
      seaborn.corrplot($d, method=$m, $$rest): seaborn.heatmap(pandas.DataFrame($d).corr($m, numeric_only=True), annot=True, center=0)
      seaborn.corrplot($d, ax=$a, $$rest): seaborn.heatmap(pandas.DataFrame($d).corr(numeric_only=True), annot=True, center=0, ax=$a)
      seaborn.corrplot($d, $$rest): seaborn.heatmap(pandas.DataFrame($d).corr(numeric_only=True), annot=True, center=0)
    before: sns.corrplot(df);
    after: sns.heatmap(pd.DataFrame(df).corr(numeric_only=True), annot=True, center=0);
  - in: seaborn 0.9
    why: axlabel is gone
    rewrite: { "seaborn.axlabel($x, $y)": "matplotlib.pyplot.gca().set(xlabel=$x, ylabel=$y)" }
    before: sns.axlabel('a', 'b');
    after: plt.gca().set(xlabel='a', ylabel='b');
  - in: seaborn 0.11
    why: a joint plot shows no statistic, so there is none to switch off
    error: stat_func
    rewrite: { "$f(stat_func=None, $$rest)": $f($$rest) }
    before: sns.jointplot(x='a', y='b', data=df, stat_func=None);
    after: sns.jointplot(x='a', y='b', data=df);
  - in: seaborn 0.11
    why: a joint plot no longer annotates itself with a statistic
    error: stat_func|'JointGrid' object has no attribute 'annotate'
    only: { rest: '^(?!.*\bxy *=)', s: '^(?![''"])' }
    rewrite:
      $f(stat_func=$s, $$rest): annotate_joint($f($$rest), $s)
      $g.annotate($s, $$rest): annotate_joint($g, $s, $$rest)
      $g.annotate(func=$s, $$rest): annotate_joint($g, $s, $$rest)
    needs: |
      def annotate_joint(grid, func, template=None, stat=None, loc='best', **options):
          """Writes a statistic of x and y on a joint plot, as JointGrid.annotate did."""
          import numpy
          known = ~(numpy.isnan(grid.x) | numpy.isnan(grid.y))
          result = func(grid.x[known], grid.y[known])
          val, p = (result, None) if numpy.isscalar(result) else result
          template = template or '{stat} = {val:.2g}' + ('' if p is None else '; p = {p:.2g}')
          text = template.format(stat=stat or func.__name__, val=val, p=p)
          blank, = grid.ax_joint.plot([], [], linestyle='')
          grid.ax_joint.legend([blank], [text], loc=loc, **options)
          blank.remove()
          return grid
    before: |
      from scipy.stats import pearsonr
      sns.JointGrid(x='a', y='b', data=df).annotate(pearsonr);
    after: |
      from scipy.stats import pearsonr
      NEEDS
      annotate_joint(sns.JointGrid(x='a', y='b', data=df), pearsonr);
  - in: seaborn 0.12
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
  - in: seaborn 0.12
    why: a swarm's split became dodge
    error: "'split'"
    only: { f: '^seaborn\.(strip|swarm)plot$' }
    rewrite: { "$f(split=$v, $$rest)": "$f(dodge=$v, $$rest)" }
    before: sns.stripplot(x='k', y='a', hue='k', data=df, split=True);
    after: sns.stripplot(x='k', y='a', hue='k', data=df, dodge=True);
  - in: seaborn 0.10
    why: tsplot is gone, and lineplot draws a mean with its interval
    harmless: each row is one unit at one time
    only: { rest: "^((, )?(color|ax|marker|linestyle|alpha)=[^,]*)*$" }
    rewrite:
      seaborn.tsplot(data=$d, time=$t, unit=$u, condition=$c, value=$v, $$rest): seaborn.lineplot(data=$d, x=$t, hue=$c, y=$v, errorbar=('ci', 68), $$rest)
      seaborn.tsplot($d, time=$t, unit=$u, condition=$c, value=$v, $$rest): seaborn.lineplot($d, x=$t, hue=$c, y=$v, errorbar=('ci', 68), $$rest)
      seaborn.tsplot(data=$d, $$rest): seaborn.lineplot(pandas.DataFrame(numpy.atleast_2d($d)).melt(), x='variable', y='value', errorbar=('ci', 68), $$rest)
      seaborn.tsplot($d, $$rest): seaborn.lineplot(pandas.DataFrame(numpy.atleast_2d($d)).melt(), x='variable', y='value', errorbar=('ci', 68), $$rest)
    before: sns.tsplot(np.eye(3));
    after: sns.lineplot(pd.DataFrame(np.atleast_2d(np.eye(3))).melt(), x='variable', y='value', errorbar=('ci', 68));
  - in: seaborn 0.13
    why: the table is not given when the values are, since their lengths now have to agree
    harmless: nothing was read from the table
    error: Length of \w+ vectors must match length of `data`
    only: { x: '^(?![''"])', y: '^(?![''"])', rest: "^(?!.*\\b(hue|x|y) *= *['\"])" }
    rewrite:
      $f(x=$x, y=$y, data=$d, $$rest): $f(x=$x, y=$y, $$rest)
      $f(x=$x, data=$d, $$rest): $f(x=$x, $$rest)
    before: sns.barplot(x=['a', 'b'], y=[1, 2], data=df);
    after: sns.barplot(x=['a', 'b'], y=[1, 2]);
  - in: seaborn 0.13
    why: a palette with no hue is looked up by the categories as text
    error: The palette dictionary is missing keys
    only: { rest: '^(?!.*\bhue *=)' }
    rewrite:
      $f(x=$x, palette=$p, $$rest): $f(x=$x, hue=$x, palette=$p, legend=False, $$rest)
    before: "sns.boxplot(x=[0, 1], y=[1, 2], palette={0: 'r', 1: 'g'});"
    after: "sns.boxplot(x=[0, 1], y=[1, 2], palette={0: 'r', 1: 'g'}, hue=[0, 1], legend=False);"
  - in: seaborn 0.11
    why: a heat map no longer converts objects to numbers
    error: Image data of dtype object cannot be converted|ufunc 'isnan' not supported
    only: { d: '^(?!.*astype\(float\)$)' }
    rewrite: { "seaborn.heatmap($d, $$rest)": "seaborn.heatmap($d.astype(float), $$rest)" }
    before: sns.heatmap(df[['a', 'b']].astype(object));
    after: sns.heatmap(df[['a', 'b']].astype(object).astype(float));
  - in: seaborn 0.11
    why: the density of one variable no longer ignores the settings for two
    error: Line2D\.set\(\) got an unexpected keyword argument '(cmap|n_levels|shade_lowest)'
    only: { f: '^seaborn\.kdeplot$', rest: '^(?!.*\by *=)' }
    harmless: the density of one variable never used them
    rewrite:
      $f(cmap=$v, $$rest): $f($$rest)
      $f(n_levels=$v, $$rest): $f($$rest)
    before: sns.kdeplot(df.a, cmap='Reds');
    after: sns.kdeplot(df.a);
  - in: seaborn 0.11
    why: the kind of a joint plot is spelled exactly, where its start used to be enough
    error: The value for `kind` must be one of
    only: { key: ^kind$ }
    strings: { '^(reg|hex|kde|resid)\w+$': $1 }
    before: sns.jointplot(x='a', y='b', data=df, kind='hexbin');
    after: sns.jointplot(x='a', y='b', data=df, kind='hex');
  - in: seaborn 0.13
    why: with a hue, the legend's labels are its levels, and no other can be given
    harmless: the legend still names each level
    error: legend_artist\(\) got multiple values for keyword argument 'label'
    rewrite: { "$f(label=$v, $$rest)": $f($$rest) }
    before: sns.countplot(x='k', hue='a', data=df, label='Count');
    after: sns.countplot(x='k', hue='a', data=df);
