setup: |
  import numpy as np
  import keras
  import tensorflow as tf
  from keras.layers import Conv2D, Dense, Embedding
  X, y = np.ones((4, 2)), np.ones((4, 1))
  model = keras.Sequential([keras.Input((2,)), Dense(1)])
  model.compile('sgd', 'mse')
entries:
  - in: Keras 2.13
    why: the layers are all in keras.layers
    move:
      keras.layers.core: keras.layers
      keras.layers.convolutional: keras.layers
      keras.layers.pooling: keras.layers
      keras.layers.recurrent: keras.layers
      keras.layers.embeddings: keras.layers
      keras.layers.normalization: keras.layers
      keras.layers.advanced_activations: keras.layers
      keras.layers.wrappers: keras.layers
      keras.layers.noise: keras.layers
      keras.layers.merge: keras.layers
      keras.engine.topology: keras.layers
    before: from keras.layers.core import Dropout, Activation
    after: from keras.layers import Dropout, Activation
  - in: Keras 2.13
    why: the utilities are all in keras.utils
    move:
      {
        keras.utils.np_utils: keras.utils,
        keras.utils.vis_utils: keras.utils,
        keras.utils.data_utils: keras.utils,
        keras.utils.generic_utils: keras.utils,
      }
    before: |
      from keras.utils import np_utils
      np_utils.to_categorical([0, 1])
    after: keras.utils.to_categorical([0, 1])
  - in: Keras 3.0
    why: the old preprocessing is only in TensorFlow's Keras
    move:
      keras.preprocessing.text: tensorflow.keras.preprocessing.text
      keras.preprocessing.image.ImageDataGenerator: tensorflow.keras.preprocessing.image.ImageDataGenerator
      keras.preprocessing.sequence.TimeseriesGenerator: tensorflow.keras.preprocessing.sequence.TimeseriesGenerator
    before: from keras.preprocessing.text import Tokenizer
    after: from tensorflow.keras.preprocessing.text import Tokenizer
  - in: Keras 3.0
    why: the backend's operations are only in TensorFlow's Keras
    move: { keras.backend: tensorflow.keras.backend }
    before: keras.backend.mean(tf.ones(2))
    after: tf.keras.backend.mean(tf.ones(2))
  - in: Keras 2.13
    why: the wrappers for scikit-learn are gone
    harmless: the class that takes their place trains and predicts in the same way
    rewrite:
      keras.wrappers.scikit_learn.KerasClassifier($$rest): KerasEstimator.classifier($$rest)
      keras.wrappers.scikit_learn.KerasRegressor($$rest): KerasEstimator($$rest)
      tensorflow.keras.wrappers.scikit_learn.KerasClassifier($$rest): KerasEstimator.classifier($$rest)
      tensorflow.keras.wrappers.scikit_learn.KerasRegressor($$rest): KerasEstimator($$rest)
    needs: |
      from sklearn.base import BaseEstimator

      class KerasEstimator(BaseEstimator):
          """A Keras model for scikit-learn, as KerasRegressor and KerasClassifier were."""

          def __init__(self, build_fn=None, classifies=False, **params):
              self.build_fn, self.classifies, self.params = build_fn, classifies, params

          @classmethod
          def classifier(cls, build_fn=None, **params):
              return cls(build_fn, True, **params)

          def get_params(self, deep=True):
              return dict(self.params, build_fn=self.build_fn, classifies=self.classifies)

          def set_params(self, **params):
              self.params.update(params)
              return self

          def __sklearn_tags__(self):
              tags = super().__sklearn_tags__()
              tags.estimator_type = 'classifier' if self.classifies else 'regressor'
              return tags

          def params_of(self, function):
              import inspect
              return {name: value for name, value in self.params.items() if name in inspect.signature(function).parameters}

          def targets(self, y):
              import numpy
              y = numpy.asarray(y)
              if not self.classifies or (y.ndim == 2 and y.shape[1] > 1):
                  return y
              y = numpy.searchsorted(self.classes_, y.ravel())
              return numpy.eye(len(self.classes_))[y] if self.model.loss == 'categorical_crossentropy' else y

          def fit(self, X, y, **named):
              import numpy
              self.model = self.build_fn(**self.params_of(self.build_fn))
              self.classes_ = numpy.arange(numpy.shape(y)[1]) if numpy.shape(y)[1:] > (1,) else numpy.unique(y)
              return self.model.fit(numpy.asarray(X), self.targets(y), **{**self.params_of(self.model.fit), **named})

          def predict_proba(self, X):
              import numpy
              found = self.model.predict(numpy.asarray(X), **self.params_of(self.model.predict))
              return numpy.hstack([1 - found, found]) if self.classifies and found.shape[1] == 1 else found

          def predict(self, X):
              found = self.predict_proba(X)
              return self.classes_[found.argmax(axis=1)] if self.classifies else found.squeeze()

          def score(self, X, y):
              import numpy
              scores = self.model.evaluate(numpy.asarray(X), self.targets(y), return_dict=True, **self.params_of(self.model.evaluate))
              return scores.get('accuracy', scores.get('acc')) if self.classifies else -scores['loss']
    before: |
      from keras.wrappers.scikit_learn import KerasRegressor
      KerasRegressor(lambda: model, epochs=1, verbose=0).fit(X, y)
    after: |
      NEEDS
      KerasEstimator(lambda: model, epochs=1, verbose=0).fit(X, y)
  - in: Keras 3.0
    why: the preprocessing layers are no longer experimental
    move:
      {
        tensorflow.keras.layers.experimental.preprocessing: tensorflow.keras.layers,
        keras.layers.experimental.preprocessing: keras.layers,
      }
    before: tf.keras.layers.experimental.preprocessing.Rescaling(2)
    after: tf.keras.layers.Rescaling(2)
  - in: Keras 2.4
    why: the recurrent layers use cuDNN by themselves
    move: { keras.layers.CuDNNLSTM: keras.layers.LSTM, keras.layers.CuDNNGRU: keras.layers.GRU }
    before: from keras.layers import CuDNNLSTM
    after: from keras.layers import LSTM as CuDNNLSTM
  - in: Keras 2.4
    why: the optimizers are named with a capital
    move:
      keras.optimizers.adam: keras.optimizers.Adam
      keras.optimizers.sgd: keras.optimizers.SGD
      keras.optimizers.rmsprop: keras.optimizers.RMSprop
      keras.optimizers.adadelta: keras.optimizers.Adadelta
    before: keras.optimizers.rmsprop()
    after: keras.optimizers.RMSprop()
  - in: Keras 3.0
    why: an optimizer's lr became learning_rate
    error: "'lr'"
    rewrite: { "$f(lr=$v, $$rest)": "$f(learning_rate=$v, $$rest)" }
    before: keras.optimizers.Adam(lr=0.01)
    after: keras.optimizers.Adam(learning_rate=0.01)
  - in: Keras 3.0
    why: fit, predict and evaluate take generators themselves
    rewrite:
      $m.fit_generator(generator=$g, $$rest): $m.fit($g, $$rest)
      $m.fit_generator($$rest): $m.fit($$rest)
      $m.predict_generator(generator=$g, $$rest): $m.predict($g, $$rest)
      $m.predict_generator($g, $n, $$rest): $m.predict($g, steps=$n, $$rest)
      $m.predict_generator($$rest): $m.predict($$rest)
      $m.evaluate_generator($g, $n, $$rest): $m.evaluate($g, steps=$n, $$rest)
      $m.evaluate_generator($$rest): $m.evaluate($$rest)
    before: model.fit_generator(((X, y) for _ in range(2)), steps_per_epoch=1)
    after: model.fit(((X, y) for _ in range(2)), steps_per_epoch=1)
  - in: Keras 2.0
    why: nb_epoch became epochs
    rewrite: { "$f(nb_epoch=$v, $$rest)": "$f(epochs=$v, $$rest)" }
    before: model.fit(X, y, nb_epoch=2)
    after: model.fit(X, y, epochs=2)
  - in: Keras 3.0
    why: how data is loaded is no longer set in fit
    harmless: they set how fast data is loaded and what the progress bar shows
    only: { m: ^(fit|predict|evaluate)$ }
    rewrite:
      $e.$m(workers=$v, $$rest): $e.$m($$rest)
      $e.$m(use_multiprocessing=$v, $$rest): $e.$m($$rest)
      $e.$m(max_queue_size=$v, $$rest): $e.$m($$rest)
      $e.$m(show_accuracy=$v, $$rest): $e.$m($$rest)
    before: model.fit(X, y, workers=2)
    after: model.fit(X, y)
  - in: TensorFlow 2.6
    why: predict_proba is predict
    error: "'(Sequential|Functional|Model)' object has no attribute 'predict_proba'"
    rewrite: { $m.predict_proba($$rest): $m.predict($$rest) }
    before: model.predict_proba(X)
    after: model.predict(X)
  - in: TensorFlow 2.6
    why: predict_classes is gone, and one output was cut at a half
    when: $m.output_shape[-1] == 1
    rewrite: { $m.predict_classes($$rest): ($m.predict($$rest) > 0.5).astype('int32') }
    before: model.predict_classes(X)
    after: (model.predict(X) > 0.5).astype('int32')
  - in: TensorFlow 2.6
    why: predict_classes is gone, and took the likeliest class
    rewrite: { $m.predict_classes($$rest): $m.predict($$rest).argmax(axis=-1) }
    before: keras.Sequential([Dense(3)]).predict_classes(X)
    after: keras.Sequential([Dense(3)]).predict(X).argmax(axis=-1)
  - in: Keras 2.3
    why: a metric is recorded under the name that it was given
    error: "^KeyError: '(val_)?acc'"
    strings: { "^(val_)?acc$": $1accuracy }
    before: |
      model.compile('sgd', 'mse', metrics=['accuracy'])
      model.fit(X, y).history['acc']
    after: |
      model.compile('sgd', 'mse', metrics=['accuracy'])
      model.fit(X, y).history['accuracy']
  - in: Keras 2.0
    why: a layer's arguments were renamed
    error: output_dim|'units'|'(init|border_mode|subsample|W_regularizer|b_regularizer|nb_filter|filter_length|pool_length)'
    only: { f: '(Dense|Conv\w+|Pool\w+|LSTM|GRU|SimpleRNN)$' }
    rewrite:
      $f(output_dim=$v, $$rest): $f(units=$v, $$rest)
      $f(init=$v, $$rest): $f(kernel_initializer=$v, $$rest)
      $f(border_mode=$v, $$rest): $f(padding=$v, $$rest)
      $f(subsample=$v, $$rest): $f(strides=$v, $$rest)
      $f(W_regularizer=$v, $$rest): $f(kernel_regularizer=$v, $$rest)
      $f(b_regularizer=$v, $$rest): $f(bias_regularizer=$v, $$rest)
      $f(nb_filter=$v, $$rest): $f(filters=$v, $$rest)
      $f(filter_length=$v, $$rest): $f(kernel_size=$v, $$rest)
      $f(pool_length=$v, $$rest): $f(pool_size=$v, $$rest)
    before: Dense(3, init='uniform')
    after: Dense(3, kernel_initializer='uniform')
  - in: Keras 2.0
    why: a kernel's two sides are one argument, where the third is now the stride
    silent: 2020-06-17
    only: { f: "Convolution2D$", a: '^\d+$', b: '^\d+$' }
    when: $a == $b
    rewrite: { "$f($n, $a, $b, $$rest)": "$f($n, ($a, $b), $$rest)" }
    before: keras.layers.Convolution2D(8, 3, 3)
    after: keras.layers.Convolution2D(8, (3, 3))
  - in: Keras 2.0
    why: a model's input and output became inputs and outputs
    error: (Functional|Model).*(inputs|'input'|'output')|Unrecognized keyword arguments
    only: { f: Model$ }
    rewrite: { "$f(input=$i, output=$o, $$rest)": "$f(inputs=$i, outputs=$o, $$rest)" }
    before: keras.Model(input=model.inputs, output=model.outputs)
    after: keras.Model(inputs=model.inputs, outputs=model.outputs)
  - in: Keras 3.0
    why: a file of weights ends in .weights.h5
    error: must end in `\.weights\.h5`
    anywhere: true
    strings: { '^(?!.*\.weights\.h5$)(.*)\.(h5|hdf5)$': $1.weights.h5 }
    before: model.save_weights('m' + '.h5')
    after: model.save_weights('m' + '.weights.h5')
  - in: Keras 3.0
    why: a saved model ends in .keras or .h5
    error: must end in `\.keras`|Invalid filepath extension for saving
    anywhere: true
    strings: { '^(.+)\.(hdf5|model)$': $1.keras }
    before: keras.callbacks.ModelCheckpoint('best.hdf5')
    after: keras.callbacks.ModelCheckpoint('best.keras')
  - in: Keras 3.0
    why: a checkpoint is saved each epoch, and takes no period
    only: { f: ModelCheckpoint$ }
    rewrite: { "$f(period=1, $$rest)": $f($$rest) }
    before: keras.callbacks.ModelCheckpoint('best.keras', period=1)
    after: keras.callbacks.ModelCheckpoint('best.keras')
  - in: TensorFlow 2.0
    why: the function moved
    move:
      tensorflow.random_normal: tensorflow.random.normal
      tensorflow.random_uniform: tensorflow.random.uniform
      tensorflow.truncated_normal: tensorflow.random.truncated_normal
      tensorflow.set_random_seed: tensorflow.random.set_seed
      tensorflow.log: tensorflow.math.log
      tensorflow.mul: tensorflow.multiply
      tensorflow.sub: tensorflow.subtract
      tensorflow.pack: tensorflow.stack
      tensorflow.gfile: tensorflow.io.gfile
      tensorflow.logging: tensorflow.compat.v1.logging
      tensorflow.python.keras: tensorflow.keras
      keras.backend.tensorflow_backend: tensorflow.compat.v1.keras.backend
    before: tf.random_normal([2])
    after: tf.random.normal([2])
  - in: Keras 2.2
    why: the order of an image's dimensions is its data format
    rewrite:
      keras.backend.set_image_dim_ordering('th'): keras.backend.set_image_data_format('channels_first')
      keras.backend.set_image_dim_ordering('tf'): keras.backend.set_image_data_format('channels_last')
      keras.backend.image_dim_ordering(): "('th' if keras.backend.image_data_format() == 'channels_first' else 'tf')"
    before: keras.backend.set_image_dim_ordering('tf')
    after: keras.backend.set_image_data_format('channels_last')
  - in: Keras 2.3
    why: a metric's short name is no longer spelled out in the history
    error: "^KeyError: '(val_)?mean_(squared|absolute)_error'"
    strings: { "^(val_)?mean_squared_error$": $1mse, "^(val_)?mean_absolute_error$": $1mae }
    before: |
      model.compile('sgd', 'mse', metrics=['mae'])
      model.fit(X, y).history['mean_absolute_error']
    after: |
      model.compile('sgd', 'mse', metrics=['mae'])
      model.fit(X, y).history['mae']
  - in: Keras 3.0
    why: a layer's input shape is a tuple, and the metrics are a list
    error: Cannot convert '\d+' to a shape|Expected `metrics` argument to be a list
    rewrite:
      $f(shape=$n, $$rest): $f(shape=($n,), $$rest)
      $m.compile(metrics=$n, $$rest): $m.compile(metrics=[$n], $$rest)
    only: { n: "^[^[(]" }
    before: keras.Input(shape=2)
    after: keras.Input(shape=(2,))
  - in: Keras 2.0
    why: a dropout's p became its rate
    error: Dropout.__init__\(\) missing|'p'
    only: { f: Dropout$ }
    rewrite: { "$f(p=$v, $$rest)": "$f(rate=$v, $$rest)" }
    before: keras.layers.Dropout(p=0.1)
    after: keras.layers.Dropout(rate=0.1)
  - in: Keras 3.0
    why: a layer's first weights are given through its initializers
    error: "Unrecognized keyword arguments passed to (Dense|Conv[123]D): .*'weights'"
    only: { f: "(Dense|Conv[123]D)$", rest: "^(?![^]*_initializer)" }
    rewrite:
      $f(weights=$w, $$rest): $f(kernel_initializer=keras.initializers.Constant($w[0]), bias_initializer=keras.initializers.Constant($w[-1]), $$rest)
    before: |
      first = [np.ones((2, 1)), np.zeros(1)]
      float(keras.layers.Dense(1, weights=first)(np.ones((1, 2)))[0, 0])
    after: |
      first = [np.ones((2, 1)), np.zeros(1)]
      float(keras.layers.Dense(1, kernel_initializer=keras.initializers.Constant(first[0]), bias_initializer=keras.initializers.Constant(first[-1]))(np.ones((1, 2)))[0, 0])
  - in: Keras 3.0
    why: a callback watches a metric under the name that it was given
    error: callback received monitor=(val_)?acc,
    anywhere: true
    only: { key: ^monitor$ }
    strings: { "^(val_)?acc$": $1accuracy }
    before: |
      model.compile('sgd', 'mse', metrics=['accuracy'])
      model.fit(X, y, validation_split=0.5, callbacks=[keras.callbacks.EarlyStopping(monitor='val_acc')]).epoch
    after: |
      model.compile('sgd', 'mse', metrics=['accuracy'])
      model.fit(X, y, validation_split=0.5, callbacks=[keras.callbacks.EarlyStopping(monitor='val_accuracy')]).epoch
  - in: Keras 3.0
    why: the third argument of compile is no longer the metrics
    error: not a valid dtype|loss_weights
    anywhere: true
    only: { m: "^\\[ *['\"]" }
    rewrite: { "$e.compile($o, $l, $m)": "$e.compile($o, $l, metrics=$m)" }
    before: |
      model.compile('sgd', 'mse', ['mae'])
      model.fit(X, y).epoch
    after: |
      model.compile('sgd', 'mse', metrics=['mae'])
      model.fit(X, y).epoch
  - in: Keras 3.0
    why: an optimizer's lr became learning_rate, as an attribute too
    error: object has no attribute 'lr'
    rewrite: { $m.optimizer.lr: $m.optimizer.learning_rate }
    before: float(model.optimizer.lr) > 0
    after: float(model.optimizer.learning_rate) > 0
  - in: Keras 2.13
    why: an optimizer's epsilon is a number, where None stood for 1e-7
    error: "'NoneType' and '(int|float)'|None values not supported"
    anywhere: true
    only: { f: "(Adam|Adamax|Nadam|RMSprop|Adagrad|Adadelta)$" }
    rewrite: { "$f(epsilon=None, $$rest)": "$f(epsilon=1e-7, $$rest)" }
    before: |
      model.compile(keras.optimizers.RMSprop(epsilon=None), 'mse')
      model.fit(X, y).epoch
    after: |
      model.compile(keras.optimizers.RMSprop(epsilon=1e-7), 'mse')
      model.fit(X, y).epoch
  - in: Keras 3.0
    why: an optimizer no longer takes a decay, and ignores one that it is given
    silent: 2023-11-28
    harmless: the schedule lowers the rate as the decay did
    only: { f: 'optimizers\.(SGD|Adam|Adamax|RMSprop|Adagrad|Adadelta)$' }
    when: $d > 0
    rewrite:
      $f(learning_rate=$r, decay=$d, $$rest): $f(learning_rate=keras.optimizers.schedules.InverseTimeDecay($r, 1, $d), $$rest)
    before: keras.optimizers.SGD(learning_rate=0.1, decay=0.01).name
    after: keras.optimizers.SGD(learning_rate=keras.optimizers.schedules.InverseTimeDecay(0.1, 1, 0.01)).name
  - in: Keras 3.0
    why: a regularizer's l is named l1 or l2
    error: L[12]\.__init__\(\) got an unexpected keyword argument 'l'
    rewrite: { $f(l=$v): $f($v) }
    before: keras.regularizers.l2(l=0.5).l2
    after: keras.regularizers.l2(0.5).l2
  - in: Keras 2.0
    why: more arguments were renamed
    error: "'(dropout_W|dropout_U|nb_classes|inner_activation|nb_val_samples|dim_ordering)'"
    rewrite:
      $f(dropout_W=$v, $$rest): $f(dropout=$v, $$rest)
      $f(dropout_U=$v, $$rest): $f(recurrent_dropout=$v, $$rest)
      $f(inner_activation=$v, $$rest): $f(recurrent_activation=$v, $$rest)
      $f(nb_classes=$v, $$rest): $f(num_classes=$v, $$rest)
      $f(dim_ordering='tf', $$rest): $f(data_format='channels_last', $$rest)
      $f(dim_ordering='th', $$rest): $f(data_format='channels_first', $$rest)
    before: keras.layers.LSTM(2, dropout_U=0.5).units
    after: keras.layers.LSTM(2, recurrent_dropout=0.5).units
  - in: Keras 2.0
    why: merge became a function for each way of joining
    rewrite:
      keras.layers.merge($l, mode='concat', concat_axis=$a, $$rest): keras.layers.concatenate($l, axis=$a, $$rest)
      keras.layers.merge($l, mode='concat', $$rest): keras.layers.concatenate($l, $$rest)
      keras.layers.merge($l, mode='sum', $$rest): keras.layers.add($l, $$rest)
      keras.layers.merge($l, mode='mul', $$rest): keras.layers.multiply($l, $$rest)
    before: keras.layers.merge([X, X], mode='sum').shape
    after: keras.layers.add([X, X]).shape
  - in: Keras 3.0
    why: the shape that Input takes first is a tuple
    error: Cannot convert '\d+' to a shape
    only: { f: '\.Input$', n: "^[^[(]" }
    rewrite: { "$f($n, $$rest)": "$f(($n,), $$rest)" }
    before: keras.Input(3).shape
    after: keras.Input((3,)).shape
  - in: TensorFlow 2.2
    why: the weights of classes are a dictionary, and anything else used to be ignored
    loses: leaves out the weights of the classes, which the old Keras ignored in this form
    error: "`class_weight` must be a dict"
    rewrite: { "$m.fit(class_weight=$w, $$rest)": $m.fit($$rest) }
    before: model.fit(X, y, class_weight='auto').epoch
    after: model.fit(X, y).epoch
  - in: Keras 3.0
    why: Keras takes only its own optimizers
    error: "Could not interpret optimizer identifier: <tensorflow.python.training"
    anywhere: true
    rewrite:
      tensorflow.compat.v1.train.AdamOptimizer($$rest): tensorflow.keras.optimizers.Adam($$rest)
      tensorflow.compat.v1.train.RMSPropOptimizer($r): tensorflow.keras.optimizers.RMSprop($r)
      tensorflow.compat.v1.train.GradientDescentOptimizer($$rest): tensorflow.keras.optimizers.SGD($$rest)
    before: model.compile(tf.compat.v1.train.GradientDescentOptimizer(0.1), 'mse')
    after: model.compile(tf.keras.optimizers.SGD(0.1), 'mse')
  # Its example turns eager execution off for the kernel, so it comes last.
  - in: TensorFlow 2.0
    why: graphs and sessions are in compat.v1, and need eager execution off
    error: module 'tensorflow[\w.]*' has no attribute '(placeholder|Session|InteractiveSession|reset_default_graph|get_default_graph|get_variable|variable_scope|global_variables_initializer|ConfigProto|logging|layers|\w+Optimizer|Saver)'
    anywhere: true
    rewrite:
      import tensorflow as $t: |
        import tensorflow.compat.v1 as $t
        $t.disable_v2_behavior()
    before: |
      import tensorflow as tf1
      tf1.placeholder(tf1.float32)
    after: |
      import tensorflow.compat.v1 as tf1
      tf1.disable_v2_behavior()
      tf1.placeholder(tf1.float32)
