# Written by scripts/mine-catalogue.js.
entries:
  - in: shapely 2.1
    why: CollectionOperator.cascaded_union became unary_union
    when: is_a($x, 'CollectionOperator')
    rewrite:
      $x.cascaded_union: $x.unary_union
    before: from shapely.ops import CollectionOperator; CollectionOperator.cascaded_union
    after: from shapely.ops import CollectionOperator; CollectionOperator.unary_union
