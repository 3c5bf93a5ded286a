setup: |
  import argparse
  import gensim
  from gensim.models import Doc2Vec, Word2Vec
  texts = [['a', 'b', 'c']] * 9
  model = Word2Vec(texts, min_count=1)
  options = argparse.Namespace(iter=2)
entries:
  - in: gensim 4.0
    why: size became vector_size
    only: { f: "(Word2Vec|Doc2Vec|FastText)$" }
    rewrite: { "$f(size=$v, $$rest)": "$f(vector_size=$v, $$rest)" }
    before: Word2Vec(texts, size=8)
    after: Word2Vec(texts, vector_size=8)
  - in: gensim 4.0
    why: iter became epochs
    error: "'iter'"
    rewrite: { "$f(iter=$v, $$rest)": "$f(epochs=$v, $$rest)" }
    before: Word2Vec(texts, iter=options.iter)
    after: Word2Vec(texts, epochs=options.iter)
  - in: gensim 4.0
    why: a model's iter became epochs
    error: "no attribute 'iter'"
    when: is_a($m, 'Word2Vec', 'Doc2Vec', 'FastText')
    rewrite: { $m.iter: $m.epochs }
    before: model.iter
    after: model.epochs
  - in: gensim 4.0
    why: a model's vectors are reached through wv
    error: "'(Word2Vec|FastText)' object is not subscriptable|argument of type '(Word2Vec|FastText)' is not"
    when: is_a($m, 'Word2Vec', 'FastText')
    rewrite:
      $m[$w]: $m.wv[$w]
      $w in $m: $w in $m.wv
      $w not in $m: $w not in $m.wv
    before: model['a'].shape
    after: model.wv['a'].shape
  - in: gensim 4.0
    why: similarity is a matter for the vectors, in wv
    error: "'(Word2Vec|Doc2Vec|FastText)' object has no attribute"
    only:
      {
        f: ^(most_similar\w*|similarity|n_similarity|doesnt_match|similar_by_\w+|wmdistance|save_word2vec_format|vocab|index2word|syn0)$,
      }
    when: is_a($m, 'Word2Vec')
    rewrite: { $m.$f: $m.wv.$f }
    before: model.most_similar('a')
    after: model.wv.most_similar('a')
  - in: gensim 4.0
    why: vocab became key_to_index
    error: vocab attribute was removed
    rewrite:
      $v.vocab[$w].index: $v.key_to_index[$w]
      $v.vocab[$w].count: $v.get_vecattr($w, 'count')
      $v.vocab: $v.key_to_index
    before: len(model.wv.vocab)
    after: len(model.wv.key_to_index)
  - in: gensim 4.0
    why: index2word became index_to_key, and syn0 became vectors
    rewrite: { $v.index2word: $v.index_to_key, $v.index2entity: $v.index_to_key, $v.syn0: $v.vectors }
    before: model.wv.syn0.shape
    after: model.wv.vectors.shape
  - in: gensim 4.0
    why: loaded vectors are themselves what wv was
    error: "'KeyedVectors' object has no attribute 'wv'"
    when: is_a($v, 'KeyedVectors')
    rewrite: { $v.wv: $v }
    before: model.wv.wv['a'].shape
    after: model.wv['a'].shape
  - in: gensim 1.0
    why: word2vec's format is loaded by KeyedVectors
    error: load_word2vec_format
    rewrite:
      {
        gensim.models.Word2Vec.load_word2vec_format($$rest): gensim.models.KeyedVectors.load_word2vec_format($$rest),
      }
    old: |
      model.save_word2vec_format('v.txt')
      Word2Vec.load_word2vec_format('v.txt')
    before: |
      model.wv.save_word2vec_format('v.txt')
      Word2Vec.load_word2vec_format('v.txt')
    after: |
      from gensim.models import KeyedVectors
      model.wv.save_word2vec_format('v.txt')
      KeyedVectors.load_word2vec_format('v.txt')
  - in: gensim 4.0
    why: LabeledSentence became TaggedDocument
    move: { gensim.models.doc2vec.LabeledSentence: gensim.models.doc2vec.TaggedDocument }
    before: from gensim.models.doc2vec import LabeledSentence
    after: from gensim.models.doc2vec import TaggedDocument as LabeledSentence
