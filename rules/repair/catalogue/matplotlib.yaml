setup: |
  import numpy as np
  import matplotlib
  import matplotlib.pyplot as plt
  from matplotlib import cm, mlab
  plt.close('all')
  x = np.arange(1.0, 4.0)
  fig, ax = plt.subplots()
entries:
  - in: Matplotlib 3.8
    why: the styles taken from seaborn are named for the version they came from
    error: not a valid package style|not found in the style library
    strings: { "^seaborn(-(?!v0_8).*)?$": seaborn-v0_8$1 }
    before: plt.style.use('seaborn-whitegrid')
    after: plt.style.use('seaborn-v0_8-whitegrid')
  - in: Matplotlib 3.2
    why: a histogram's normed became density
    error: normed
    only: { f: "(hist|hist2d|plot|map)$" }
    rewrite: { "$f(normed=$v, $$rest)": "$f(density=$v, $$rest)" }
    before: plt.hist(x, normed=True)[0]
    after: plt.hist(x, density=True)[0]
  - in: Matplotlib 3.2
    why: normed became density, in keywords that are passed on too
    error: "'normed'"
    anywhere: true
    strings: { ^normed$: density }
    rewrite: { "dict(normed=$v, $$rest)": "dict(density=$v, $$rest)" }
    before: |
      style = dict(normed=True, bins=2)
      plt.hist(x, **style)[0]
    after: |
      style = dict(density=True, bins=2)
      plt.hist(x, **style)[0]
  - in: Matplotlib 3.6
    why: gca makes no axes to order, and add_subplot does
    error: gca\(\) (got an unexpected|takes)
    rewrite:
      matplotlib.pyplot.gca(projection=$p, $$rest): matplotlib.pyplot.subplot(projection=$p, $$rest)
      matplotlib.pyplot.gca(polar=$p, $$rest): matplotlib.pyplot.subplot(polar=$p, $$rest)
      $f.gca(projection=$p, $$rest): $f.add_subplot(projection=$p, $$rest)
      $f.gca(polar=$p, $$rest): $f.add_subplot(polar=$p, $$rest)
    before: plt.figure().gca(projection='polar').name
    after: plt.figure().add_subplot(projection='polar').name
  - in: Matplotlib 3.7
    why: Axes3D no longer adds itself to its figure, which stays empty
    silent: 2023-02-13
    rewrite: { mpl_toolkits.mplot3d.Axes3D($f): "$f.add_axes((0, 0, 1, 1), projection='3d')" }
    before: |
      from mpl_toolkits.mplot3d import Axes3D
      Axes3D(fig).name
    after: |
      from mpl_toolkits.mplot3d import Axes3D
      fig.add_axes((0, 0, 1, 1), projection='3d').name
  - in: Matplotlib 3.4
    why: axes() used to give the axes that were there, and now covers them with new ones
    silent: 2021-03-26
    when: has_one_place(plt.gcf())
    shows: len(plt.gcf().axes) > 1
    rewrite: { matplotlib.pyplot.axes(): matplotlib.pyplot.gca() }
    before: |
      plt.plot(x)
      plt.axes().set_aspect('equal')
    after: |
      plt.plot(x)
      plt.gca().set_aspect('equal')
  - in: Matplotlib 3.4
    why: add_subplot used to give the axes that were at that place, and now covers them with new ones
    silent: 2021-03-26
    only: { f: '^\w+$', rest: '^(\d{3}|[\w +-]+, [\w +-]+, [\w +-]+)$' }
    when: is_a($f, 'Figure') and $f is plt.gcf() and $result.name == 'rectilinear'
    shows: sum(each.get_subplotspec() == $result.get_subplotspec() for each in $f.axes) > 1
    rewrite: { $f.add_subplot($$rest): matplotlib.pyplot.subplot($$rest) }
    before: |
      fig, ax = plt.subplots()
      fig.add_subplot(111).plot(x);
    after: |
      fig, ax = plt.subplots()
      plt.subplot(111).plot(x);
  - in: Matplotlib 2.0
    why: a bar used to start at its position, and is now centred on it
    silent: 2017-01-17
    only: { m: ^barh?$, rest: '^(?![^]*(align|\*\*))' }
    when: is_a($a, 'Axes') or getattr($a, '__name__', '').endswith(('pyplot', 'pylab'))
    rewrite: { $a.$m($$rest): "$a.$m(align='edge', $$rest)" }
    before: ax.bar(x, x);
    after: ax.bar(x, x, align='edge');
  - in: Matplotlib 3.8
    why: the axes of a 3D plot lost their w_
    rewrite: { $a.w_xaxis: $a.xaxis, $a.w_yaxis: $a.yaxis, $a.w_zaxis: $a.zaxis }
    before: |
      import mpl_toolkits.mplot3d
      fig.add_subplot(111, projection='3d').w_xaxis.set_ticklabels([]);
    after: |
      import mpl_toolkits.mplot3d
      fig.add_subplot(111, projection='3d').xaxis.set_ticklabels([]);
  - in: Matplotlib 3.0
    why: plots are always held, so there is nothing to switch
    harmless: holding is what happens anyway
    error: hold\b
    only: { v: "^(True|1|.on.)$" }
    rewrite:
      matplotlib.pyplot.hold(): ""
      matplotlib.pyplot.hold($v): ""
      $a.hold(): ""
      $a.hold($v): ""
      $f(hold=$v, $$rest): $f($$rest)
    before: |
      plt.hold(True)
      len(plt.plot(x))
    after: len(plt.plot(x))
  - in: Matplotlib 3.0
    why: holding cannot be switched off
    loses: no longer clears the axes before each plot
    error: hold\b
    only: { v: "^(?!(True|1|.on.)$)" }
    rewrite:
      matplotlib.pyplot.hold($v): ""
      $a.hold($v): ""
      $f(hold=$v, $$rest): $f($$rest)
    before: |
      plt.hold(False)
      len(plt.plot(x))
    after: len(plt.plot(x))
  - in: Matplotlib 2.2
    why: an axes' background is its facecolor
    rewrite:
      $a.set_axis_bgcolor($c): $a.set_facecolor($c)
      $a.get_axis_bgcolor(): $a.get_facecolor()
      $f(axisbg=$c, $$rest): $f(facecolor=$c, $$rest)
    before: ax.set_axis_bgcolor('red')
    after: ax.set_facecolor('red')
  - in: Matplotlib 2.2
    why: the cycle of colours is one of properties
    error: color_cycle
    rewrite:
      $a.set_color_cycle($c): $a.set_prop_cycle(color=$c)
      $r['axes.color_cycle'] = $c: $r['axes.prop_cycle'] = matplotlib.pyplot.cycler(color=$c)
      $r['axes.color_cycle']: $r['axes.prop_cycle'].by_key()['color']
      $f('axes', color_cycle=$c, $$rest): $f('axes', prop_cycle=matplotlib.pyplot.cycler(color=$c), $$rest)
    before: plt.rcParams['axes.color_cycle'] = ['r', 'g']
    after: plt.rcParams['axes.prop_cycle'] = plt.cycler(color=['r', 'g'])
  - in: Matplotlib 3.8
    why: the next colour is asked for, and not taken from the cycler
    error: prop_cycler|color_cycle
    rewrite:
      next($a._get_lines.prop_cycler)['color']: $a._get_lines.get_next_color()
      next($a._get_lines.color_cycle): $a._get_lines.get_next_color()
    before: len(next(ax._get_lines.prop_cycler)['color']) > 0
    after: len(ax._get_lines.get_next_color()) > 0
  - in: Matplotlib 3.9
    why: get_cmap is only in pyplot
    move:
      {
        matplotlib.cm.get_cmap: matplotlib.pyplot.get_cmap,
        matplotlib.pyplot.cm.get_cmap: matplotlib.pyplot.get_cmap,
      }
    before: plt.cm.get_cmap('Blues', 4).N
    after: plt.get_cmap('Blues', 4).N
  - in: Matplotlib 3.9
    why: a colour map is registered with matplotlib.colormaps
    harmless: only the function changes
    error: register_cmap
    only: { f: register_cmap$ }
    rewrite:
      $f(cmap=$c, $$rest): matplotlib.colormaps.register($c, force=True, $$rest)
      $f($n, $c): matplotlib.colormaps.register($c, name=$n, force=True)
    before: plt.register_cmap(name='mine', cmap=cm.Blues)
    after: matplotlib.colormaps.register(cm.Blues, force=True, name='mine')
  - in: Matplotlib 2.2
    why: the colour maps spectral and Vega were renamed
    error: "'(spectral|Vega\\d+\\w?)(_r)?'"
    anywhere: true
    move:
      {
        matplotlib.cm.spectral: matplotlib.cm.nipy_spectral,
        matplotlib.pyplot.cm.spectral: matplotlib.pyplot.cm.nipy_spectral,
      }
    strings: { "^spectral(_r)?$": nipy_spectral$1, '^Vega(\d+.*)$': tab$1 }
    before: plt.cm.spectral.N
    after: plt.cm.nipy_spectral.N
  - in: Matplotlib 3.1
    why: normpdf is gone
    rewrite:
      {
        "matplotlib.mlab.normpdf($x, $m, $s)": "numpy.exp(-0.5 * (($x - $m) / $s) ** 2) / ($s * numpy.sqrt(2 * numpy.pi))",
      }
    before: mlab.normpdf(x, 0, 2)
    after: np.exp(-0.5 * ((x - 0) / 2) ** 2) / (2 * np.sqrt(2 * np.pi))
  - in: Matplotlib 3.1
    why: bivariate_normal is gone
    rewrite:
      matplotlib.mlab.bivariate_normal($x, $y, $a, $b, $c, $d): numpy.exp(-0.5 * ((($x - $c) / $a) ** 2 + (($y - $d) / $b) ** 2)) / (2 * numpy.pi * $a * $b)
      matplotlib.mlab.bivariate_normal($x, $y): numpy.exp(-0.5 * ($x ** 2 + $y ** 2)) / (2 * numpy.pi)
    before: mlab.bivariate_normal(x, x)
    after: np.exp(-0.5 * (x ** 2 + x ** 2)) / (2 * np.pi)
  - in: Matplotlib 3.1
    why: mlab's numerical helpers are gone
    rewrite:
      matplotlib.mlab.find($c): numpy.flatnonzero($c)
      matplotlib.mlab.prctile($x, $p): numpy.percentile($x, $p)
      matplotlib.mlab.frange($a, $b, $h): numpy.arange($a, $b + $h / 2, $h)
      matplotlib.mlab.rms_flat($x): numpy.sqrt(numpy.mean(numpy.abs($x) ** 2))
    before: mlab.find(x > 1)
    after: np.flatnonzero(x > 1)
  - in: Matplotlib 3.5
    why: a scale's base and subs no longer name their axis
    error: unexpected keyword argument '(base|subs|nonpos|linthresh)[xy]'
    rewrite:
      $f(basex=$a, basey=$a, $$rest): $f(base=$a, $$rest)
      $f(basex=$v, $$rest): $f(base=$v, $$rest)
      $f(basey=$v, $$rest): $f(base=$v, $$rest)
      $f(subsx=$v, $$rest): $f(subs=$v, $$rest)
      $f(subsy=$v, $$rest): $f(subs=$v, $$rest)
      $f(nonposx=$v, $$rest): $f(nonpositive=$v, $$rest)
      $f(nonposy=$v, $$rest): $f(nonpositive=$v, $$rest)
      $f(linthreshx=$v, $$rest): $f(linthresh=$v, $$rest)
      $f(linthreshy=$v, $$rest): $f(linthresh=$v, $$rest)
    before: ax.set_yscale('log', basey=2)
    after: ax.set_yscale('log', base=2)
  - in: Matplotlib 3.7
    why: grid's b became visible
    error: grid_b is not recognized|unexpected keyword argument '(grid_)?b'
    rewrite: { "$f(b=$v, $$rest)": "$f(visible=$v, $$rest)" }
    before: ax.grid(b=True)
    after: ax.grid(visible=True)
  - in: Matplotlib 3.5
    why: an annotation's s became its text
    error: annotate\(\) missing 1 required positional argument
    rewrite: { "$f(s=$v, $$rest)": "$f(text=$v, $$rest)" }
    before: ax.annotate(s='a', xy=(0, 0)).get_text()
    after: ax.annotate(text='a', xy=(0, 0)).get_text()
  - in: Matplotlib 3.0
    why: a bar's left became its x
    error: barh?\(\) missing 1 required positional argument
    rewrite:
      $a.bar(left=$v, $$rest): $a.bar(x=$v, $$rest)
      $a.barh(bottom=$v, $$rest): $a.barh(y=$v, $$rest)
    before: len(ax.bar(left=x, height=x))
    after: len(ax.bar(x=x, height=x))
  - in: Matplotlib 3.8
    why: stem always draws a collection of lines
    harmless: the same lines are drawn
    rewrite: { "$f(use_line_collection=$v, $$rest)": $f($$rest) }
    before: len(ax.stem(x, use_line_collection=True))
    after: len(ax.stem(x))
  - in: Matplotlib 3.8
    why: a tick's label became label1
    error: Tick' object has no attribute 'label'
    rewrite: { $t.label: $t.label1 }
    before: ax.xaxis.get_major_ticks()[0].label.set_fontsize(8)
    after: ax.xaxis.get_major_ticks()[0].label1.set_fontsize(8)
  - in: Matplotlib 3.9
    why: legendHandles became legend_handles
    rewrite: { $l.legendHandles: $l.legend_handles }
    before: len(ax.legend(ax.plot(x), ['a']).legendHandles)
    after: len(ax.legend(ax.plot(x), ['a']).legend_handles)
  - in: Matplotlib 3.6
    why: a window's title is set through its manager
    rewrite: { $f.canvas.set_window_title($t): $f.canvas.manager.set_window_title($t) }
    before: plt.figure().canvas.set_window_title('a')
    after: plt.figure().canvas.manager.set_window_title('a')
  - in: Matplotlib 3.8
    why: a patch's angle has to be named
    error: (Ellipse|Rectangle|Arc).__init__\(\) takes
    only: { f: (Ellipse|Rectangle|Arc)$ }
    rewrite: { "$f($p, $w, $h, $a, $$rest)": "$f($p, $w, $h, angle=$a, $$rest)" }
    before: matplotlib.patches.Ellipse((0, 0), 1, 2, 30).angle
    after: matplotlib.patches.Ellipse((0, 0), 1, 2, angle=30).angle
  - in: Matplotlib 3.5
    why: tight_layout's pad has to be named
    error: tight_layout\(\) takes
    rewrite: { $f.tight_layout($p): $f.tight_layout(pad=$p) }
    before: plt.tight_layout(1)
    after: plt.tight_layout(pad=1)
  - in: Matplotlib 3.5
    why: a subplot's place is a number, and not text
    error: Single argument to subplot must be a three-digit integer
    only: { f: subplot$ }
    rewrite: { "$f($n, $$rest)": "$f(int($n), $$rest)" }
    before: plt.subplot('121');
    after: plt.subplot(int('121'));
  - in: Matplotlib 3.8
    why: a colour bar for a mappable that is drawn nowhere needs its axes
    error: Unable to determine Axes to steal space
    only: { f: colorbar$ }
    rewrite: { $f($$rest): "$f(ax=matplotlib.pyplot.gca(), $$rest)" }
    before: |
      m = cm.ScalarMappable()
      m.set_array(x)
      plt.colorbar(m);
    after: |
      m = cm.ScalarMappable()
      m.set_array(x)
      plt.colorbar(m, ax=plt.gca());
  - in: Matplotlib 3.3
    why: a colour bar's limits are those of what it shows
    error: "'Colorbar' object has no attribute 'set_(clim|cmap|norm)'"
    only: { m: ^set_(clim|cmap|norm)$ }
    rewrite: { $c.$m($$rest): $c.mappable.$m($$rest) }
    before: plt.colorbar(ax.imshow([x])).set_clim(0, 1)
    after: plt.colorbar(ax.imshow([x])).mappable.set_clim(0, 1)
  - in: Matplotlib 3.3
    why: an image's origin is upper or lower
    harmless: anything but 'upper' meant 'lower'
    error: not a valid value for origin
    rewrite: { "$f(origin=$o, $$rest)": "$f(origin='lower', $$rest)" }
    before: ax.imshow([x], origin='low').origin
    after: ax.imshow([x], origin='lower').origin
  - in: Matplotlib 3.3
    why: steps are a style of drawing, and not of line
    error: "'steps[\\w-]*' is not a valid value for ls"
    only: { v: steps }
    rewrite:
      $f(linestyle=$v, $$rest): $f(drawstyle=$v, $$rest)
      $f(ls=$v, $$rest): $f(drawstyle=$v, $$rest)
    before: len(ax.plot(x, linestyle='steps'))
    after: len(ax.plot(x, drawstyle='steps'))
  - in: Matplotlib 3.4
    why: a colour of one letter is in lower case, and no edge is 'none'
    error: "Invalid RGBA argument: ''|not a valid (color|value for color)|Expected 2-dimensional array, got 1"
    rewrite:
      $f(edgecolor='', $$rest): $f(edgecolor='none', $$rest)
      $f(edgecolors='', $$rest): $f(edgecolors='none', $$rest)
      $f(facecolors='', $$rest): $f(facecolors='none', $$rest)
      $f(c='', $$rest): $f(c='none', $$rest)
    before: ax.scatter(x, x, edgecolors='');
    after: ax.scatter(x, x, edgecolors='none');
  - in: Matplotlib 3.3
    why: savefig no longer takes what it used to ignore
    harmless: none of them changed what is drawn
    error: print_\w+\(\) got an unexpected keyword argument
    only: { f: savefig$ }
    rewrite:
      $f(papertype=$v, $$rest): $f($$rest)
      $f(frameon=$v, $$rest): $f($$rest)
      $f(figsize=$v, $$rest): $f($$rest)
      $f(quality=$v, $$rest): $f(pil_kwargs=dict(quality=$v), $$rest)
      $f(bbox=$v, $$rest): $f($$rest)
    before: fig.savefig('a.png', figsize=(2, 2))
    after: fig.savefig('a.png')
  - in: Matplotlib 3.3
    why: this setting is gone
    harmless: none of them changed the data that is drawn
    error: is not a valid (rc parameter|value for rcParam)
    only:
      {
        k: 'text\.latex\.unicode|axes\.hold|savefig\.frameon|text\.fontsize|backend\.qt|verbose\.|examples\.directory',
      }
    rewrite: { "$r[$k] = $v": "" }
    before: |
      plt.rcParams['text.latex.unicode'] = True
      x
    after: x
  - in: Matplotlib 3.11
    why: plot takes dates itself
    rewrite:
      $a.plot_date($x, $y): $a.plot($x, $y, 'o')
      $a.plot_date($x, $y, fmt=$f, $$rest): $a.plot($x, $y, $f, $$rest)
      $a.plot_date($$rest): $a.plot($$rest)
    before: len(ax.plot_date(x, x))
    after: len(ax.plot(x, x, 'o'))
  - in: Matplotlib 3.1
    why: box-forced became box
    error: box-forced
    strings: { ^box-forced$: box }
    before: ax.set_adjustable('box-forced')
    after: ax.set_adjustable('box')
  - in: Matplotlib 3.6
    why: axes_grid became axes_grid1
    move: { mpl_toolkits.axes_grid: mpl_toolkits.axes_grid1 }
    before: from mpl_toolkits.axes_grid.inset_locator import inset_axes
    after: from mpl_toolkits.axes_grid1.inset_locator import inset_axes
  - in: Matplotlib 2.0
    why: a legend's place has to be named
    error: legend\(\) takes|Invalid arguments to legend
    only: { f: legend$ }
    rewrite: { "$f($h, $l, $p, $$rest)": "$f($h, $l, loc=$p, $$rest)" }
    before: ax.legend(ax.plot(x), ['a'], 'best');
    after: ax.legend(ax.plot(x), ['a'], loc='best');
  - in: Matplotlib 3.6
    why: a number is no longer read from text
    error: rotation must be 'vertical'|alpha must be numeric
    only: { v: '^[''"]-?[\d.]+[''"]$' }
    rewrite:
      $f(rotation=$v, $$rest): $f(rotation=float($v), $$rest)
      $f(alpha=$v, $$rest): $f(alpha=float($v), $$rest)
    before: plt.xticks(rotation='90');
    after: plt.xticks(rotation=float('90'));
  - in: Matplotlib 3.3
    why: the width of a line is no longer read from text
    error: Unable to cast Python instance|must be real number, not str|Invalid type.*str|incompatible function arguments
    anywhere: true
    only: { v: '^[''"][\d.]+[''"]$' }
    rewrite:
      $f(linewidths=$v, $$rest): $f(linewidths=float($v), $$rest)
      $f(linewidth=$v, $$rest): $f(linewidth=float($v), $$rest)
      $f(lw=$v, $$rest): $f(lw=float($v), $$rest)
    before: plt.figure().gca().scatter(x, x, linewidths='1').figure.savefig('a.png')
    after: plt.figure().gca().scatter(x, x, linewidths=float('1')).figure.savefig('a.png')
  - in: Matplotlib 2.0
    why: a marker is no longer a style of line
    harmless: the marker that is named took its place
    error: "'[*o+xsd^.]' is not a valid value for ls"
    only: { v: '^[''"][*o+xsd^.][''"]$' }
    rewrite:
      $f(ls=$v, marker=$m, $$rest): $f(ls='', marker=$m, $$rest)
      $f(ls=$v, $$rest): $f(marker=$v, ls='', $$rest)
      $f(linestyle=$v, $$rest): $f(marker=$v, linestyle='', $$rest)
    before: len(ax.plot(x, ls='*'))
    after: len(ax.plot(x, marker='*', ls=''))
  - in: Pillow 10.0
    why: ANTIALIAS became LANCZOS
    move: { PIL.Image.ANTIALIAS: PIL.Image.LANCZOS }
    before: |
      from PIL import Image
      int(Image.ANTIALIAS)
    after: |
      from PIL import Image
      int(Image.LANCZOS)
  - in: Matplotlib 3.3
    why: there have to be as many labels as ticks, where the rest used to be left out or blank
    error: The number of FixedLocator locations
    only: { m: "^set_[xy]?ticklabels$" }
    rewrite:
      $a.$m(labels=$l, $$rest): fitted_labels($a.$m, $l, $$rest)
      $a.$m($l, $$rest): fitted_labels($a.$m, $l, $$rest)
    needs: |
      def fitted_labels(set_labels, labels, *given, **named):
          """Sets one label for each tick: spare labels are left out, and spare ticks are blank."""
          owner = set_labels.__self__
          axis = getattr(owner, 'yaxis' if 'ytick' in set_labels.__name__ else 'xaxis', owner)
          count = len(axis.get_ticklocs(minor=named.get('minor', False)))
          return set_labels((list(labels) + [''] * count)[:count], *given, **named)
    before: |
      ax.set_xticks([1, 2, 3])
      ax.set_xticklabels(['a', 'b']);
    after: |
      NEEDS
      ax.set_xticks([1, 2, 3])
      fitted_labels(ax.set_xticklabels, ['a', 'b']);
  - in: Matplotlib 3.4
    why: a string of letters is no longer a list of colours
    error: must be a valid color or sequence of colors|Invalid (RGBA argument|color)|not a valid color
    only: { c: '^[''"][bgrcmykw]{2,}[''"]$' }
    rewrite:
      $f(color=$c, $$rest): $f(color=list($c), $$rest)
      $f(c=$c, $$rest): $f(c=list($c), $$rest)
      $f(colors=$c, $$rest): $f(colors=list($c), $$rest)
    before: ax.bar(x, x, color='rgb');
    after: ax.bar(x, x, color=list('rgb'));
  - in: Matplotlib 3.11
    why: a box plot's labels became tick_labels
    error: boxplot\(\) got an unexpected keyword argument 'labels'
    rewrite: { "$f(labels=$l, $$rest)": "$f(tick_labels=$l, $$rest)" }
    before: ax.boxplot([x], labels=['a']);
    after: ax.boxplot([x], tick_labels=['a']);
  - in: Matplotlib 3.3
    why: a pie takes one dimension, and no longer a column
    error: x must be 1D
    only: { m: ^pie$ }
    rewrite: { "$a.$m($x, $$rest)": "$a.$m(numpy.ravel($x), $$rest)" }
    before: ax.pie(x[:, None]);
    after: ax.pie(np.ravel(x[:, None]));
  - in: Matplotlib 3.3
    why: the axis mode normal is called auto
    error: Unrecognized string 'normal' to axis
    strings: { ^normal$: auto }
    before: ax.axis('normal')
    after: ax.axis('auto')
  - in: Matplotlib 3.3
    why: a legend with an unknown place used to go to the best one
    error: is not a valid value for loc|Unrecognized location
    only: { l: '^[''"]' }
    rewrite: { "$f(loc=$l, $$rest)": "$f(loc='best', $$rest)" }
    before: ax.legend(['a'], loc='top_right');
    after: ax.legend(['a'], loc='best');
  - in: Matplotlib 3.4
    why: the name of a font's weight or size is in lower case
    error: weight='\w+' is invalid|Size is invalid
    only: { v: "^['\"][\\w-]*[A-Z]" }
    rewrite:
      $f(fontweight=$v, $$rest): $f(fontweight=$v.lower(), $$rest)
      $f(weight=$v, $$rest): $f(weight=$v.lower(), $$rest)
      $f(fontsize=$v, $$rest): $f(fontsize=$v.lower(), $$rest)
      $f(size=$v, $$rest): $f(size=$v.lower(), $$rest)
    before: ax.set_title('a', fontweight='Bold');
    after: ax.set_title('a', fontweight='Bold'.lower());
  - in: Matplotlib 3.4
    why: an opacity above 1 used to count as 1
    error: alpha \(.*\) is outside 0-1 range|alpha must be between 0 and 1
    only: { a: ^(?!min\() }
    rewrite: { "$f(alpha=$a, $$rest)": "$f(alpha=min($a, 1), $$rest)" }
    before: ax.plot(x, alpha=2);
    after: ax.plot(x, alpha=min(2, 1));
  - in: Matplotlib 3.3
    why: the size of markers is no longer read from text
    error: s must be .*float
    only: { s: "^['\"][\\d.]+['\"]$" }
    rewrite: { "$f(s=$s, $$rest)": "$f(s=float($s), $$rest)" }
    before: ax.scatter(x, x, s='10');
    after: ax.scatter(x, x, s=float('10'));
  - in: Matplotlib 2.2
    why: error bars with no line have the format 'none'
    error: must be a format string|'NoneType' object has no attribute 'lower'
    rewrite: { "$f(fmt=None, $$rest)": "$f(fmt='none', $$rest)" }
    before: ax.errorbar(x, x, x, fmt=None);
    after: ax.errorbar(x, x, x, fmt='none');
  - in: Matplotlib 3.6
    why: an error bar's length cannot be negative
    error: must not contain negative values
    only: { e: ^(?!(np|numpy)\.abs) }
    rewrite:
      $f(yerr=$e, $$rest): $f(yerr=numpy.abs($e), $$rest)
      $f(xerr=$e, $$rest): $f(xerr=numpy.abs($e), $$rest)
    before: ax.errorbar(x, x, yerr=-x);
    after: ax.errorbar(x, x, yerr=np.abs(-x));
  - in: Matplotlib 3.5
    why: the limits of a norm are given to the norm
    error: Passing a Normalize instance simultaneously with vmin/vmax
    rewrite: { "$f(norm=$n(), vmin=$a, vmax=$b, $$rest)": "$f(norm=$n(vmin=$a, vmax=$b), $$rest)" }
    before: ax.imshow([x], norm=matplotlib.colors.LogNorm(), vmin=1, vmax=3);
    after: ax.imshow([x], norm=matplotlib.colors.LogNorm(vmin=1, vmax=3));
  - in: Matplotlib 3.10
    why: a set of contours is itself one collection
    error: ContourSet' object has no attribute 'collections'
    rewrite: { $c.collections: "[$c]" }
    loses: treats all the levels of a contour plot as one
    before: ax.contour([x, x + 1]).collections[0].set_alpha(0.5)
    after: "[ax.contour([x, x + 1])][0].set_alpha(0.5)"
  - in: Matplotlib 3.6
    why: an axes' place in the grid is asked of its subplot spec
    error: has no attribute 'is_(first|last)_(row|col)'
    only: { m: ^is_(first|last)_(row|col)$ }
    when: is_a($a, 'Axes')
    rewrite: { $a.$m(): $a.get_subplotspec().$m() }
    before: ax.is_first_col()
    after: ax.get_subplotspec().is_first_col()
  - in: Matplotlib 3.4
    why: the argument after the ticks is their labels, and minor has to be named
    error: labels=(True|False) must be a sequence
    only: { m: "^set_[xy]?ticks$", b: ^(True|False)$ }
    rewrite: { "$a.$m($t, $b)": "$a.$m($t, minor=$b)" }
    before: ax.set_xticks([1], True);
    after: ax.set_xticks([1], minor=True);
  - in: Matplotlib 3.7
    why: the LaTeX preamble is one text, and no longer a list
    error: "text.latex.preamble: Could not convert"
    only: { k: preamble, v: '^\[' }
    rewrite: { "$p[$k] = $v": "$p[$k] = ' '.join($v)" }
    before: plt.rcParams['text.latex.preamble'] = ['']
    after: plt.rcParams['text.latex.preamble'] = ' '.join([''])
  - in: Matplotlib 3.0
    why: this backend needs a screen, so figures are drawn without one
    error: Cannot load backend|Failed to import any of the following Qt|no display name|No module named '_?(tkinter|PyQt\d|wx|gi)'
    anywhere: true
    strings: { "^(Tk|Qt[456]?|WX|wx|GTK[34]?)Agg$|^(MacOSX|macosx|tkagg|qt[456]?agg)$": Agg }
    before: matplotlib.use('Qt5Agg')
    after: matplotlib.use('Agg')
  - in: Matplotlib 3.3
    why: ticks have to be given with as many labels, where the rest used to be left out or blank
    error: The number of FixedLocator locations
    only: { f: '^matplotlib\.pyplot\.[xy]ticks$', l: '^(?!\(list\()' }
    rewrite:
      $f($t, labels=$l, $$rest): $f($t, labels=(list($l) + [''] * len($t))[:len($t)], $$rest)
      $f($t, $l, $$rest): $f($t, (list($l) + [''] * len($t))[:len($t)], $$rest)
    before: plt.xticks(x, ['a']);
    after: plt.xticks(x, (list(['a']) + [''] * len(x))[:len(x)]);
  - in: Matplotlib 3.7
    why: the formats of a stem plot have to be named
    error: stem\(\) takes 1-3 positional arguments
    rewrite:
      $f($x, $y, $l, $m, $b, $$rest): $f($x, $y, linefmt=$l, markerfmt=$m, basefmt=$b, $$rest)
      $f($x, $y, $l, $m, $$rest): $f($x, $y, linefmt=$l, markerfmt=$m, $$rest)
    only: { f: stem$ }
    before: ax.stem(x, x, 'r--', 'ro', ':');
    after: ax.stem(x, x, linefmt='r--', markerfmt='ro', basefmt=':');
  - in: Matplotlib 3.8
    why: the limits of three axes are no longer set by four numbers
    error: must be an iterable of the form \[xmin, xmax, ymin, ymax, zmin, zmax\]
    only: { v: ^(?!list\() }
    rewrite: { $a.axis($v): $a.axis(list($v) + list($a.get_zlim())) }
    before: |
      solid = fig.add_subplot(projection='3d')
      solid.axis([0, 1, 0, 1]);
    after: |
      solid = fig.add_subplot(projection='3d')
      solid.axis(list([0, 1, 0, 1]) + list(solid.get_zlim()));
  - in: Matplotlib 3.3
    why: the aspect of three axes is no longer a number
    error: is not a valid value for aspect
    when: is_a($a, 'Axes3D')
    rewrite: { $a.set_aspect(1): "$a.set_box_aspect((1, 1, 1))" }
    before: fig.add_subplot(projection='3d').set_aspect(1)
    after: fig.add_subplot(projection='3d').set_box_aspect((1, 1, 1))
  - in: Matplotlib 2.1
    why: the values that colour the points are one dimension, and no longer a table of one column
    error: "'c' argument (must be a color|has \\d+ elements)|Invalid RGBA argument"
    only: { m: ^scatter(3D)?$ }
    when: is_a($c, 'DataFrame', 'matrix') and $c.shape[1] == 1
    rewrite: { "$a.$m(c=$c, $$rest)": "$a.$m(c=numpy.ravel($c), $$rest)" }
    before: |
      import pandas as pd
      colours = pd.DataFrame({'kind': [0, 1, 2]})
      ax.scatter(x, x, c=colours);
    after: |
      import pandas as pd
      colours = pd.DataFrame({'kind': [0, 1, 2]})
      ax.scatter(x, x, c=np.ravel(colours));
  - in: Matplotlib 1.5
    why: the subplot with the number 0 used to be the last one
    error: num must be .*, not 0
    only: { f: subplot$, n: "^(?!.* or )" }
    rewrite: { "$f($r, $c, $n, $$rest)": "$f($r, $c, $n or $r * $c, $$rest)" }
    before: plt.subplot(2, 2, len([]));
    after: plt.subplot(2, 2, len([]) or 2 * 2);
  - in: Matplotlib 3.3
    why: a pie needs as many labels as it has parts
    loses: leaves out the labels that no part has
    error: "'labels?' must be of length 'x'"
    when: len($l) > len($x)
    only: { m: ^pie$ }
    rewrite: { "$a.$m($x, labels=$l, $$rest)": "$a.$m($x, labels=list($l)[:len($x)], $$rest)" }
    before: ax.pie(x, labels='abcd');
    after: ax.pie(x, labels=list('abcd')[:len(x)]);
  - in: Matplotlib 3.10
    why: the arguments of a box plot after its direction have to be named
    error: is not a valid value for orientation|boxplot\(\) takes
    only: { m: ^boxplot$ }
    rewrite:
      $a.$m($x, $n, $s, $v, $w, $$rest): $a.$m($x, notch=$n, sym=$s, vert=bool($v), whis=$w, $$rest)
    before: ax.boxplot(x, 0, 'gD', 0, 0.75);
    after: ax.boxplot(x, notch=0, sym='gD', vert=bool(0), whis=0.75);
  - in: Matplotlib 3.11
    why: contours no longer take what they used to ignore
    harmless: none of them changed what is drawn
    error: ContourSet\.\w+\(\) got an unexpected keyword argument
    only: { m: ^(tri)?contourf?$ }
    rewrite:
      $a.$m(color=$v, $$rest): $a.$m($$rest)
      $a.$m(c=$v, $$rest): $a.$m($$rest)
      $a.$m(linewidth=$v, $$rest): $a.$m($$rest)
      $a.$m(lw=$v, $$rest): $a.$m($$rest)
      $a.$m(linestyle=$v, $$rest): $a.$m($$rest)
      $a.$m(label=$v, $$rest): $a.$m($$rest)
      $a.$m(aspect=$v, $$rest): $a.$m($$rest)
      $a.$m(interpolation=$v, $$rest): $a.$m($$rest)
      $a.$m(shading=$v, $$rest): $a.$m($$rest)
    before: ax.contour(np.eye(3), color='k');
    after: ax.contour(np.eye(3));
  - in: Matplotlib 3.9
    why: a line's data is a sequence, even of one point
    error: "[xy] must be a sequence"
    only: { m: "^set_[xy]data$", x: '^(?!n\w+\.atleast_1d)' }
    rewrite:
      $l.set_data($x, $y): $l.set_data(numpy.atleast_1d($x), numpy.atleast_1d($y))
      $l.$m($x): $l.$m(numpy.atleast_1d($x))
    before: ax.plot(x)[0].set_data(1, 2)
    after: ax.plot(x)[0].set_data(np.atleast_1d(1), np.atleast_1d(2))
  - in: Matplotlib 3.5
    why: flat shading no longer drops the last row and column of values to fit
    loses: centres each cell on its point, where the last row and column were left out
    error: while using shading='flat'
    rewrite: { "$f(shading='flat', $$rest)": "$f(shading='auto', $$rest)" }
    before: ax.pcolormesh(x, x, np.eye(3), shading='flat');
    after: ax.pcolormesh(x, x, np.eye(3), shading='auto');
  - in: Matplotlib 3.7
    why: what is drawn removes itself, and the lists of an axes cannot be changed
    harmless: the same lines and shapes are removed
    error: "'ArtistList' object|property '\\w+' of '\\w*Axes\\w*' object has no setter"
    only: { k: ^(lines|collections|patches|texts|images|artists)$, i: "^[^:]*$" }
    rewrite:
      $a.$k.pop(): $a.$k[-1].remove()
      $a.$k.pop($i): $a.$k[$i].remove()
      $a.$k.remove($i): $i.remove()
      $a.$k.clear(): "[each.remove() for each in list($a.$k)]"
      $a.$k = []: "[each.remove() for each in list($a.$k)]"
      del $a.$k[:]: "[each.remove() for each in list($a.$k)]"
      del $a.$k[$i]: $a.$k[$i].remove()
    before: |
      ax.plot(x)
      ax.lines.pop();
    after: |
      ax.plot(x)
      ax.lines[-1].remove();
  - in: Matplotlib 3.3
    why: a colour of one letter is no longer read in upper case
    error: "'[BGRCMYKW]' is not a valid (value for )?color|unrecognized character '[BGRCMYKW]'|Invalid RGBA argument: '[BGRCMYKW]'"
    only: { c: '^[''"][-.:o]*[BGRCMYKW][-.:o]*[''"]$' }
    rewrite:
      $f(color=$c, $$rest): $f(color=$c.lower(), $$rest)
      $f(c=$c, $$rest): $f(c=$c.lower(), $$rest)
      $a.plot($x, $y, $c, $$rest): $a.plot($x, $y, $c.lower(), $$rest)
    before: ax.plot(x, color='K');
    after: ax.plot(x, color='K'.lower());
  - in: Matplotlib 2.1
    why: the aspect normal is called auto
    error: "could not convert string to float: 'normal'"
    rewrite:
      $f(aspect='normal', $$rest): $f(aspect='auto', $$rest)
      $a.set_aspect('normal'): $a.set_aspect('auto')
    before: ax.imshow(np.eye(2), aspect='normal');
    after: ax.imshow(np.eye(2), aspect='auto');
  - in: NumPy 2.4
    why: the heights of bars are one dimension, and no longer a column
    error: only 0-dimensional arrays can be converted
    only: { m: ^barh?$ }
    when: np.ndim($h) == 2 and np.shape($h)[1] == 1
    rewrite: { "$a.$m($x, $h, $$rest)": "$a.$m(numpy.ravel($x), numpy.ravel($h), $$rest)" }
    before: ax.barh(x, x[:, None], align='center');
    after: ax.barh(np.ravel(x), np.ravel(x[:, None]), align='center');
  - in: Matplotlib 3.1
    why: mlab's PCA is gone
    harmless: the class that takes its place gives the same values
    rewrite: { "matplotlib.mlab.PCA($$rest)": OldPCA($$rest) }
    needs: |
      class OldPCA:
          """Principal components of the rows of a, under the names that mlab gave them."""

          def __init__(self, a, standardize=True):
              import numpy
              self.numrows, self.numcols = a.shape
              self.mu, self.sigma, self.standardize = a.mean(axis=0), a.std(axis=0), standardize
              self.a = self.center(a)
              _, singular, self.Wt = numpy.linalg.svd(self.a, full_matrices=False)
              self.Y, self.s = numpy.dot(self.a, self.Wt.T), singular ** 2
              self.fracs = self.s / self.s.sum()

          def center(self, x):
              return (x - self.mu) / (self.sigma if self.standardize else 1)

          def project(self, x, minfrac=0.0):
              import numpy
              return numpy.dot(self.center(numpy.asarray(x)), self.Wt.T)[..., self.fracs >= minfrac]
    before: mlab.PCA(np.vander(x, 3)[:, :2]).fracs
    after: |
      NEEDS
      OldPCA(np.vander(x, 3)[:, :2]).fracs
  - in: Matplotlib 3.1
    why: mlab's griddata is gone
    harmless: the function that takes its place gives the same values
    only: { i: '^[''"]linear[''"]$' }
    rewrite:
      matplotlib.mlab.griddata($x, $y, $z, $a, $b, interp=$i): interpolate_on_grid($x, $y, $z, $a, $b)
      matplotlib.mlab.griddata($x, $y, $z, $a, $b, $i): interpolate_on_grid($x, $y, $z, $a, $b)
    needs: &grid |
      def interpolate_on_grid(x, y, z, xi, yi):
          import numpy
          from matplotlib import tri
          grid = numpy.meshgrid(xi, yi) if numpy.ndim(xi) == 1 else (xi, yi)
          known = ~numpy.ma.getmaskarray(z)
          x, y, z = (numpy.asarray(each, float)[known] for each in (x, y, z))
          return tri.LinearTriInterpolator(tri.Triangulation(x, y), z)(*grid)
    before: mlab.griddata([0, 4, 0], [0, 0, 4], x, x, x, interp='linear')
    after: |
      NEEDS
      interpolate_on_grid([0, 4, 0], [0, 0, 4], x, x, x)
  - in: Matplotlib 1.4
    why: mlab's griddata no longer comes with natural neighbours
    loses: interpolates linearly, and not by natural neighbours
    rewrite:
      matplotlib.mlab.griddata($x, $y, $z, $a, $b): interpolate_on_grid($x, $y, $z, $a, $b)
      matplotlib.mlab.griddata($x, $y, $z, $a, $b, interp='nn'): interpolate_on_grid($x, $y, $z, $a, $b)
    needs: *grid
    before: mlab.griddata([0, 4, 0], [0, 0, 4], x, x, x)
    after: |
      NEEDS
      interpolate_on_grid([0, 4, 0], [0, 0, 4], x, x, x)
  - in: Matplotlib 3.0
    why: clabel refuses the arguments that it used to ignore
    harmless: they were ignored
    error: clabel\(\) got an unexpected keyword argument
    only: { f: clabel$ }
    rewrite:
      $f(size=$v, $$rest): $f($$rest)
      $f(color=$v, $$rest): $f($$rest)
      $f(fontweight=$v, $$rest): $f($$rest)
      $f(weight=$v, $$rest): $f($$rest)
      $f(alpha=$v, $$rest): $f($$rest)
      $f(linewidth=$v, $$rest): $f($$rest)
    before: ax.clabel(ax.contour(np.eye(3)), size=6);
    after: ax.clabel(ax.contour(np.eye(3)));
  - in: Matplotlib 2.0
    why: an animation that redraws only parts needs a function that returns them
    harmless: blit only sped up the drawing on a screen
    error: animation function must return a sequence of Artist|init_func must return a sequence
    anywhere: true
    rewrite: { "$f(blit=True, $$rest)": "$f(blit=False, $$rest)" }
    before: |
      from matplotlib.animation import FuncAnimation
      FuncAnimation(fig, lambda n: None, 2, blit=True)._init_draw()
    after: |
      from matplotlib.animation import FuncAnimation
      FuncAnimation(fig, lambda n: None, 2, blit=False)._init_draw()
  - in: Matplotlib 3.1
    why: mlab's csv2rec is gone
    loses: reads a column of dates as text
    rewrite: { "matplotlib.mlab.csv2rec($p)": read_records($p) }
    needs: |
      def read_records(path):
          """Reads a table into records whose names are in lower case, with _ for each space."""
          import re, pandas
          name = lambda text: re.sub(r'\W', '', text.strip().lower().replace(' ', '_'))
          return pandas.read_csv(path, comment='#').rename(columns=name).to_records(index=False)
    before: |
      open('t.csv', 'w').write('Day One,b\n1,2\n')
      mlab.csv2rec('t.csv').day_one
    after: |
      NEEDS
      open('t.csv', 'w').write('Day One,b\n1,2\n')
      read_records('t.csv').day_one
