# Written by scripts/mine-catalogue.js.
entries:
  - in: bokeh 0.10
    why: bokeh.models.Action became bokeh.models.Callback
    move:
      bokeh.models.Action: bokeh.models.Callback
    before: from bokeh.models import Action
    after: from bokeh.models import Callback
  - in: bokeh 3.5
    why: bokeh.models.FuncTickFormatter became bokeh.models.CustomJSTickFormatter
    move:
      bokeh.models.FuncTickFormatter: bokeh.models.CustomJSTickFormatter
    before: from bokeh.models import FuncTickFormatter
    after: from bokeh.models import CustomJSTickFormatter
  - in: bokeh 3.0
    why: bokeh.models.WidgetBox became bokeh.models.Column
    move:
      bokeh.models.WidgetBox: bokeh.models.Column
    before: from bokeh.models import WidgetBox
    after: from bokeh.models import Column
  - in: bokeh 0.10
    why: bokeh.models.actions.Action became bokeh.models.Callback
    move:
      bokeh.models.actions.Action: bokeh.models.Callback
    before: from bokeh.models.actions import Action
    after: from bokeh.models import Callback
  - in: bokeh 0.10
    why: bokeh.models.actions.Callback became bokeh.models.CustomJS
    move:
      bokeh.models.actions.Callback: bokeh.models.CustomJS
    before: from bokeh.models.actions import Callback
    after: from bokeh.models import CustomJS
