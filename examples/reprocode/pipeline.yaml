# ReProCode's table of 16 papers, from its own metadata and logs. See docs/repositories.md.
#
#   cmbuild verify --set vars.data=DATA    recomputes the published table, and holds it to cmbuild.lock
#   cmbuild --set vars.data=DATA           also the default scoring, and which items matter
#
# DATA has papers_list.csv, raw_metadata.json and runtime_logs/, from github.com/emmanuelayanful/ReProCode
# at 7ff4852.
vars:
  data: data

targets:
  published:
    rule: repo.scores
    in:
      recorded: ${{ vars.data }}
    with: { scoring: published }
    verify: { rerun: true }

  scores:
    rule: repo.scores
    in:
      recorded: ${{ vars.data }}
      checklist: checklist.yaml?

  importance:
    rule: repo.importance
    in: { scores: ":scores/repro_scores.json" }
