# Written by scripts/mine-catalogue.js.
entries:
  - in: networkx 3.5
    why: networkx.d_separated became networkx.is_d_separator
    move:
      networkx.d_separated: networkx.is_d_separator
    before: from networkx import d_separated
    after: from networkx import is_d_separator
  - in: networkx 3.0
    why: networkx.edge_betweenness became networkx.edge_betweenness_centrality
    move:
      networkx.edge_betweenness: networkx.edge_betweenness_centrality
    before: from networkx import edge_betweenness
    after: from networkx import edge_betweenness_centrality
  - in: networkx 3.4
    why: networkx.join became networkx.join_trees
    move:
      networkx.join: networkx.join_trees
    before: from networkx import join
    after: from networkx import join_trees
  - in: networkx 3.0
    why: networkx.k_nearest_neighbors became networkx.average_degree_connectivity
    move:
      networkx.k_nearest_neighbors: networkx.average_degree_connectivity
    before: from networkx import k_nearest_neighbors
    after: from networkx import average_degree_connectivity
  - in: networkx 3.5
    why: networkx.minimal_d_separator became networkx.find_minimal_d_separator
    move:
      networkx.minimal_d_separator: networkx.find_minimal_d_separator
    before: from networkx import minimal_d_separator
    after: from networkx import find_minimal_d_separator
  - in: networkx 3.7
    why: networkx.random_lobster became networkx.random_lobster_graph
    move:
      networkx.random_lobster: networkx.random_lobster_graph
    before: from networkx import random_lobster
    after: from networkx import random_lobster_graph
  - in: networkx 2.1
    why: networkx.to_pandas_dataframe became networkx.to_pandas_adjacency
    move:
      networkx.to_pandas_dataframe: networkx.to_pandas_adjacency
    before: from networkx import to_pandas_dataframe
    after: from networkx import to_pandas_adjacency
  - in: networkx 3.7
    why: networkx.algorithms.isomorphism.isomorph.fast_graph_could_be_isomorphic became networkx.algorithms.isomorphism.isomorph.fast_could_be_isomorphic
    move:
      networkx.algorithms.isomorphism.isomorph.fast_graph_could_be_isomorphic: networkx.algorithms.isomorphism.isomorph.fast_could_be_isomorphic
    before: from networkx.algorithms.isomorphism.isomorph import fast_graph_could_be_isomorphic
    after: from networkx.algorithms.isomorphism.isomorph import fast_could_be_isomorphic
  - in: networkx 3.7
    why: networkx.algorithms.isomorphism.isomorph.faster_graph_could_be_isomorphic became networkx.algorithms.isomorphism.isomorph.faster_could_be_isomorphic
    move:
      networkx.algorithms.isomorphism.isomorph.faster_graph_could_be_isomorphic: networkx.algorithms.isomorphism.isomorph.faster_could_be_isomorphic
    before: from networkx.algorithms.isomorphism.isomorph import faster_graph_could_be_isomorphic
    after: from networkx.algorithms.isomorphism.isomorph import faster_could_be_isomorphic
  - in: networkx 3.7
    why: networkx.algorithms.isomorphism.isomorph.graph_could_be_isomorphic became networkx.algorithms.isomorphism.isomorph.could_be_isomorphic
    move:
      networkx.algorithms.isomorphism.isomorph.graph_could_be_isomorphic: networkx.algorithms.isomorphism.isomorph.could_be_isomorphic
    before: from networkx.algorithms.isomorphism.isomorph import graph_could_be_isomorphic
    after: from networkx.algorithms.isomorphism.isomorph import could_be_isomorphic
  - in: networkx 2.4
    why: networkx.classes.graphviews.ReverseView became networkx.classes.graphviews.reverse_view
    move:
      networkx.classes.graphviews.ReverseView: networkx.classes.graphviews.reverse_view
    before: from networkx.classes.graphviews import ReverseView
    after: from networkx.classes.graphviews import reverse_view
  - in: networkx 2.4
    why: networkx.classes.graphviews.SubGraph became networkx.classes.graphviews.subgraph_view
    move:
      networkx.classes.graphviews.SubGraph: networkx.classes.graphviews.subgraph_view
    before: from networkx.classes.graphviews import SubGraph
    after: from networkx.classes.graphviews import subgraph_view
