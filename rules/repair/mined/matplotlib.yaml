# Written by scripts/mine-catalogue.js.
entries:
  - in: matplotlib 3.6
    why: Axis.cla became clear
    when: is_a($x, 'Axis')
    rewrite:
      $x.cla: $x.clear
    before: from matplotlib.axis import Axis; Axis.cla
    after: from matplotlib.axis import Axis; Axis.clear
  - in: matplotlib 3.0
    why: FigureCanvasBase.start_event_loop_default became start_event_loop
    when: is_a($x, 'FigureCanvasBase')
    rewrite:
      $x.start_event_loop_default: $x.start_event_loop
    before: from matplotlib.backend_bases import FigureCanvasBase; FigureCanvasBase.start_event_loop_default
    after: from matplotlib.backend_bases import FigureCanvasBase; FigureCanvasBase.start_event_loop
  - in: matplotlib 3.0
    why: FigureCanvasBase.stop_event_loop_default became stop_event_loop
    when: is_a($x, 'FigureCanvasBase')
    rewrite:
      $x.stop_event_loop_default: $x.stop_event_loop
    before: from matplotlib.backend_bases import FigureCanvasBase; FigureCanvasBase.stop_event_loop_default
    after: from matplotlib.backend_bases import FigureCanvasBase; FigureCanvasBase.stop_event_loop
  - in: matplotlib 3.0
    why: matplotlib.backend_bases.IdleEvent became matplotlib.backend_bases.Event
    move:
      matplotlib.backend_bases.IdleEvent: matplotlib.backend_bases.Event
    before: from matplotlib.backend_bases import IdleEvent
    after: from matplotlib.backend_bases import Event
  - in: matplotlib 3.6
    why: matplotlib.colorbar.ColorbarPatch became matplotlib.colorbar.Colorbar
    move:
      matplotlib.colorbar.ColorbarPatch: matplotlib.colorbar.Colorbar
    before: from matplotlib.colorbar import ColorbarPatch
    after: from matplotlib.colorbar import Colorbar
  - in: matplotlib 3.6
    why: matplotlib.colorbar.colorbar_factory became matplotlib.colorbar.Colorbar
    move:
      matplotlib.colorbar.colorbar_factory: matplotlib.colorbar.Colorbar
    before: from matplotlib.colorbar import colorbar_factory
    after: from matplotlib.colorbar import Colorbar
  - in: matplotlib 1.5
    why: matplotlib.colors.no_norm became matplotlib.colors.NoNorm
    move:
      matplotlib.colors.no_norm: matplotlib.colors.NoNorm
    before: from matplotlib.colors import no_norm
    after: from matplotlib.colors import NoNorm
  - in: matplotlib 1.5
    why: matplotlib.colors.normalize became matplotlib.colors.Normalize
    move:
      matplotlib.colors.normalize: matplotlib.colors.Normalize
    before: from matplotlib.colors import normalize
    after: from matplotlib.colors import Normalize
  - in: matplotlib 1.5
    why: SimplePatchShadow's offset_xy became offset
    only:
      f: ^matplotlib\.(.*\.)?SimplePatchShadow$
    rewrite:
      $f(offset_xy=$v, $$rest): $f(offset=$v, $$rest)
    before: from matplotlib.patheffects import SimplePatchShadow; SimplePatchShadow(offset_xy=None)
    after: from matplotlib.patheffects import SimplePatchShadow; SimplePatchShadow(offset=None)
  - in: matplotlib 3.6
    why: RadialAxis.cla became clear
    when: is_a($x, 'RadialAxis')
    rewrite:
      $x.cla: $x.clear
    before: from matplotlib.projections.polar import RadialAxis; RadialAxis.cla
    after: from matplotlib.projections.polar import RadialAxis; RadialAxis.clear
  - in: matplotlib 3.6
    why: ThetaAxis.cla became clear
    when: is_a($x, 'ThetaAxis')
    rewrite:
      $x.cla: $x.clear
    before: from matplotlib.projections.polar import ThetaAxis; ThetaAxis.cla
    after: from matplotlib.projections.polar import ThetaAxis; ThetaAxis.clear
  - in: matplotlib 2.2
    why: matplotlib.rcsetup.deprecate_axes_colorcycle became matplotlib.rcsetup.validate_colorlist
    move:
      matplotlib.rcsetup.deprecate_axes_colorcycle: matplotlib.rcsetup.validate_colorlist
    before: from matplotlib.rcsetup import deprecate_axes_colorcycle
    after: from matplotlib.rcsetup import validate_colorlist
  - in: matplotlib 2.1
    why: matplotlib.rcsetup.validate_tkpythoninspect became matplotlib.rcsetup.validate_bool
    move:
      matplotlib.rcsetup.validate_tkpythoninspect: matplotlib.rcsetup.validate_bool
    before: from matplotlib.rcsetup import validate_tkpythoninspect
    after: from matplotlib.rcsetup import validate_bool
  - in: matplotlib 3.6
    why: Spine.cla became clear
    when: is_a($x, 'Spine')
    rewrite:
      $x.cla: $x.clear
    before: from matplotlib.spines import Spine; Spine.cla
    after: from matplotlib.spines import Spine; Spine.clear
  - in: matplotlib 3.2
    why: Table.get_child_artists became get_children
    when: is_a($x, 'Table')
    rewrite:
      $x.get_child_artists: $x.get_children
    before: from matplotlib.table import Table; Table.get_child_artists
    after: from matplotlib.table import Table; Table.get_children
  - in: matplotlib 3.8
    why: LogFormatter.base became set_base
    when: is_a($x, 'LogFormatter')
    rewrite:
      $x.base: $x.set_base
    before: from matplotlib.ticker import LogFormatter; LogFormatter.base
    after: from matplotlib.ticker import LogFormatter; LogFormatter.set_base
  - in: matplotlib 3.8
    why: LogFormatter.label_minor became set_label_minor
    when: is_a($x, 'LogFormatter')
    rewrite:
      $x.label_minor: $x.set_label_minor
    before: from matplotlib.ticker import LogFormatter; LogFormatter.label_minor
    after: from matplotlib.ticker import LogFormatter; LogFormatter.set_label_minor
  - in: matplotlib 3.2
    why: mpl_toolkits.axes_grid1.LocatableAxes became mpl_toolkits.axes_grid1.mpl_axes.Axes
    move:
      mpl_toolkits.axes_grid1.LocatableAxes: mpl_toolkits.axes_grid1.mpl_axes.Axes
    before: from mpl_toolkits.axes_grid1 import LocatableAxes
    after: from mpl_toolkits.axes_grid1.mpl_axes import Axes
  - in: matplotlib 3.5
    why: mpl_toolkits.axes_grid1.axes_rgb.RGBAxesBase became mpl_toolkits.axes_grid1.axes_rgb.RGBAxes
    move:
      mpl_toolkits.axes_grid1.axes_rgb.RGBAxesBase: mpl_toolkits.axes_grid1.axes_rgb.RGBAxes
    before: from mpl_toolkits.axes_grid1.axes_rgb import RGBAxesBase
    after: from mpl_toolkits.axes_grid1.axes_rgb import RGBAxes
  - in: matplotlib 3.6
    why: AxisArtist.ZORDER became zorder
    when: is_a($x, 'AxisArtist')
    rewrite:
      $x.ZORDER: $x.zorder
    before: from mpl_toolkits.axisartist import AxisArtist; AxisArtist.ZORDER
    after: from mpl_toolkits.axisartist import AxisArtist; AxisArtist.zorder
  - in: matplotlib 3.5
    why: LocatorBase's den became nbins
    only:
      f: ^mpl_toolkits\.(.*\.)?LocatorBase$
    rewrite:
      $f(den=$v, $$rest): $f(nbins=$v, $$rest)
    before: from mpl_toolkits.axisartist.angle_helper import LocatorBase; LocatorBase(den=None)
    after: from mpl_toolkits.axisartist.angle_helper import LocatorBase; LocatorBase(nbins=None)
  - in: matplotlib 3.2
    why: mpl_toolkits.axisartist.axes_divider.LocatableAxes became mpl_toolkits.axisartist.Axes
    move:
      mpl_toolkits.axisartist.axes_divider.LocatableAxes: mpl_toolkits.axisartist.Axes
    before: from mpl_toolkits.axisartist.axes_divider import LocatableAxes
    after: from mpl_toolkits.axisartist import Axes
  - in: matplotlib 2.2
    why: mpl_toolkits.mplot3d.art3d.iscolor became matplotlib.colors.is_color_like
    move:
      mpl_toolkits.mplot3d.art3d.iscolor: matplotlib.colors.is_color_like
    before: from mpl_toolkits.mplot3d.art3d import iscolor
    after: from matplotlib.colors import is_color_like
