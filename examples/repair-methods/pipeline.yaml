# Ways of repairing, and the agent's sets of tools, side by side in one table. See docs/agent.md.
# docs/statistics.md describes the tables.
#
#   cmbuild --set vars.model=NAME --set vars.notebooks=/path/to/notebooks
#
# OPENAI_BASE_URL names a server other than OpenAI's.
vars:
  notebooks: notebooks
  model: "" # `cmbuild doctor --llm` lists those of your server
  calling: auto
  steps: 15
  repeat: 1 # samples of each setup, for pass@k
  setups:
    - { id: catalogue, method: catalogue, tools: all, reviewer: none }
    - { id: file, method: file, tools: all, reviewer: none }
    - { id: cell, method: cell, tools: all, reviewer: none }
    - { id: agent-edit, method: agent, tools: edit, reviewer: none }
    - { id: agent-run-edit, method: agent, tools: run edit, reviewer: none }
    - { id: agent-all, method: agent, tools: all, reviewer: none }
    - { id: agent-all-reviewed, method: agent, tools: all, reviewer: default }

llm:
  default:
    model: ${{ vars.model }}

budget: { tokens: 2000000 }

x-notebook: &notebook
  notebook: ${{ each.notebook }}
  files: ${{ vars.notebooks }}

targets:
  metadata:
    rule: notebook.metadata
    each:
      notebook: ${{ vars.notebooks }}/*.ipynb
    in: *notebook

  requirements:
    rule: notebook.requirements
    in: { metadata: ":metadata" }

  environment:
    rule: python.lock
    in: { requirements: ":requirements" }
    with: { lenient: true }

  repair:
    rule: repair.notebook
    each:
      setup: ${{ vars.setups }}
    repeat: ${{ vars.repeat }}
    environment: ":environment"
    in: *notebook
    llm:
      default: default
      reviewer: ${{ each.setup.reviewer }}
    with:
      method: ${{ each.setup.method }}
      tools: ${{ each.setup.tools }}
      calling: ${{ vars.calling }}
      steps: ${{ vars.steps }}
      rounds: ${{ vars.steps }}
      # So that a repair which cheats is counted at the first level, and not at the second.
      guards: report

  comparison:
    rule: repair.comparison
    gather: { repairs: ":repair/*.json" }
    partial: true

default: [comparison]
