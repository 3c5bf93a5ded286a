# The CodeModernization study: Kaggle notebooks as they are, upgraded, and on their own day's packages.
# docs/kaggle.md says where the inputs come from. Give them with --set, or write them here.
vars:
  # Each of these three is a path of yours, or what a target under "Collection" makes.
  notebooks: notebooks # {competition}_{user}_{slug}_v{N}_{status}.ipynb; or ":collected/notebooks"
  info: study.json # each notebook's date and reported score; or ":facts/info.json"
  data: mle-bench # {competition}/prepared/{public,private}; or ":prepared/data"
  data_version: 1 # so that a clone with the lock needs no data. Raise it when the data changes
  competitions: [leaf-classification, spooky-author-identification] # those to collect
  kaggle: https://api.kaggle.com
  tolerance: 0.05
  models: [none] # profiles under `llm`. Each is tried with both strategies
  repair: auto # or catalogue; or file or cell, which need a model; or a list of them
  prompts: [default] # or files, each in place of the method's system prompt
  repeat: 1 # samples of each arm. The number of a repeat is the seed of its runs
  downgrade: true # false leaves out the downgrade arms
  timeout: 12m # for one run of a notebook
  repair_timeout: 1h # for all the runs of one repair
  policy: published # or resolved, for pins that are known to install together
  old: ":old_environment" # or ":image", to run the downgrades in Docker
  # Stands for Kaggle's image: installed for every notebook, besides what it imports.
  base: [numpy, pandas, scipy, scikit-learn, matplotlib, seaborn]
  # Modules that cmbuild does not know, as { module: package on PyPI }.
  packages: {}

llm:
  gpt: { model: null } # name one here, or with --set llm.gpt.model=NAME

x-public: &public
  data:
    path: ${{ vars.data }}/${{ each.notebook.competition }}/prepared/public
    version: ${{ vars.data_version }}
x-notebook: &notebook
  <<: *public
  notebook: ${{ vars.notebooks }}/${{ each.notebook.file }}
x-layout: &layout
  layout: kaggle
  competition: ${{ each.notebook.competition }}
x-limits: &limits
  timeout: ${{ vars.repair_timeout }}
  resources: { memory: 8G }
x-run: &run
  <<: *limits
  rule: notebook.execute
  timeout: ${{ vars.timeout }}
  with: { <<: *layout, seed: "${{ each.repeat }}" }
x-grading: &grading
  rule: kaggle.grade
  with:
    competition: ${{ each.notebook.competition }}
x-answers: &answers
  data:
    path: ${{ vars.data }}/${{ each.notebook.competition }}/prepared/*/*.csv
    version: ${{ vars.data_version }}
x-repair: &repair
  <<: *limits
  rule: repair.notebook
  unless: ":verdict/verdict.json#replicable"
  each:
    model: ${{ vars.models }}
    level: { rows: ":levels/levels.csv", id: level }
    prompt: ${{ vars.prompts }}
  repeat: ${{ vars.repeat }}
  llm: ${{ each.model }}
  prompts:
    system: ${{ each.prompt }}
x-repair-settings: &repair-settings
  <<: *layout
  date: ${{ each.notebook.date }}
  method: ${{ each.level }}
  drift: fix
  seed: 1

targets:
  # Collection. These need your Kaggle credentials, and run only if a variable above names them.

  collected:
    rule: kaggle.collect
    with:
      base_url: ${{ vars.kaggle }}
      competitions: ${{ vars.competitions }}
      status: [C1]

  meta_kaggle:
    rule: kaggle.download
    each:
      table: [Competitions, KernelVersionCompetitionSources, KernelVersions, Kernels, Submissions, Users]
    with:
      base_url: ${{ vars.kaggle }}
      dataset: kaggle/meta-kaggle
      file: ${{ each.table }}.csv

  facts:
    rule: kaggle.meta
    gather: { tables: ":meta_kaggle/data" }
    with:
      competitions: ${{ vars.competitions }}

  prepared:
    description: Has MLE-bench's own tool download and split the data
    pass_env: KAGGLE_*
    out: [data/*/prepared/**]
    run: |
      for competition in ${{ vars.competitions }}; do
        mlebench prepare --competition-id "$competition" --data-dir data
      done

  # Metadata

  catalog:
    rule: kaggle.catalog
    in:
      notebooks: ${{ vars.notebooks }}/*.{ipynb,py}
      info: ${{ vars.info }}
      answers:
        path: ${{ vars.data }}/*/prepared/private/*.csv
        version: ${{ vars.data_version }}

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

  # The baseline: each notebook as it is, on today's packages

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
    <<: *run
    description: The first run, which decides whether a notebook is repaired
    environment: ":environment"
    in: *notebook
    with: { <<: *layout, seed: 1 }

  grade:
    <<: *grading
    in: { <<: *answers, submission: ":execute/files" }

  verdict:
    rule: kaggle.verdict
    in: { metadata: ":metadata", run: ":execute/run.json", grade: ":grade" }
    with:
      tolerance: ${{ vars.tolerance }}

  baseline_run:
    <<: *run
    description: A run for each repeat. The first has the key of `execute`
    environment: ":environment"
    repeat: ${{ vars.repeat }}
    in: *notebook

  baseline_grade:
    <<: *grading
    in: { <<: *answers, submission: ":baseline_run/files" }

  scores:
    rule: kaggle.scores
    gather: &baseline { metadata: ":metadata", runs: ":baseline_run/run.json", grades: ":baseline_grade" }
    partial: true
    with:
      tolerance: ${{ vars.tolerance }}

  # Upgrade: what did not replicate is repaired for today's packages

  levels:
    description: Makes rows of vars.repair, which may be one method or a list
    out: [levels.csv]
    run: printf '%s\n' level ${{ vars.repair }} > levels.csv

  upgraded:
    <<: *repair
    environment: ":environment"
    in: { <<: *notebook, baseline: ":execute", lock: ":environment/requirements.lock" }
    with: *repair-settings

  # Arms that made the same edits share this run. With no edits, or still broken, it keeps the baseline's.
  upgrade_run:
    <<: *run
    if: ":upgraded/repair.json#edits"
    unless: ":upgraded/repair.json#cause"
    environment: ":environment"
    in: { <<: *public, notebook: ":upgraded/source" }

  upgrade_grade:
    <<: *grading
    in: { <<: *answers, submission: ":upgrade_run/files" }

  # Downgrade: it runs on the packages of its day, in one environment for each user and competition

  pins:
    rule: notebook.pins
    if: ${{ vars.downgrade }}
    in: { metadata: ":metadata" }
    with:
      policy: ${{ vars.policy }}

  grouped:
    rule: python.oldest
    if: ${{ vars.downgrade }}
    gather: { pins: ":pins/pins.txt" }
    by: [competition, user, has_data]
    partial: true

  old_environment:
    rule: python.lock
    if: ${{ each.has_data }}
    in: { requirements: ":grouped" }
    with: { lenient: true }

  dockerfile:
    rule: docker.dockerfile
    in: { pins: ":old_environment/requirements.lock" }
    gather: { metadata: ":metadata" }
    by: [competition, user, has_data]

  image:
    rule: docker.image
    in: { context: ":dockerfile" }

  downgraded:
    <<: *repair
    environment: ${{ vars.old }}
    in: { <<: *notebook, lock: ":old_environment/requirements.lock" }
    with: { <<: *repair-settings, strategy: downgrade }

  downgrade_run:
    <<: *run
    unless: ":downgraded/repair.json#cause"
    environment: ${{ vars.old }}
    in: { <<: *public, notebook: ":downgraded/source" }

  downgrade_grade:
    <<: *grading
    in: { <<: *answers, submission: ":downgrade_run/files" }

  # Results. With -k, an image that fails costs only its own notebooks' downgrades.

  comparison:
    description: Baseline, upgrade and downgrade in one table
    rule: kaggle.scores
    gather:
      <<: *baseline
      repairs: ":upgraded/*.json"
      reruns: ":upgrade_run/run.json"
      regrades: ":upgrade_grade"
      downgrades: ":downgraded/*.json"
      downgrade_runs: ":downgrade_run/run.json"
      downgrade_grades: ":downgrade_grade"
    partial: true
    with:
      tolerance: ${{ vars.tolerance }}

  published:
    description: The study's own figures, judged by the same rule
    rule: kaggle.scores
    in:
      figures: ${{ vars.info }}
    with:
      tolerance: ${{ vars.tolerance }}

  # Beyond the study: the first cell after which a notebook holds other values than in its own day

  trace_old:
    <<: *limits
    rule: notebook.trace
    environment: ${{ vars.old }}
    each:
      notebook: { rows: ":catalog/notebooks.jsonl", id: id }
    in: *notebook
    with: { <<: *layout, control: true }

  trace_new:
    <<: *limits
    rule: notebook.trace
    environment: ":environment"
    in: *notebook
    with: *layout

  divergence:
    rule: notebook.divergence
    in: { old: ":trace_old", new: ":trace_new" }

default: [kernel, scores]
