# Which of these notebooks still run? Ask with `cmbuild scores`. `cmbuild revive .` repairs them.
# They run in a sandbox with no network, on today's packages. The originals are never changed.
vars:
  # Installed for every notebook. Those that need nothing more share one environment.
  base: [numpy, pandas, matplotlib, scipy, scikit-learn]
  # Modules that cmbuild does not know, as { module: package on PyPI }.
  packages: {}
  # What notebooks can see. Other notebooks and scripts count only where one is named.
  files: __FILES__

targets:
  metadata:
    rule: notebook.metadata
    each:
      notebook: { files: __NOTEBOOKS__ }
    in:
      notebook: ${{ each.notebook }}
      files: ${{ vars.files }}
    with:
      packages: ${{ vars.packages }}

  kernel:
    rule: notebook.inventory
    gather: { metadata: ":metadata" }

  requirements:
    rule: notebook.requirements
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
      notebook: ${{ each.notebook }}
      files: ${{ vars.files }}
    timeout: 30m
    resources: { memory: 8G }
    # network: true    # for notebooks that download their data

  scores:
    rule: notebook.summary
    gather: { metadata: ":metadata", runs: ":execute/run.json" }
    partial: true

default: [scores]
