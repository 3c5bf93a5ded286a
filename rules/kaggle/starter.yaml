# Which of these Kaggle notebooks still run, and still give their score? Ask with `cmbuild scores`.
vars:
  notebooks: __NOTEBOOKS__ # a folder of {competition}_{user}_{slug}_v{N}_{status}.ipynb
  info: __INFO__ # each notebook's reported_score and creation date, as JSON or CSV
  data: __DATA__ # MLE-bench's folder, with {competition}/prepared/{public,private}
  tolerance: 0.05
  repair: auto # or catalogue; or file or cell, with a profile under `llm`
  # Approximates Kaggle's image: installed for every notebook, besides what it imports.
  base: [numpy, pandas, scipy, scikit-learn, matplotlib, seaborn]
  # Modules that cmbuild does not know, as { module: package on PyPI }.
  packages: {}

targets:
  catalog:
    rule: kaggle.catalog
    in:
      notebooks: ${{ vars.notebooks }}/*.{ipynb,py}
      info: ${{ vars.info }}
      answers: ${{ vars.data }}/*/prepared/private/*.csv

  metadata:
    rule: notebook.metadata
    each:
      notebook: { rows: ":catalog/notebooks.jsonl", id: id }
    in:
      notebook: ${{ vars.notebooks }}/${{ each.notebook.file }}
    with:
      competition: ${{ each.notebook.competition }}
      date: ${{ each.notebook.date }}
      reported_score: ${{ each.notebook.reported_score }}
      run_time: ${{ each.notebook.run_time }}
      datasets: ${{ each.notebook.datasets }}
      packages: ${{ vars.packages }}

  kernel:
    rule: notebook.inventory
    gather: { metadata: ":metadata" }

  requirements:
    rule: notebook.requirements
    if: ${{ each.notebook.has_data }}
    in: { metadata: ":metadata" }
    with:
      base: ${{ vars.base }}

  environment:
    rule: python.lock
    in: { requirements: ":requirements" }
    with: { lenient: true }

  execute:
    rule: notebook.execute
    environment: ":environment"
    in:
      notebook: ${{ vars.notebooks }}/${{ each.notebook.file }}
      data: ${{ vars.data }}/${{ each.notebook.competition }}/prepared/public
    with:
      layout: kaggle
      competition: ${{ each.notebook.competition }}
      seed: 1 # as its repair has
    timeout: 12m
    resources: { memory: 8G }

  grade:
    rule: kaggle.grade
    in:
      submission: ":execute/files"
      data: ${{ vars.data }}/${{ each.notebook.competition }}/prepared/*/*.csv
    with:
      competition: ${{ each.notebook.competition }}

  scores:
    rule: kaggle.scores
    gather: { metadata: ":metadata", runs: ":execute/run.json", grades: ":grade" }
    partial: true
    with:
      tolerance: ${{ vars.tolerance }}

  verdict:
    rule: kaggle.verdict
    in: { metadata: ":metadata", run: ":execute/run.json", grade: ":grade" }
    with:
      tolerance: ${{ vars.tolerance }}

  repaired:
    description: Repairs what did not replicate
    rule: repair.notebook
    unless: ":verdict/verdict.json#replicable"
    environment: ":environment"
    in:
      notebook: ${{ vars.notebooks }}/${{ each.notebook.file }}
      data: ${{ vars.data }}/${{ each.notebook.competition }}/prepared/public
      baseline: ":execute"
      lock: ":environment/requirements.lock"
    with:
      layout: kaggle
      competition: ${{ each.notebook.competition }}
      date: ${{ each.notebook.date }}
      method: ${{ vars.repair }}
      drift: fix
    timeout: 1h
    resources: { memory: 8G }

  regrade:
    rule: kaggle.grade
    in:
      submission: ":repaired/files"
      data: ${{ vars.data }}/${{ each.notebook.competition }}/prepared/*/*.csv
    with:
      competition: ${{ each.notebook.competition }}

  comparison:
    description: The scores before and after repair
    rule: kaggle.scores
    gather:
      metadata: ":metadata"
      runs: ":execute/run.json"
      grades: ":grade"
      repairs: ":repaired/*.json"
      regrades: ":regrade"
    partial: true
    with:
      tolerance: ${{ vars.tolerance }}

default: [kernel, scores]
