# Turns forum posts into a buggy and a patched program that both run. See docs/bugs.md.
#
#   cmbuild              the pairs, in outputs/pair/, and a leaderboard
#   cmbuild reference    runs the pairs that come with the posts, with no model
#   cmbuild reviewers    scores the reviewers against the labels that come with the posts
vars:
  # Files of posts (JSON Lines, CSV, or one post as text), and addresses of posts.
  posts: []
  urls: []
  labels: []
  # Profiles under `llm`. Each generator is tried with each reviewer.
  generators: [default]
  reviewers: [default]
  embeddings: none
  # Switch a piece of guidance off for an ablation.
  intent: true
  requirements: true
  reasoning: true
  revisions: 3
  # Use the Python and the packages of the post's date.
  as_of_post: false
  # Packages that a model may ask for, besides the well-known ones.
  packages: []

llm:
  # Name a model here, or with --set llm.default.model=NAME. `cmbuild doctor --llm` lists those of your server.
  default: { model: null }

x-question: &question
  question: ":posts/posts/${{ each.post }}/question.json"
x-answer: &answer
  <<: *question
  answer: ":posts/posts/${{ each.post }}/answer.json"
x-reference: &reference
  reference: ":posts/posts/${{ each.post }}/reference.json"
x-posts: &posts
  post: { rows: ":posts/posts.jsonl", id: id }
x-models: &models
  each:
    <<: *posts
    generator: ${{ vars.generators }}
    reviewer: ${{ vars.reviewers }}
  llm:
    default: ${{ each.generator }}
    reviewer: ${{ each.reviewer }}
x-intent: &intent
  <<: *models
  rule: bugs.guidance
  if: ${{ vars.intent }}
  with: { piece: intent, revisions: "${{ vars.revisions }}" }
x-requirements: &requirements
  <<: *intent
  if: ${{ vars.requirements }}
  with: { piece: requirements, revisions: "${{ vars.revisions }}" }
x-reasoning: &reasoning
  <<: *intent
  if: ${{ vars.reasoning }}
  with: { piece: reasoning, revisions: "${{ vars.revisions }}" }
x-program: &program
  <<: *models
  rule: bugs.program
  with:
    revisions: ${{ vars.revisions }}
    as_of_post: ${{ vars.as_of_post }}
    packages: ${{ vars.packages }}

targets:
  posts:
    rule: bugs.posts
    in:
      posts: ${{ vars.posts }}
      labels: ${{ vars.labels }}
    with:
      urls: ${{ vars.urls }}

  buggy_intent: { <<: *intent, in: *question }
  buggy_requirements: { <<: *requirements, in: *question }
  buggy_reasoning: { <<: *reasoning, in: *question }
  buggy:
    <<: *program
    in:
      <<: *question
      intent: ":buggy_intent?"
      requirements: ":buggy_requirements?"
      reasoning: ":buggy_reasoning?"

  patched_intent: { <<: *intent, in: *answer }
  patched_requirements: { <<: *requirements, in: *answer }
  patched_reasoning: { <<: *reasoning, in: *answer }
  patched:
    <<: *program
    in:
      <<: *answer
      buggy: ":buggy/program.json"
      intent: ":patched_intent?"
      requirements: ":patched_requirements?"
      reasoning: ":patched_reasoning?"

  pair:
    rule: bugs.pair
    in: { <<: *answer, buggy: ":buggy/program.json", patched: ":patched/program.json" }

  similarity:
    rule: bugs.similarity
    llm: ${{ vars.embeddings }}
    in: { <<: *reference, pair: ":pair/pair.json" }

  leaderboard:
    rule: bugs.leaderboard
    in: { skipped: ":posts/skipped.csv" }
    gather: { pairs: ":pair/pair.json", programs: ":patched/program.json", similarity: ":similarity" }
    partial: true

  rerun:
    rule: bugs.rerun
    each: *posts
    in: { <<: [*question, *reference] }

  reference:
    rule: bugs.reference
    in: { skipped: ":posts/skipped.csv" }
    gather: { reruns: ":rerun" }
    partial: true

  judge:
    rule: bugs.judge
    each:
      <<: *posts
      reviewer: ${{ vars.reviewers }}
    llm: ${{ each.reviewer }}
    in: { <<: [*answer, *reference] }

  reviewers:
    rule: bugs.reviewers
    gather: { judgements: ":judge" }
    partial: true

default: [leaderboard]
