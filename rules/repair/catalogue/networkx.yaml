setup: |
  import numpy as np
  import networkx as nx
  g = nx.path_graph(3)
entries:
  - in: NetworkX 2.4
    why: node and edge became nodes and adj
    error: Graph' object has no attribute '(node|edge)'
    rewrite: { $g.node: $g.nodes, $g.edge: $g.adj }
    before: g.node[0]
    after: g.nodes[0]
  - in: NetworkX 2.0
    why: the methods give views, so their iter forms are gone
    rewrite:
      $g.nodes_iter($$rest): $g.nodes($$rest)
      $g.edges_iter($$rest): $g.edges($$rest)
      $g.neighbors_iter($$rest): $g.neighbors($$rest)
      $g.degree_iter($$rest): $g.degree($$rest)
      $g.adjacency_iter(): $g.adjacency()
    before: list(g.edges_iter())
    after: list(g.edges())
  - in: NetworkX 2.0
    why: degrees are a view, and no longer a dictionary
    error: DegreeView' object has no attribute
    when: type($d).__name__.endswith('DegreeView')
    only: { m: ^(values|items|keys)$ }
    rewrite: { $d.$m(): dict($d).$m() }
    before: list(g.degree().values())
    after: list(dict(g.degree()).values())
  - in: NetworkX 3.0
    why: graphs are made from arrays, and no longer from matrices
    move:
      networkx.from_numpy_matrix: networkx.from_numpy_array
      networkx.from_scipy_sparse_matrix: networkx.from_scipy_sparse_array
      networkx.from_pandas_dataframe: networkx.from_pandas_edgelist
      networkx.adj_matrix: networkx.adjacency_matrix
    rewrite: { networkx.to_numpy_matrix($$rest): numpy.asmatrix(networkx.to_numpy_array($$rest)) }
    before: len(nx.from_numpy_matrix(np.eye(2)))
    after: len(nx.from_numpy_array(np.eye(2)))
  - in: NetworkX 2.4
    why: connected_component_subgraphs is gone
    rewrite:
      {
        networkx.connected_component_subgraphs($g): "[$g.subgraph(part).copy() for part in networkx.connected_components($g)]",
      }
    before: len(list(nx.connected_component_subgraphs(g)))
    after: len(list([g.subgraph(part).copy() for part in nx.connected_components(g)]))
  - in: NetworkX 3.0
    why: a graph describes itself
    rewrite: { networkx.info($g): str($g) }
    before: nx.info(g)
    after: str(g)
