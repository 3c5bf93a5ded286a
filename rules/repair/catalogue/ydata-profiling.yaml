setup: |
  import pandas as pd
  import ydata_profiling
  df = pd.DataFrame({'a': [1, 2]})
entries:
  - in: ydata-profiling 4.0
    why: a report's style is set under html
    error: validation errors? for Settings.*style
    rewrite: { "$f(style=$v, $$rest)": "$f(html={'style': $v}, $$rest)" }
    before: "df.profile_report(style={'full_width': True}).config.html.full_width"
    after: "df.profile_report(html={'style': {'full_width': True}}).config.html.full_width"
