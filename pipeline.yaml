# The demo: six notebooks in the styles of 2015 to 2020, on a made-up competition.
# Do they still run and give their scores, and can they be repaired with no model?
# Try: npm start -- --set vars.tolerance=0.5
vars:
  tolerance: 0.05
  seed: 1

targets:
  data:
    description: Makes up the competition's data
    in: { script: examples/demo/make_data.py }
    out: [public, private]
    run: python3 ${{ in.script }} ${{ vars.seed }}

  metadata:
    rule: notebook.metadata
    each:
      notebook: { rows: examples/demo/notebooks.csv, id: notebook }
    in:
      notebook: examples/demo/notebooks/${{ each.notebook }}.ipynb
    with:
      competition: support-tickets
      date: ${{ each.notebook.date }}
      reported_score: ${{ each.notebook.reported_score }}

  kernel:
    rule: notebook.inventory
    gather: { metadata: ":metadata" }

  requirements:
    rule: notebook.requirements
    in: { metadata: ":metadata" }

  environment:
    rule: python.lock
    in: { requirements: ":requirements" }

  execute:
    rule: notebook.execute
    environment: ":environment"
    in:
      notebook: examples/demo/notebooks/${{ each.notebook }}.ipynb
      data: ":data/public"
    with: { layout: kaggle, competition: support-tickets }
    timeout: 5m
    trusted: true # these notebooks are our own, so the demo needs no sandbox

  grade:
    rule: kaggle.grade
    in: { submission: ":execute/files", data: ":data" }
    with: { metric: log_loss }

  repaired:
    rule: repair.notebook
    environment: ":environment"
    in:
      notebook: examples/demo/notebooks/${{ each.notebook }}.ipynb
      data: ":data/public"
      baseline: ":execute"
      lock: ":environment/requirements.lock"
    with:
      layout: kaggle
      competition: support-tickets
      date: ${{ each.notebook.date }}
      drift: fix
    timeout: 10m
    trusted: true

  regrade:
    rule: kaggle.grade
    in: { submission: ":repaired/files", data: ":data" }
    with: { metric: log_loss }

  scores:
    rule: kaggle.scores
    gather:
      metadata: ":metadata"
      runs: ":execute/run.json"
      grades: ":grade"
      repairs: ":repaired/*.json"
      regrades: ":regrade"
    with:
      tolerance: ${{ vars.tolerance }}

default: [kernel, scores]
