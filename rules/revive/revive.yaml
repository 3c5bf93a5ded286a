# What `cmbuild revive` builds. The command adds the notebooks, and what its flags say.
vars:
  base: [numpy, pandas, matplotlib, scipy, scikit-learn]
  packages: {}
  timeout: 1h
  memory: 8G
  rounds: 10
  steps: 30
  checkpoints: true
  tolerance: 0.00001
  dates: index
  brace: "{"

x-notebook: &notebook
  notebook: ${{ each.notebook.file }}
  files: ["${{ each.notebook.files }}", "!.*"]
x-settings: &settings
  rounds: ${{ vars.rounds }}
  steps: ${{ vars.steps }}
  checkpoints: ${{ vars.checkpoints }}
  tolerance: ${{ vars.tolerance }}
x-limits: &limits
  timeout: ${{ vars.timeout }}
  resources:
    memory: ${{ vars.memory }}
x-repair: &repair
  <<: *limits
  rule: repair.notebook

targets:
  revive.metadata:
    rule: notebook.metadata
    in: *notebook
    with:
      packages: ${{ vars.packages }}

  revive.requirements:
    rule: notebook.requirements
    in: { metadata: ":revive.metadata" }
    with:
      base: ${{ vars.base }}

  revive.environment:
    rule: python.lock
    in: { requirements: ":revive.requirements" }
    with: { lenient: true }

  revive:
    <<: *repair
    environment: ":revive.environment"
    in: { <<: *notebook, lock: ":revive.environment/requirements.lock" }
    with: { <<: *settings, strategy: upgrade }

  revive.pins:
    rule: notebook.pins
    in: { metadata: ":revive.metadata" }
    with:
      base: ${{ vars.base }}
      date: ${{ each.notebook.date }}
      commit_date: ${{ each.notebook.commit_date }}
      dates: ${{ vars.dates }}

  revive.downgrade:
    <<: *repair
    environment: ":revive.pins"
    in: { <<: *notebook, lock: ":revive.pins/requirements.lock" }
    with: { <<: *settings, strategy: downgrade }

  revive.trace-old:
    <<: *limits
    rule: notebook.trace
    environment: ":revive.pins"
    in: *notebook
    with: { control: true }

  revive.trace-new:
    <<: *limits
    rule: notebook.trace
    environment: ":revive.environment"
    in: { <<: *notebook, edited: ":revive/notebook" }

  revive.divergence:
    rule: notebook.divergence
    in: { old: ":revive.trace-old", new: ":revive.trace-new" }
    with:
      tolerance: ${{ vars.tolerance }}
