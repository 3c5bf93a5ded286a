setup: import IPython
entries:
  - in: IPython 9.0
    why: the functions that display are only in IPython.display
    move: { IPython.core.display: IPython.display }
    before: from IPython.core.display import display
    after: from IPython.display import display
  - in: IPython 9.0
    why: the formats of inline figures are set through matplotlib_inline
    move: { IPython.display.set_matplotlib_formats: matplotlib_inline.backend_inline.set_matplotlib_formats }
    before: from IPython.display import set_matplotlib_formats
    after: from matplotlib_inline.backend_inline import set_matplotlib_formats
  - in: IPython 4.0
    why: widgets are a package of their own
    move: { IPython.html.widgets: ipywidgets }
    before: from IPython.html.widgets import interact
    after: from ipywidgets import interact
  - in: ipywidgets 4.0
    why: the widgets lost the word Widget
    move:
      IPython.html.widgets.FloatSliderWidget: ipywidgets.FloatSlider
      IPython.html.widgets.IntSliderWidget: ipywidgets.IntSlider
      IPython.html.widgets.ButtonWidget: ipywidgets.Button
      IPython.html.widgets.CheckboxWidget: ipywidgets.Checkbox
      IPython.html.widgets.DropdownWidget: ipywidgets.Dropdown
      IPython.html.widgets.TextWidget: ipywidgets.Text
      IPython.html.widgets.HTMLWidget: ipywidgets.HTML
      IPython.html.widgets.ContainerWidget: ipywidgets.Box
    before: from IPython.html.widgets import FloatSliderWidget
    after: from ipywidgets import FloatSlider as FloatSliderWidget
  - in: IPython 4.0
    why: these parts became packages of their own
    move:
      IPython.utils.traitlets: traitlets
      IPython.config: traitlets.config
      IPython.nbformat: nbformat
      IPython.nbconvert: nbconvert
      IPython.parallel: ipyparallel
    before: from IPython.utils.traitlets import Unicode
    after: from traitlets import Unicode
  - in: IPython 9.0
    why: magic became run_line_magic, which takes the name apart from the rest
    error: no attribute 'magic'
    rewrite: { $i.magic($m): "$i.run_line_magic(*($m.lstrip('%') + ' ').split(' ', 1))" }
    before: |
      from IPython import InteractiveShell
      InteractiveShell.instance().magic('precision 3');
    after: |
      from IPython import InteractiveShell
      InteractiveShell.instance().run_line_magic(*('precision 3'.lstrip('%') + ' ').split(' ', 1));
  - in: IPython 8.0
    why: Tracer became set_trace
    rewrite: { IPython.core.debugger.Tracer(): IPython.core.debugger.set_trace }
    before: |
      from IPython.core.debugger import Tracer
      stop = Tracer()
    after: |
      from IPython.core.debugger import set_trace
      stop = set_trace
  - in: IPython 1.0
    why: pylab no longer puts figsize into pyplot
    move:
      matplotlib.pyplot.figsize: IPython.core.pylabtools.figsize
    before: |
      import matplotlib.pyplot as plt
      plt.figsize(6, 4)
    after: |
      import matplotlib.pyplot as plt
      from IPython.core.pylabtools import figsize
      figsize(6, 4)
