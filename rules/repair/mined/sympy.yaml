# Written by scripts/mine-catalogue.js.
entries:
  - in: sympy 1.10
    why: Domain.has_Field became is_Field
    when: is_a($x, 'Domain')
    rewrite:
      $x.has_Field: $x.is_Field
    before: from sympy import Domain; Domain.has_Field
    after: from sympy import Domain; Domain.is_Field
  - in: sympy 1.10
    why: Domain.has_Ring became is_Ring
    when: is_a($x, 'Domain')
    rewrite:
      $x.has_Ring: $x.is_Ring
    before: from sympy import Domain; Domain.has_Ring
    after: from sympy import Domain; Domain.is_Ring
  - in: sympy 1.10
    why: Line.equal became equals
    when: is_a($x, 'Line')
    rewrite:
      $x.equal: $x.equals
    before: from sympy import Line; Line.equal
    after: from sympy import Line; Line.equals
  - in: sympy 1.6
    why: AssumptionKeys.bounded became finite
    when: is_a($x, 'AssumptionKeys')
    rewrite:
      $x.bounded: $x.finite
    before: from sympy.assumptions.ask import AssumptionKeys; AssumptionKeys.bounded
    after: from sympy.assumptions.ask import AssumptionKeys; AssumptionKeys.finite
  - in: sympy 1.6
    why: AssumptionKeys.infinitesimal became zero
    when: is_a($x, 'AssumptionKeys')
    rewrite:
      $x.infinitesimal: $x.zero
    before: from sympy.assumptions.ask import AssumptionKeys; AssumptionKeys.infinitesimal
    after: from sympy.assumptions.ask import AssumptionKeys; AssumptionKeys.zero
  - in: sympy 1.6
    why: AssumptionKeys.infinity became infinite
    when: is_a($x, 'AssumptionKeys')
    rewrite:
      $x.infinity: $x.infinite
    before: from sympy.assumptions.ask import AssumptionKeys; AssumptionKeys.infinity
    after: from sympy.assumptions.ask import AssumptionKeys; AssumptionKeys.infinite
  - in: sympy 1.10
    why: sympy.interactive.ipythonprinting.load_ipython_extension became sympy.init_printing
    move:
      sympy.interactive.ipythonprinting.load_ipython_extension: sympy.init_printing
    before: from sympy.interactive.ipythonprinting import load_ipython_extension
    after: from sympy import init_printing
  - in: sympy 1.6
    why: TensorIndex.tensortype became tensor_index_type
    when: is_a($x, 'TensorIndex')
    rewrite:
      $x.tensortype: $x.tensor_index_type
    before: from sympy.tensor.tensor import TensorIndex; TensorIndex.tensortype
    after: from sympy.tensor.tensor import TensorIndex; TensorIndex.tensor_index_type
  - in: sympy 1.10
    why: sympy.vector.CoordSysCartesian became sympy.vector.CoordSys3D
    move:
      sympy.vector.CoordSysCartesian: sympy.vector.CoordSys3D
    before: from sympy.vector import CoordSysCartesian
    after: from sympy.vector import CoordSys3D
