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
  - in: NetworkX 2.0
    why: nodes and edges are views, and no longer lists
    error: (Node|Edge)(Data)?View|cannot unpack non-iterable int|Population must be a sequence|a must be 1-dimensional|dictionary changed size
    only: { m: ^(nodes|edges)$ }
    when: is_a($g, 'Graph')
    rewrite: { $g.$m($$rest): list($g.$m($$rest)) }
    before: g.edges()[0]
    after: list(g.edges())[0]
  - in: NetworkX 2.0
    why: a node's neighbours are an iterator, and no longer a list
    error: dict_keyiterator|a must be 1-dimensional|dictionary changed size
    anywhere: true
    only: { m: ^(neighbors|successors|predecessors)$ }
    rewrite: { $g.$m($n): list($g.$m($n)) }
    before: len(g.neighbors(1))
    after: len(list(g.neighbors(1)))
  - in: NetworkX 2.4
    why: these methods of a graph became functions
    error: Graph' object has no attribute '(add_(path|cycle|star)|selfloop_edges|number_of_selfloops|nodes_with_selfloops)'
    when: is_a($g, 'Graph')
    rewrite:
      $g.add_path($$rest): networkx.add_path($g, $$rest)
      $g.add_cycle($$rest): networkx.add_cycle($g, $$rest)
      $g.add_star($$rest): networkx.add_star($g, $$rest)
      $g.selfloop_edges($$rest): list(networkx.selfloop_edges($g, $$rest))
      $g.number_of_selfloops(): networkx.number_of_selfloops($g)
      $g.nodes_with_selfloops(): list(networkx.nodes_with_selfloops($g))
    before: g.add_path([3, 4])
    after: nx.add_path(g, [3, 4])
  - in: NetworkX 2.0
    why: attributes are given by keywords, and no longer as a dictionary
    error: add_(node|edge)\(\) takes \d positional arguments
    rewrite:
      $g.add_edge($u, $v, $d): $g.add_edge($u, $v, **$d)
      $g.add_node($n, $d): $g.add_node($n, **$d)
    before: "g.add_edge(0, 2, {'weight': 2})"
    after: "g.add_edge(0, 2, **{'weight': 2})"
  - in: NetworkX 2.0
    why: the values of an attribute come before its name
    error: unhashable type
    only: { f: '^networkx\.set_(node|edge)_attributes$' }
    when: isinstance($n, str)
    rewrite: { "$f($g, $n, $v)": "$f($g, $v, $n)" }
    before: "nx.set_node_attributes(g, 'size', {0: 1})"
    after: "nx.set_node_attributes(g, {0: 1}, 'size')"
  - in: NetworkX 2.0
    why: the paths between all pairs are an iterator, and no longer a dictionary
    error: "'generator' object (is not subscriptable|has no attribute '(items|keys|values|get)')"
    anywhere: true
    only: { f: '^networkx\.all_pairs_\w+$', s: '^networkx\.shortest_path(_length)?$' }
    rewrite:
      $s($g): dict($s($g))
      $f($$rest): dict($f($$rest))
    before: nx.all_pairs_shortest_path(g)[0]
    after: dict(nx.all_pairs_shortest_path(g))[0]
  - in: NetworkX 3.0
    why: a graph is pickled like anything else
    rewrite:
      networkx.write_gpickle($g, $p): pathlib.Path($p).write_bytes(pickle.dumps($g))
      networkx.read_gpickle($p): pickle.loads(pathlib.Path($p).read_bytes())
    before: nx.write_gpickle(g, 'g.pickle')
    after: |
      import pickle
      import pathlib
      pathlib.Path('g.pickle').write_bytes(pickle.dumps(g))
  - in: NetworkX 3.0
    why: these variants are what the plain function or class now does
    move:
      networkx.OrderedGraph: networkx.Graph
      networkx.OrderedDiGraph: networkx.DiGraph
      networkx.pagerank_numpy: networkx.pagerank
      networkx.pagerank_scipy: networkx.pagerank
    before: nx.OrderedGraph()
    after: nx.Graph()
  - in: NetworkX 1.9
    why: components and cliques are an iterator, and no longer a list with the largest first
    error: "'generator' object is not subscriptable|'generator' has no len"
    anywhere: true
    only: { f: '^networkx\.(\w*connected_components|find_cliques)$' }
    rewrite: { $f($g): "sorted($f($g), key=len, reverse=True)" }
    before: nx.connected_components(g)[0]
    after: sorted(nx.connected_components(g), key=len, reverse=True)[0]
  - in: NetworkX 2.5
    why: drawing no longer takes what it used to ignore
    harmless: none of them changed what is drawn
    error: Received invalid argument\(s\)|draw_networkx_(nodes|edges)\(\) got an unexpected keyword argument '(with_labels|font_size)'
    only:
      {
        f: '\.draw(_networkx|_spring|_circular|_spectral|_shell|_random)?$',
        p: '\.draw_networkx_(nodes|edges)$',
      }
    rewrite:
      $f(edge_labels=$v, $$rest): $f($$rest)
      $f(with_label=$v, $$rest): $f($$rest)
      $f(figsize=$v, $$rest): $f($$rest)
      $f(layout=$v, $$rest): $f($$rest)
      $p(with_labels=$v, $$rest): $p($$rest)
      $p(font_size=$v, $$rest): $p($$rest)
    before: nx.draw(nx.path_graph(2), edge_labels=True)
    after: nx.draw(nx.path_graph(2))
