setup: |
  import pydot
entries:
  - in: pydot 1.2
    why: reading a graph gives a list of graphs
    error: "'list' object has no attribute"
    only: { m: ^(create|write|get|set|add|to_string) }
    when: isinstance($g, list) and is_a($g[0], 'Dot')
    rewrite: { $g.$m($$rest): "$g[0].$m($$rest)" }
    before: |
      graph = pydot.graph_from_dot_data('digraph tree { a -> b }')
      graph.get_name()
    after: |
      graph = pydot.graph_from_dot_data('digraph tree { a -> b }')
      graph[0].get_name()
