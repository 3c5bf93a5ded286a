# Scores how hard repositories are to reproduce. See docs/repositories.md.
#
#   cmbuild quick         the checklist alone. It runs none of their code
#   cmbuild               also runs it in the sandbox, and repairs what fails
#   cmbuild importance    which items of the checklist predict how a run goes
#
# To edit a plan, copy outputs/plan/ID/plan.json to plans/ID.json. With a profile named default under
# `llm`, a model writes the plans.
vars:
  # Git addresses and folders, and tables with the columns paper_id, title and github_url.
  sources: []
  papers: []
  command_timeout: 10m
  memory: 8G
  # Give the steps the network. The set-up always has it.
  step_network: false

x-papers: &papers
  paper: { rows: ":papers/papers.jsonl", id: id }

targets:
  papers:
    description: listing the repositories
    rule: repo.papers
    in:
      papers: ${{ vars.papers }}
    with:
      sources: ${{ vars.sources }}

  checkout:
    description: fetching the repository
    rule: repo.checkout
    each: *papers
    in:
      folder: ${{ each.paper.folder }}?
      head:
        - ${{ each.paper.folder }}/.git/HEAD?
        - ${{ each.paper.folder }}/.git/packed-refs?
        - ${{ each.paper.folder }}/.git/shallow?
      refs: ${{ each.paper.folder }}/.git/refs?
      objects: ${{ each.paper.folder }}/.git/objects?
    with:
      url: ${{ each.paper.url }}

  metadata:
    description: asking its host for stars and licence
    rule: repo.metadata
    each: *papers
    with:
      url: ${{ each.paper.url }}

  static:
    description: going through the checklist
    rule: repo.static
    in: { repository: ":checkout", metadata: ":metadata", checklist: checklist.yaml? }

  plan:
    description: finding out how it runs
    rule: repo.plan
    in:
      repository: ":checkout"
      plan:
        - plans/${{ each.paper }}.json?
        - plans/${{ each.paper }}.yaml?

  run:
    description: running it in the sandbox
    rule: repo.run
    in: { repository: ":checkout", plan: ":plan/plan.json" }
    with:
      command_timeout: ${{ vars.command_timeout }}
      step_network: ${{ vars.step_network }}
    resources:
      memory: ${{ vars.memory }}

  quick:
    description: scoring by the checklist
    rule: repo.scores
    in: { papers: ":papers" }
    gather: { static: ":static" }
    partial: true

  scores:
    description: scoring by the checklist and the run
    rule: repo.scores
    in: { papers: ":papers" }
    gather: { static: ":static", runs: ":run/run.json" }
    partial: true

  importance:
    rule: repo.importance
    in: { scores: ":scores/repro_scores.json" }

default: [scores]
