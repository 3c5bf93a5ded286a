setup: |
  import nltk
  words = 'c a b a b a'.split()
  counts = nltk.FreqDist(words)
  tree = nltk.Tree('S', ['a'])
entries:
  - in: NLTK 3.0
    why: a FreqDist's keys and items used to come by frequency, and then by name
    error: "'dict_(keys|items|values)' object is not subscriptable|no attribute 'samples'"
    when: is_a($d, 'FreqDist')
    rewrite:
      $d.keys(): sorted(sorted($d), key=$d.get, reverse=True)
      $d.samples(): sorted(sorted($d), key=$d.get, reverse=True)
      $d.items(): "sorted($d.items(), key=lambda pair: (-pair[1], pair[0]))"
      $d.values(): sorted($d.values(), reverse=True)
    before: counts.keys()[:2]
    after: sorted(sorted(counts), key=counts.get, reverse=True)[:2]
  - in: NLTK 3.0
    why: a FreqDist is a Counter, which has no inc
    when: is_a($d, 'FreqDist')
    rewrite:
      $d.inc($k): $d[$k] += 1
      $d.inc($k, count=$n): $d[$k] += $n
      $d.inc($k, $n): $d[$k] += $n
    before: counts.inc('a')
    after: counts['a'] += 1
  - in: NLTK 3.0
    why: a tree's node became its label
    silent: 2014-09-07
    mentions: nltk
    error: Use (set_)?label\(\) (method )?to|no attribute 'node'
    when: is_a($t, 'Tree')
    rewrite:
      $t.node = $v: $t.set_label($v)
      $t.node: $t.label()
    before: tree.node.lower()
    after: tree.label().lower()
  - in: NLTK 3.0
    why: a tree is read from text by fromstring
    error: Expected a node value and child list|'Tree' has no attribute 'parse'
    only: { t: (^|\.)Tree$ }
    rewrite:
      $t.parse($$rest): $t.fromstring($$rest)
      $t($s): $t.fromstring($s)
    before: nltk.Tree('(S a)').label()
    after: nltk.Tree.fromstring('(S a)').label()
  - in: NLTK 3.0
    why: grammars and the iterators over n-grams were renamed
    move:
      nltk.parse_cfg: nltk.CFG.fromstring
      nltk.parse_pcfg: nltk.PCFG.fromstring
      nltk.ContextFreeGrammar: nltk.CFG
      nltk.WeightedGrammar: nltk.PCFG
      nltk.ibigrams: nltk.bigrams
      nltk.itrigrams: nltk.trigrams
      nltk.ingrams: nltk.ngrams
    before: nltk.parse_cfg("S -> 'a'")
    after: nltk.CFG.fromstring("S -> 'a'")
  - in: NLTK 3.0
    why: n-grams are an iterator, and no longer a list
    error: "'generator' object is not subscriptable|'generator' has no len"
    anywhere: true
    only: { f: '^nltk\.(util\.)?(bi|tri|n)grams$' }
    rewrite: { $f($$rest): list($f($$rest)) }
    before: len(nltk.bigrams(words))
    after: len(list(nltk.bigrams(words)))
  - in: NLTK 3.0
    why: the methods for many inputs, and for all parses, were renamed
    rewrite:
      $c.batch_classify: $c.classify_many
      $c.batch_prob_classify: $c.prob_classify_many
      $t.batch_tag: $t.tag_sents
      $p.nbest_parse($w): list($p.parse($w))
    before: nltk.DefaultTagger('N').batch_tag([words])
    after: nltk.DefaultTagger('N').tag_sents([words])
