# Python's built-in names and standard library. Its syntax is in fixers/python2.
setup: |
  import collections, csv, hashlib, io, itertools, os, random, string, sys, time, unittest
  d = {'a': 1, 'b': 2}
entries:
  - in: Python 3.0
    why: xrange became range
    move: { xrange: range }
    before: sum(xrange(4))
    after: sum(range(4))
  - in: Python 3.0
    why: text is str, and every whole number is an int
    move: { unicode: str, basestring: str, long: int, unichr: chr }
    before: isinstance(1, long)
    after: isinstance(1, int)
  - in: Python 3.0
    why: raw_input became input
    move: { raw_input: input }
    before: ask = raw_input
    after: ask = input
  - in: Python 3.0
    why: these are no longer built in
    move: { reduce: functools.reduce, reload: importlib.reload, intern: sys.intern }
    before: reduce(max, [1, 3])
    after: |
      import functools
      functools.reduce(max, [1, 3])
  - in: Python 3.0
    why: file, apply, cmp and execfile are gone
    rewrite:
      file($p, $$rest): open($p, $$rest)
      apply($f, $a): $f(*$a)
      cmp($a, $b): int($a > $b) - int($a < $b)
      execfile($p): exec(open($p).read())
    before: cmp(1, 2)
    after: int(1 > 2) - int(1 < 2)
  - in: Python 3.0
    why: StandardError is gone
    move: { StandardError: Exception, exceptions.Exception: Exception }
    before: issubclass(KeyError, StandardError)
    after: issubclass(KeyError, Exception)
  - in: Python 3.0
    why: items, keys and values took the place of the iter and view methods
    rewrite:
      $d.iteritems(): $d.items()
      $d.iterkeys(): $d.keys()
      $d.itervalues(): $d.values()
      $d.viewitems(): $d.items()
      $d.viewkeys(): $d.keys()
      $d.viewvalues(): $d.values()
    before: sorted(d.iteritems())
    after: sorted(d.items())
  - in: Python 3.0
    why: has_key became the operator in
    rewrite: { $d.has_key($k): $k in $d }
    before: not d.has_key('a')
    after: not ('a' in d)
  - in: Python 3.0
    why: an iterator is advanced by next()
    rewrite: { $i.next(): next($i) }
    before: iter([1]).next()
    after: next(iter([1]))
  - in: Python 3.0
    why: sorting takes a key, and not a comparison
    error: cmp|sort\(\) takes no positional|sorted expected 1 argument
    rewrite:
      $f(cmp=$c, $$rest): $f(key=functools.cmp_to_key($c), $$rest)
      $l.sort($c, $$rest): $l.sort(key=functools.cmp_to_key($c), $$rest)
      sorted($l, $c, $$rest): sorted($l, key=functools.cmp_to_key($c), $$rest)
    before: "sorted([1, 2], cmp=lambda a, b: b - a)"
    after: |
      import functools
      sorted([1, 2], key=functools.cmp_to_key(lambda a, b: b - a))
  - in: Python 3.0
    why: an exception has no message attribute
    error: (Error|Exception)' object has no attribute 'message'
    rewrite: { $e.message: str($e) }
    before: ValueError('no').message
    after: str(ValueError('no'))
  - in: Python 3.0
    why: a function's attributes were renamed
    rewrite:
      $f.func_name: $f.__name__
      $f.func_code: $f.__code__
      $f.func_doc: $f.__doc__
      $f.func_defaults: $f.__defaults__
      $f.func_globals: $f.__globals__
      $f.im_func: $f.__func__
      $f.im_self: $f.__self__
    before: os.walk.func_name
    after: os.walk.__name__
  - in: Python 3.0
    why: a str is already decoded
    harmless: the text is the same
    error: "'str' object has no attribute 'decode'|decoding str is not supported"
    when: isinstance($s, str)
    rewrite:
      $s.decode($$rest): $s
      str($s, $e, $$rest): $s
    before: "'abc'.decode('utf-8')"
    after: "'abc'"
  - in: Python 3.0
    why: a hash takes bytes
    error: must be encoded before hashing
    when: isinstance($s, str)
    only: { f: '(md5|sha\d+|update)$' }
    rewrite: { $f($s): $f($s.encode()) }
    before: hashlib.md5('a').hexdigest()
    after: hashlib.md5('a'.encode()).hexdigest()
  - in: Python 3.0
    why: csv and other text goes through files that are opened as text
    error: iterator should return strings, not bytes|a bytes-like object is required, not 'str'
    anywhere: true
    only: { p: '^(?!.*\.(pi?c?kle?|p|npy|npz|gz|zip|png|jpe?g|bin|h5)\b)' }
    rewrite:
      open($p, 'rb'): open($p, 'r', newline='')
      open($p, 'wb'): open($p, 'w', newline='')
    before: csv.writer(open('a.csv', 'wb')).writerow([1])
    after: csv.writer(open('a.csv', 'w', newline='')).writerow([1])
  - in: Python 3.0
    why: a pickle goes through a file that is opened as binary
    error: write\(\) argument must be str, not bytes|a bytes-like object is required, not 'str'|codec can't decode byte 0x80
    only: { f: 'ickle\.(dump|load)$' }
    rewrite:
      $f($x, open($p, 'w'), $$rest): $f($x, open($p, 'wb'), $$rest)
      $f(open($p, 'r')): $f(open($p, 'rb'))
      $f(open($p)): $f(open($p, 'rb'))
    before: |
      import pickle
      pickle.dump(d, open('d.pkl', 'w'))
    after: |
      import pickle
      pickle.dump(d, open('d.pkl', 'wb'))
  - in: Python 3.0
    why: a pickle from Python 2 holds its strings as bytes
    error: "'ascii' codec can't decode byte"
    only: { f: 'ickle\.loads?$|^numpy\.load$' }
    rewrite: { "$f($p, $$rest)": "$f($p, encoding='latin1', $$rest)" }
    before: |
      import pickle
      pickle.loads(b'U\x01\xe9.')
    after: |
      import pickle
      pickle.loads(b'U\x01\xe9.', encoding='latin1')
  - in: Python 3.11
    why: every text file has universal newlines, and the mode U is gone
    error: "invalid mode: '\\w*U"
    strings: { "^r?U$": r, "^(rbU|rUb)$": r }
    before: open(os.devnull, 'rU').read()
    after: open(os.devnull, 'r').read()
  - in: Python 3.0
    why: cPickle became pickle
    move: { cPickle: pickle }
    before: import cPickle as pickle
    after: import pickle
  - in: Python 3.0
    why: StringIO moved to io
    move: { StringIO.StringIO: io.StringIO, cStringIO.StringIO: io.StringIO, StringIO: io, cStringIO: io }
    before: from StringIO import StringIO
    after: from io import StringIO
  - in: Python 3.0
    why: urllib, urllib2 and urlparse were split into the package urllib
    move:
      urllib.urlopen: urllib.request.urlopen
      urllib.urlretrieve: urllib.request.urlretrieve
      urllib.urlencode: urllib.parse.urlencode
      urllib.quote: urllib.parse.quote
      urllib.quote_plus: urllib.parse.quote_plus
      urllib.unquote: urllib.parse.unquote
      urllib2.quote: urllib.parse.quote
      urllib2: urllib.request
      urlparse: urllib.parse
    before: |
      import urlparse
      urlparse.urljoin('a/b', 'c')
    after: |
      import urllib.parse
      urllib.parse.urljoin('a/b', 'c')
  - in: Python 3.0
    why: the module was renamed
    move:
      ConfigParser: configparser
      Queue: queue
      __builtin__: builtins
      copy_reg: copyreg
      httplib: http.client
      HTMLParser: html.parser
      htmlentitydefs: html.entities
      cookielib: http.cookiejar
      Cookie: http.cookies
      SocketServer: socketserver
      BaseHTTPServer: http.server
      SimpleHTTPServer: http.server
      Tkinter: tkinter
      thread: _thread
      commands: subprocess
      xmlrpclib: xmlrpc.client
      UserDict: collections
      sets.Set: set
      md5.new: hashlib.md5
    before: from Queue import PriorityQueue
    after: from queue import PriorityQueue
  - in: Python 3.0
    why: zip, map and filter are lazy themselves
    move:
      itertools.izip: zip
      itertools.imap: map
      itertools.ifilter: filter
      itertools.izip_longest: itertools.zip_longest
      itertools.ifilterfalse: itertools.filterfalse
    before: list(itertools.izip('a', 'b'))
    after: list(zip('a', 'b'))
  - in: Python 3.0
    why: the letters in the module string are named as ASCII
    move:
      {
        string.letters: string.ascii_letters,
        string.lowercase: string.ascii_lowercase,
        string.uppercase: string.ascii_uppercase,
      }
    before: string.lowercase[:3]
    after: string.ascii_lowercase[:3]
  - in: Python 3.0
    why: the functions of the module string are methods
    rewrite:
      string.join($l, $s): $s.join($l)
      string.join($l): "' '.join($l)"
      string.split($s, $$rest): $s.split($$rest)
      string.strip($s, $$rest): $s.strip($$rest)
      string.replace($s, $$rest): $s.replace($$rest)
      string.lower($s): $s.lower()
      string.upper($s): $s.upper()
      string.atoi($$rest): int($$rest)
      string.atof($s): float($s)
      string.maketrans($$rest): str.maketrans($$rest)
    before: string.join(['a', 'b'], '-')
    after: "'-'.join(['a', 'b'])"
  - in: Python 3.0
    why: characters to delete go into the table that translate takes
    error: translate\(\) takes exactly one argument
    rewrite:
      $s.translate(None, $x): $s.translate(str.maketrans('', '', $x))
      $s.translate($t, $x): $s.translate(str.maketrans('', '', $x)).translate($t)
    before: "'a!'.translate(None, '!')"
    after: "'a!'.translate(str.maketrans('', '', '!'))"
  - in: Python 3.0
    why: sys.maxint became sys.maxsize
    move: { sys.maxint: sys.maxsize, os.getcwdu: os.getcwd }
    before: sys.maxint > 0
    after: sys.maxsize > 0
  - in: Python 3.0
    why: text is always Unicode, so there is no default encoding to set
    harmless: nothing is decoded implicitly
    rewrite: { sys.setdefaultencoding($e): "" }
    old: |
      reload(sys)
      sys.setdefaultencoding('ascii')
    before: |
      sys.setdefaultencoding('utf8')
      d
    after: d
  - in: Python 3.0
    why: round gave a float, and took halves away from zero
    silent: 2008-12-03
    when: isinstance($x, float) and abs($x) % 2 == 0.5
    rewrite: { round($x): "math.copysign(math.floor(abs($x) + 0.5), $x)" }
    before: round(2.5)
    after: |
      import math
      math.copysign(math.floor(abs(2.5) + 0.5), 2.5)
  - in: Python 3.8
    why: time.clock is gone
    move: { time.clock: time.perf_counter }
    before: time.clock() > 0
    after: time.perf_counter() > 0
  - in: Python 3.8
    why: cgi.escape is gone
    rewrite: { cgi.escape($s): "html.escape($s, quote=False)" }
    before: |
      import cgi
      cgi.escape('<')
    after: |
      import cgi
      import html
      html.escape('<', quote=False)
  - in: Python 3.9
    why: gcd moved to math
    move: { fractions.gcd: math.gcd }
    before: from fractions import gcd
    after: from math import gcd
  - in: Python 3.9
    why: base64's functions for strings are named for bytes
    move: { base64.encodestring: base64.encodebytes, base64.decodestring: base64.decodebytes }
    before: from base64 import encodestring
    after: from base64 import encodebytes as encodestring
  - in: Python 3.9
    why: an XML element is itself the list of its children
    rewrite:
      $e.getchildren(): list($e)
      $e.getiterator($$rest): $e.iter($$rest)
    before: |
      from xml.etree.ElementTree import fromstring
      len(fromstring('<a><b/></a>').getchildren())
    after: |
      from xml.etree.ElementTree import fromstring
      len(list(fromstring('<a><b/></a>')))
  - in: Python 3.10
    why: the abstract classes are only in collections.abc
    move:
      collections.Iterable: collections.abc.Iterable
      collections.Iterator: collections.abc.Iterator
      collections.Mapping: collections.abc.Mapping
      collections.MutableMapping: collections.abc.MutableMapping
      collections.Sequence: collections.abc.Sequence
      collections.MutableSequence: collections.abc.MutableSequence
      collections.Callable: collections.abc.Callable
      collections.Hashable: collections.abc.Hashable
      collections.Sized: collections.abc.Sized
      collections.Container: collections.abc.Container
      collections.Set: collections.abc.Set
      collections.MutableSet: collections.abc.MutableSet
    before: from collections import Counter, Iterable
    after: |
      from collections import Counter
      from collections.abc import Iterable
  - in: Python 3.11
    why: a sample is drawn from a sequence, and not from a set or a dictionary
    error: Population must be a sequence
    rewrite: { "random.sample($p, $$rest)": "random.sample(list($p), $$rest)" }
    before: random.sample({1}, 1)
    after: random.sample(list({1}), 1)
  - in: Python 3.11
    why: getargspec is gone
    move: { inspect.getargspec: inspect.getfullargspec }
    before: from inspect import getargspec
    after: from inspect import getfullargspec as getargspec
  - in: Python 3.0
    why: values of different types had an order, with None first, then numbers, then by the type's name
    error: "'<' not supported between instances"
    only: { f: ^(sorted|min|max)$, rest: "^(?!.*key *=)(\\w+ *=|$)" }
    rewrite:
      $f($x, $$rest): $f($x, key=python2_order, $$rest)
      $l.sort($$rest): $l.sort(key=python2_order, $$rest)
    needs: |
      def python2_order(value):
          """A key that orders any values as Python 2 did. Objects with no order go by their addresses."""
          import numbers
          if value is None or isinstance(value, numbers.Real):
              return (value is not None, '', value or 0)
          if isinstance(value, (list, tuple)):
              return (True, type(value).__name__, [python2_order(each) for each in value])
          has_order = type(value).__lt__ is not object.__lt__ and not isinstance(value, dict)
          return (True, type(value).__name__, value if has_order else id(value))
    before: sorted([('a', 1), (1.5, 2), (None, 3)])
    after: |
      NEEDS
      sorted([('a', 1), (1.5, 2), (None, 3)], key=python2_order)
  - in: Python 3.7
    why: StopIteration no longer ends a generator
    harmless: the generator ends where it did
    error: generator raised StopIteration
    anywhere: true
    rewrite:
      raise StopIteration: return
      raise StopIteration(): return
    before: |
      def ones():
          yield 1
          raise StopIteration
      list(ones())
    after: |
      def ones():
          yield 1
          return
      list(ones())
  - in: Python 3.0
    why: a filter over a string gave a string
    error: "'filter'"
    anywhere: true
    only: { f: '^str\.is' }
    rewrite: { "filter($f, $s)": "''.join(filter($f, $s))" }
    before: int(filter(str.isdigit, 'a1') + '')
    after: int(''.join(filter(str.isdigit, 'a1')) + '')
  - in: Python 3.4
    why: only text and numbers can be aligned by format, so this is made text first
    error: unsupported format string passed to
    strings: { '\{([\w.]*)(:.?[<^>]\d+)\}': "{$1!s$2}" }
    before: "'{:^9}'.format([1])"
    after: "'{!s:^9}'.format([1])"
  - in: Python 3.0
    why: a text file is decoded as it is read, and Latin-1 takes any bytes as Python 2 did
    error: "^UnicodeDecodeError: 'utf-8' codec can't decode"
    anywhere: true
    only: { m: '^[''"]r[tU]?[''"]$' }
    when: is_not_utf8($p)
    rewrite:
      open($p): open($p, encoding='latin-1')
      open($p, $m): open($p, $m, encoding='latin-1')
    before: |
      open('names.txt', 'wb').write(b'caf\xe9')
      open('names.txt').read()
    after: |
      open('names.txt', 'wb').write(b'caf\xe9')
      open('names.txt', encoding='latin-1').read()
  - in: Python 3.0
    why: assertItemsEqual became assertCountEqual
    error: has no attribute 'assertItemsEqual'
    rewrite: { $t.assertItemsEqual: $t.assertCountEqual }
    before: unittest.TestCase('run').assertItemsEqual([1, 2], [2, 1])
    after: unittest.TestCase('run').assertCountEqual([1, 2], [2, 1])
