# The demo: six notebooks in the styles of 2015 to 2020, on a made-up competition.
# Each has the outputs of a run on its old libraries. One has a module, and one a silent change.
# Do they still run and give their scores, and can they be repaired with no model?
# Try: npm start -- --set vars.tolerance=0.5
# With micromamba, `npm start -- comparison divergence` also runs them on their own day's packages.
vars:
  tolerance: 0.05
  seed: 1

x-running: &running
  environment: ":environment"
  in: &notebook
    notebook: examples/demo/notebooks/${{ each.notebook }}.ipynb
    files: examples/demo/notebooks/*.py
    data: ":data/public"
  with: &layout { layout: kaggle, competition: support-tickets }
  timeout: 10m
  trusted: true # these notebooks are our own, so the demo needs no sandbox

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
      files: examples/demo/notebooks/*.py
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

  execute: { <<: *running, rule: notebook.execute }

  grade:
    rule: kaggle.grade
    in: { submission: ":execute/files", data: ":data" }
    with: { metric: log_loss }

  repaired:
    <<: *running
    rule: repair.notebook
    in: { <<: *notebook, baseline: ":execute", lock: ":environment/requirements.lock" }
    with:
      <<: *layout
      date: ${{ each.notebook.date }}
      drift: fix

  regrade:
    rule: kaggle.grade
    in: { submission: ":repaired/files", data: ":data" }
    with: { metric: log_loss }

  scores:
    rule: kaggle.scores
    gather: &results
      metadata: ":metadata"
      runs: ":execute/run.json"
      grades: ":grade"
      repairs: ":repaired/*.json"
      regrades: ":regrade"
    with:
      tolerance: ${{ vars.tolerance }}

  pins:
    rule: notebook.pins
    in: { metadata: ":metadata", releases: examples/demo/releases.csv }
    with: { policy: published }

  dockerfile:
    rule: docker.dockerfile
    in: { pins: ":pins/pins.txt" }

  # The rest is not built by default.

  report:
    description: The pages of `cmbuild serve`, as static files
    rule: web.report
    gather: { scores: ":scores", runs: ":execute", repairs: ":repaired" }
    with: { title: Six old notebooks }

  image:
    description: Needs Docker
    rule: docker.image
    in: { context: ":dockerfile" }

  old_environment:
    rule: python.lock
    in: { requirements: ":pins/pins.txt" }
    with: { lenient: true }

  downgraded:
    <<: *running
    rule: repair.notebook
    environment: ":old_environment"
    with: { <<: *layout, strategy: downgrade }

  downgrade_grade:
    rule: kaggle.grade
    in: { submission: ":downgraded/files", data: ":data" }
    with: { metric: log_loss }

  comparison:
    description: Baseline, upgrade and downgrade in one table
    rule: kaggle.scores
    gather: { <<: *results, downgrades: ":downgraded/*.json", downgrade_grades: ":downgrade_grade" }
    with:
      tolerance: ${{ vars.tolerance }}

  trace_old: { <<: *running, rule: notebook.trace, environment: ":old_environment" }
  trace_new: { <<: *running, rule: notebook.trace }
  divergence:
    rule: notebook.divergence
    in: { old: ":trace_old", new: ":trace_new" }

default: [kernel, dockerfile, scores]
