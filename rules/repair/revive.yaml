# What `cmbuild revive` builds. The command adds the notebooks, and what its flags say.
vars:
  base: [numpy, pandas, matplotlib, scipy, scikit-learn]
  packages: {}
  timeout: 1h
  memory: 8G
  rounds: 10
  tolerance: 0.00001
  brace: "{"

targets:
  revive.metadata:
    rule: notebook.metadata
    in:
      notebook: ${{ each.notebook.file }}
      files: ["${{ each.notebook.files }}", "!.*"]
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
    rule: repair.notebook
    environment: ":revive.environment"
    in:
      notebook: ${{ each.notebook.file }}
      files: ["${{ each.notebook.files }}", "!.*"]
      lock: ":revive.environment/requirements.lock"
    with:
      rounds: ${{ vars.rounds }}
      tolerance: ${{ vars.tolerance }}
    timeout: ${{ vars.timeout }}
    resources:
      memory: ${{ vars.memory }}
