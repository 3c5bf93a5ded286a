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
    rewrite: { networkx.to_numpy_matrix($$rest): numpy.asmatrix(networkx.to_numpy_array($$rest)) }
    before: len(nx.from_numpy_matrix(np.eye(2)))
    after: len(nx.from_numpy_array(np.eye(2)))
  - in: NetworkX 3.0
    why: the function is gone, and its successor gives an array, whose * and ** work element by element
    rewrite:
      networkx.adj_matrix($$rest): scipy.sparse.csr_matrix(networkx.adjacency_matrix($$rest))
      networkx.linalg.adj_matrix($$rest): scipy.sparse.csr_matrix(networkx.adjacency_matrix($$rest))
      networkx.linalg.graphmatrix.adj_matrix($$rest): scipy.sparse.csr_matrix(networkx.adjacency_matrix($$rest))
      networkx.to_scipy_sparse_matrix(format=$t, $$rest): scipy.sparse.csr_matrix(networkx.to_scipy_sparse_array($$rest)).asformat($t)
      networkx.to_scipy_sparse_matrix($$rest): scipy.sparse.csr_matrix(networkx.to_scipy_sparse_array($$rest))
    before: nx.adj_matrix(g) ** 2
    after: |
      from scipy.sparse import csr_matrix
      csr_matrix(nx.adjacency_matrix(g)) ** 2
  - in: NetworkX 3.0
    why: this gave a sparse matrix, and now gives an array, whose * and ** work element by element
    silent: 2023-01-08
    # What a matrix does differently: products, powers, rows and sums of two dimensions, and its attributes.
    mentions: &matrix '[\w)\]] *\*|\.(sum|mean|max|min)\([^)]|axis *=|\.(A1?|H|I|get(row|col|nnz)|asfptype|flatten|ravel)\b|[\w)]\['
    only:
      f: '^networkx\.(.*\.)?((bi)?adjacency|(normalized_)?laplacian|incidence|bethe_hessian|attr_sparse)_matrix$'
    when: is_a($result, 'sparray')
    rewrite: { $f($$rest): scipy.sparse.csr_matrix($f($$rest)) }
    before: nx.laplacian_matrix(g) ** 2
    after: |
      from scipy.sparse import csr_matrix
      csr_matrix(nx.laplacian_matrix(g)) ** 2
  - in: NetworkX 3.0
    why: this gave a matrix, and now gives an array, whose * and ** work element by element
    silent: 2023-01-08
    mentions: *matrix
    only:
      f: '^networkx\.(.*\.)?(google|attr|(directed_)?modularity|directed_(combinatorial_)?laplacian)_matrix$'
    when: type($result) is np.ndarray
    rewrite: { $f($$rest): numpy.asmatrix($f($$rest)) }
    before: nx.google_matrix(g) ** 2
    after: np.asmatrix(nx.google_matrix(g)) ** 2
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
