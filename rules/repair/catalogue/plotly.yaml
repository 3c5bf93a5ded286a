setup: |
  import plotly
  import plotly.graph_objs as go
  from plotly.offline import iplot
entries:
  - in: plotly 4.0
    why: plots are no longer sent to the online service, and are shown in the notebook
    move: { plotly.plotly: plotly.offline }
    before: import plotly.plotly as py
    after: from plotly import offline as py
  - in: plotly 4.0
    why: there is no online service to sign in to
    harmless: it only served to upload plots
    rewrite:
      plotly.tools.set_credentials_file($$rest): ""
      plotly.tools.set_config_file($$rest): ""
      plotly.plotly.sign_in($$rest): ""
      plotly.offline.sign_in($$rest): ""
    before: |
      plotly.tools.set_credentials_file(username='me')
      go.Bar()
    after: go.Bar()
  - in: plotly 7.0
    why: a plot has no link to the online service, and no settings for it
    harmless: they changed nothing in the plot
    only: { f: '^plotly\.offline\.i?plot$' }
    rewrite:
      $f(show_link=$v, $$rest): $f($$rest)
      $f(link_text=$v, $$rest): $f($$rest)
      $f(sharing=$v, $$rest): $f($$rest)
      $f(world_readable=$v, $$rest): $f($$rest)
      $f(fileopt=$v, $$rest): $f($$rest)
    before: iplot([go.Bar()], show_link=False)
    after: iplot([go.Bar()])
  - in: plotly 6.0
    why: a title's font and side are parts of the title
    error: title(font|side|offset|position)
    anywhere: true
    rewrite:
      $f(titlefont=$v, $$rest): $f(title_font=$v, $$rest)
      $f(titleside=$v, $$rest): $f(title_side=$v, $$rest)
      $f(titleposition=$v, $$rest): $f(title_position=$v, $$rest)
      $f(titlefont_size=$v, $$rest): $f(title_font_size=$v, $$rest)
      $f(titlefont_color=$v, $$rest): $f(title_font_color=$v, $$rest)
      $a.titlefont: $a.title.font
    strings: { ^title(font|side|position)$: title_$1 }
    before: "go.Layout(title='a', titlefont=dict(size=3), xaxis={'title': 'x', 'titlefont': {'size': 2}})"
    after: "go.Layout(title='a', title_font=dict(size=3), xaxis={'title': 'x', 'title_font': {'size': 2}})"
  - in: plotly 3.0
    why: autotick became tickmode
    error: autotick
    anywhere: true
    rewrite:
      $f(autotick=False, $$rest): $f(tickmode='linear', $$rest)
      $f(autotick=True, $$rest): $f(tickmode='auto', $$rest)
    before: go.Layout(xaxis=dict(autotick=False))
    after: go.Layout(xaxis=dict(tickmode='linear'))
  - in: plotly 5.0
    why: the axes of a polar plot are set under polar
    error: "Layout: '(radialaxis|angularaxis|orientation)'"
    anywhere: true
    only: { f: '^plotly\..*\.Layout$' }
    rewrite:
      $f(radialaxis=$v, $$rest): $f(polar_radialaxis=$v, $$rest)
      $f(angularaxis=$v, $$rest): $f(polar_angularaxis=$v, $$rest)
      $f(orientation=$v, $$rest): $f(polar_angularaxis_rotation=$v, $$rest)
    before: go.Layout(radialaxis=dict(ticksuffix='%'))
    after: go.Layout(polar_radialaxis=dict(ticksuffix='%'))
  - in: plotly 3.0
    why: a number is no longer read from text
    error: Invalid value of type 'builtins.str' received for the '(opacity|size|width)' property
    anywhere: true
    only: { v: "^['\"][\\d.]+['\"]$" }
    rewrite:
      $f(opacity=$v, $$rest): $f(opacity=float($v), $$rest)
      $f(size=$v, $$rest): $f(size=float($v), $$rest)
      $f(width=$v, $$rest): $f(width=float($v), $$rest)
    before: go.Bar(opacity='0.5')
    after: go.Bar(opacity=float('0.5'))
  - in: plotly 3.0
    why: a mode that it does not know is refused
    error: received for the 'mode' property
    anywhere: true
    only: { key: ^mode$ }
    strings: { ^(line|marker)$: $1s, '^lines?\+markers?$|^markers?\+lines?$': lines+markers }
    before: go.Scatter(mode='line')
    after: go.Scatter(mode='lines')
  - in: plotly 3.0
    why: a projection's name is in lower case
    error: received for the 'type' property of layout.geo.projection
    anywhere: true
    only: { key: ^type$ }
    strings: { ^Mercator$: mercator, ^Orthographic$: orthographic, ^Equirectangular$: equirectangular }
    before: go.Layout(geo=dict(projection=dict(type='Mercator')))
    after: go.Layout(geo=dict(projection=dict(type='mercator')))
  - in: plotly 3.0
    why: a histogram that counts has no norm
    error: received for the 'histnorm' property
    anywhere: true
    rewrite: { "$f(histnorm='count', $$rest)": "$f(histnorm='', $$rest)" }
    before: go.Histogram(histnorm='count')
    after: go.Histogram(histnorm='')
  - in: plotly 3.0
    why: the values of a trace are a list, and not an iterator or a view
    error: Invalid value of type 'builtins.(range|dict_keys|dict_values|map|zip|set)' received
    only: { v: ^(?!list\() }
    when: is_a($v, 'range', 'dict_keys', 'dict_values', 'map', 'zip', 'set')
    rewrite:
      $f(x=$v, $$rest): $f(x=list($v), $$rest)
      $f(y=$v, $$rest): $f(y=list($v), $$rest)
      $f(text=$v, $$rest): $f(text=list($v), $$rest)
      $f(labels=$v, $$rest): $f(labels=list($v), $$rest)
      $f(values=$v, $$rest): $f(values=list($v), $$rest)
    before: "go.Bar(x={'a': 1}.keys())"
    after: "go.Bar(x=list({'a': 1}.keys()))"
  - in: plotly 3.0
    why: a figure's traces are a tuple, and are added through the figure
    error: "'tuple' object has no attribute '(extend|append)'"
    rewrite:
      $f['data'].extend($t): $f.add_traces(list($t))
      $f['data'].append($t): $f.add_trace($t)
      $f.data.extend($t): $f.add_traces(list($t))
      $f.data.append($t): $f.add_trace($t)
    before: go.Figure()['data'].append(go.Bar())
    after: go.Figure().add_trace(go.Bar())
