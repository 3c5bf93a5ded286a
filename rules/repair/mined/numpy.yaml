# Written by scripts/mine-catalogue.js.
entries:
  - in: numpy 1.20
    why: numpy.ctypeslib.ctypes_load_library became numpy.ctypeslib.load_library
    move:
      numpy.ctypeslib.ctypes_load_library: numpy.ctypeslib.load_library
    before: from numpy.ctypeslib import ctypes_load_library
    after: from numpy.ctypeslib import load_library
  - in: numpy 1.23
    why: NpzFile.iteritems became items
    when: is_a($x, 'NpzFile')
    rewrite:
      $x.iteritems: $x.items
    before: from numpy.lib.npyio import NpzFile; NpzFile.iteritems
    after: from numpy.lib.npyio import NpzFile; NpzFile.items
  - in: numpy 1.23
    why: NpzFile.iterkeys became keys
    when: is_a($x, 'NpzFile')
    rewrite:
      $x.iterkeys: $x.keys
    before: from numpy.lib.npyio import NpzFile; NpzFile.iterkeys
    after: from numpy.lib.npyio import NpzFile; NpzFile.keys
  - in: numpy 2.4
    why: fromtextfile's delimitor became delimiter
    only:
      f: ^numpy\.(.*\.)?fromtextfile$
    rewrite:
      $f(delimitor=$v, $$rest): $f(delimiter=$v, $$rest)
    before: from numpy.ma.mrecords import fromtextfile; fromtextfile(delimitor=None)
    after: from numpy.ma.mrecords import fromtextfile; fromtextfile(delimiter=None)
