# The errors that notebooks were saved with, as in the Untangling Knots study. See docs/errors.md.
#
#   cmbuild summary --set vars.notebooks=/path/to/notebooks
#   cmbuild github_summary       # a sample of GitHub. GITHUB_TOKEN makes it three times as quick
vars:
  notebooks: ../demo/notebooks
  repositories: 20
  seed: 0

targets:
  errors:
    rule: errors.find
    in:
      notebooks: ${{ vars.notebooks }}

  summary:
    rule: errors.summary
    in: { found: ":errors" }

  repositories:
    rule: errors.search
    with:
      sample: ${{ vars.repositories }}
      seed: ${{ vars.seed }}

  github_errors:
    rule: errors.find
    each:
      repository: { rows: ":repositories/repositories.csv", id: id }
    with:
      repository: ${{ each.repository.url }}

  github_summary:
    rule: errors.summary
    gather: { found: ":github_errors/found.json" }
    partial: true

default: [summary]
