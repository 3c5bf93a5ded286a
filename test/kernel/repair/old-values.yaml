# Code, and the value of `r` that it gave on the libraries of its date. `unedited` code gives that value today too.
#   2021: Python 3.8, NumPy 1.20.3, pandas 1.2.4, SciPy 1.6.3, statsmodels 0.12.2, NetworkX 2.5.1, seaborn 0.11.1,
#     scikit-learn 0.24.2
#   Earlier: Python 2.7, NumPy 1.12.1, pandas 0.20.1, SciPy 0.19.0, scikit-learn 0.18.1, seaborn 0.5.1
setup: |
  import json
  import numpy as np
  import pandas as pd
  def as_json(value):
      def plain(each):
          each = each.tolist() if hasattr(each, 'tolist') else each.values.tolist() if hasattr(each, 'columns') else each
          if isinstance(each, (list, tuple)):
              return [plain(part) for part in each]
          return None if each != each else each
      return json.dumps(plain(value))
groups:
  - name: chained assignment
    date: "2021-05-15"
    start: |
      df = pd.DataFrame({'stock': [10, 20, 30], 'price': [1.5, None, 3.0]}, index=['bolt', 'nut', 'pin'])
    cases:
      - code: |
          df['stock']['bolt'] += 5
          r = df
        gives: [[15.0, 1.5], [20.0, null], [30.0, 3.0]]
      - code: |
          df.stock['nut'] //= 3
          r = df
        gives: [[10.0, 1.5], [6.0, null], [30.0, 3.0]]
      - code: |
          df['stock'].loc['pin'] *= 2
          r = df
        gives: [[10.0, 1.5], [20.0, null], [60.0, 3.0]]
      - code: |
          df.stock.at['pin'] -= 1
          r = df
        gives: [[10.0, 1.5], [20.0, null], [29.0, 3.0]]
      - code: |
          df['stock'].iloc[1] += 1
          r = df
        gives: [[10.0, 1.5], [21.0, null], [30.0, 3.0]]
      - code: |
          df.stock.iat[0] = 7
          r = df
        gives: [[7.0, 1.5], [20.0, null], [30.0, 3.0]]
      - code: |
          df['stock'][0] = 7
          r = df
        gives: [[7.0, 1.5], [20.0, null], [30.0, 3.0]]
      - code: |
          df['stock'][0] += 7
          r = df
        gives: [[17.0, 1.5], [20.0, null], [30.0, 3.0]]
      - code: |
          df['stock'][1:] **= 2
          r = df
        gives: [[10.0, 1.5], [400.0, null], [900.0, 3.0]]
      - code: |
          df['stock'][:] = 1
          r = df
        gives: [[1.0, 1.5], [1.0, null], [1.0, 3.0]]
      - code: |
          df['stock']['bolt':'nut'] = 0
          r = df
        gives: [[0.0, 1.5], [0.0, null], [30.0, 3.0]]
      - code: |
          df['stock'][['bolt', 'pin']] = 0
          r = df
        gives: [[0.0, 1.5], [20.0, null], [0.0, 3.0]]
      - code: |
          df['stock'][df.stock > 10] -= 5
          r = df
        gives: [[10.0, 1.5], [15.0, null], [25.0, 3.0]]
      - code: |
          df.price[df.price.isnull()] = 0
          r = df
        gives: [[10.0, 1.5], [20.0, 0.0], [30.0, 3.0]]
      - code: |
          df['stock'][df.stock > 10] *= 1.25
          r = df
        gives: [[10.0, 1.5], [25.0, null], [37.5, 3.0]]
      - code: |
          df['stock'][df.stock > 10] = np.nan
          r = df
        gives: [[10.0, 1.5], [null, null], [null, 3.0]]
      - code: |
          df.loc[:, 'stock']['bolt'] = 1
          r = df
        gives: [[1.0, 1.5], [20.0, null], [30.0, 3.0]]
      - code: |
          df.iloc[:, 0]['bolt'] = 1
          r = df
        gives: [[1.0, 1.5], [20.0, null], [30.0, 3.0]]
      - code: |
          df['stock'].values[0] = 1
          r = df
        gives: [[1.0, 1.5], [20.0, null], [30.0, 3.0]]
      - code: |
          df[1:]['stock'] = 0
          r = df
        gives: [[10.0, 1.5], [0.0, null], [0.0, 3.0]]
      - code: |
          df.iloc[1:]['stock'] += 1
          r = df
        gives: [[10.0, 1.5], [21.0, null], [31.0, 3.0]]
      - code: |
          df.loc['nut':]['stock'] = 0
          r = df
        gives: [[10.0, 1.5], [0.0, null], [0.0, 3.0]]
      - code: |
          for name in df.index:
              df['stock'][name] += 1
          r = df
        gives: [[11.0, 1.5], [21.0, null], [31.0, 3.0]]
      - code: |
          df['price'].fillna(0, inplace=True)
          r = df
        gives: [[10.0, 1.5], [20.0, 0.0], [30.0, 3.0]]
      - code: |
          df.price.fillna(method='ffill', inplace=True)
          r = df
        gives: [[10.0, 1.5], [20.0, 1.5], [30.0, 3.0]]
      - code: |
          df.loc[:, 'price'].clip(upper=2, inplace=True)
          r = df
        gives: [[10.0, 1.5], [20.0, null], [30.0, 2.0]]
      - code: |
          df.iloc[:, 1].fillna(0, inplace=True)
          r = df
        gives: [[10.0, 1.5], [20.0, 0.0], [30.0, 3.0]]
      - code: |
          df['stock'].update(pd.Series({'nut': 1}))
          r = df
        gives: [[10.0, 1.5], [1.0, null], [30.0, 3.0]]
      - code: |
          s = df['stock']
          s['bolt'] = 1
          s.iloc[1] += 1
          r = df
        gives: [[1.0, 1.5], [21.0, null], [30.0, 3.0]]
      - code: |
          s = df.stock
          s += 1
          r = df
        gives: [[11.0, 1.5], [21.0, null], [31.0, 3.0]]
      - code: |
          s = df['price']
          s.fillna(0, inplace=True)
          r = df
        gives: [[10.0, 1.5], [20.0, 0.0], [30.0, 3.0]]
      - code: |
          df = df.astype(float)
          df.loc['bolt']['stock'] += 5
          r = df
        gives: [[15.0, 1.5], [20.0, null], [30.0, 3.0]]
      - code: |
          df = pd.DataFrame(df.values.copy())
          df.iloc[0][1] = 5
          r = df
        gives: [[10.0, 5.0], [20.0, null], [30.0, 3.0]]
      - code: |
          df = pd.DataFrame(df.values.copy(), columns=df.columns)
          df.iloc[0][1] = 5
          r = df
        gives: [[10.0, 5.0], [20.0, null], [30.0, 3.0]]
      - code: |
          df = df.astype(float)
          for name, row in df.iterrows():
              row['stock'] = row['stock'] * 2
          r = df
        gives: [[20.0, 1.5], [40.0, null], [60.0, 3.0]]
      - code: |
          df = pd.DataFrame(np.ones((2, 2)))
          df.values[0, 1] += 1
          np.fill_diagonal(df.values, 0)
          r = df
        gives: [[0.0, 2.0], [1.0, 0.0]]
      - code: |
          df['kind'] = ['a', 'b', 'a']
          df['kind'][df.kind == 'a'] = 0
          r = df
        gives: [[10, 1.5, 0], [20, null, "b"], [30, 3.0, 0]]
      - code: |
          df['stock']['nut'] /= 8
          r = df
        gives: [[10.0, 1.5], [2.0, null], [30.0, 3.0]]
      - code: |
          df.stock['bolt'] *= 1.25
          r = df
        gives: [[12.0, 1.5], [20.0, null], [30.0, 3.0]]
      - code: |
          df['stock']['bolt'] = np.nan
          r = df
        gives: [[null, 1.5], [20.0, null], [30.0, 3.0]]
      - code: |
          df['stock'].loc['bolt'] *= 1.25
          r = df
        gives: [[12.5, 1.5], [20.0, null], [30.0, 3.0]]
      - code: |
          df[df.stock > 10]['stock'] = 0
          r = df
        gives: [[10.0, 1.5], [20.0, null], [30.0, 3.0]]
        unedited: true
      - code: |
          df[['price']].fillna(0, inplace=True)
          r = df
        gives: [[10.0, 1.5], [20.0, null], [30.0, 3.0]]
        unedited: true
      - code: |
          df.loc['bolt']['stock'] = 0
          r = df
        gives: [[10.0, 1.5], [20.0, null], [30.0, 3.0]]
        unedited: true
      - code: |
          for name, row in df.iterrows():
              row['stock'] = 0
          r = df
        gives: [[10.0, 1.5], [20.0, null], [30.0, 3.0]]
        unedited: true
      - code: |
          s = df['stock']
          df = df.copy()
          s['bolt'] = 1
          r = df
        gives: [[10.0, 1.5], [20.0, null], [30.0, 3.0]]
        unedited: true
      - code: |
          d = {'a': {'b': 1}}
          d['a']['b'] += 1
          r = df
        gives: [[10.0, 1.5], [20.0, null], [30.0, 3.0]]
        unedited: true
  - name: NumPy's promotion
    date: "2021-05-15"
    start: |
      a = np.array([200, 180, 90], dtype=np.uint8)
      f = np.array([0.1, 0.7], dtype=np.float32)
    cases:
      - code: |
          r = sum(a)
        gives: 470
      - code: |
          r = sum(x for x in a) / len(a)
        gives: 156.66666666666666
      - code: |
          r = sum(list(a), 10)
        gives: 480
      - code: |
          r = 0
          for x in a:
              r += x
        gives: 470
      - code: |
          r = 0
          for x in a:
              r = r + x * x // 255
        gives: 0
      - code: |
          r = {'n': 0}
          for x in a:
              r['n'] += x
          r = r['n']
        gives: 470
      - code: |
          r = a[0] + 100
        gives: 300
      - code: |
          r = 2*a[0]-a[1]
        gives: 220
      - code: |
          r = a[2] - 100
        gives: -10
      - code: |
          r = a[0] * 256 + a[1]
        gives: 51380
      - code: |
          r = a[0] << 8
        gives: 51200
      - code: |
          r = a.max() ** 2
        gives: 40000
      - code: |
          r = a[0]
          r += 100
        gives: 300
      - code: |
          n = a[0] + 1
          r = n + a[1]
        gives: 381
      - code: |
          def double(x):
              return x * 2
          r = [double(x) for x in a]
        gives: [400, 360, 180]
      - code: |
          r = np.int32(2000000000) * 2
        gives: 4000000000
      - code: |
          r = np.int16(300) * 200
        gives: 60000
      - code: |
          r = a * 300
        gives: [60000, 54000, 27000]
      - code: |
          r = a * -1
        gives: [-200, -180, -90]
      - code: |
          r = 256 - a
        gives: [56, 76, 166]
      - code: |
          r = a.astype('int8') * 200
        gives: [-11200, -15200, 18000]
      - code: |
          r = np.array([-1, 300], dtype=np.uint8)
        gives: [255, 44]
      - code: |
          r = sum(f)
        gives: 0.7999999895691872
      - code: |
          r = f[0] * 3
        gives: 0.30000000447034836
      - code: |
          r = f[0] + 1e-9
        gives: 0.10000000249011612
      - code: |
          r = f[0] == 0.1
        gives: false
      - code: |
          r = 0.0
          for x in np.repeat(f, 500):
              r += x
        gives: 399.9999947845936
      - code: |
          r = a[0] + a[1]
        gives: 124
        unedited: true
      - code: |
          r = a + 100
        gives: [44, 24, 190]
        unedited: true
      - code: |
          r = a[2] + 1
        gives: 91
        unedited: true
      - code: |
          r = sum(a[2:])
        gives: 90
        unedited: true
      - code: |
          r = sum([0.5, 2])
        gives: 2.5
        unedited: true
      - code: |
          a[0] += 100
          r = a
        gives: [44, 180, 90]
        unedited: true
      - code: |
          r = np.linalg.lstsq(np.eye(3), a)[0]
        gives: [200.0, 180.0, 90.0]
        unedited: true
  - name: Python's own functions after a star import
    date: "2021-05-15"
    cases:
      - code: |
          from numpy import *  # all
          r = [min(3, 0), max(-2, 0), max([(1, 5), (2, 0)]), max(x for x in [1, 2]), str(round(2.4)), bool([])]
        gives: [0, 0, [2, 0], 2, "2", false]
      - code: |
          from numpy import *
          r = [max(1.5, 2), max(['a', 'bb'], key=len), pow(2, -1)]
        gives: [2, bb, 0.5]
      - code: |
          from numpy import *
          r = [max(arange(3)), min([2.5, 1.5]), abs(-2)]
        gives: [2, 1.5, 2]
        unedited: true
  - name: a list of one list of labels
    date: "2017-06-01"
    cases:
      - code: |
          df = pd.DataFrame([[1, 2]])
          df.columns = [['a', 'b']]
          r = [list(df.columns), list(pd.DataFrame([[1]], columns=[['c']]).columns)]
        gives: [[a, b], [c]]
  - name: NetworkX's matrices
    date: "2021-05-15"
    start: |
      import networkx as nx
      G = nx.path_graph(3)
    cases:
      - code: |
          A = nx.adj_matrix(G)
          r = (A * A).diagonal()
        gives: [1, 2, 1]
      - code: |
          A = nx.adjacency_matrix(G)
          r = (A ** 2).toarray()
        gives: [[1, 0, 1], [0, 2, 0], [1, 0, 1]]
      - code: |
          A = nx.adjacency_matrix(G).todense()
          r = A * A
        gives: [[1, 0, 1], [0, 2, 0], [1, 0, 1]]
      - code: |
          r = nx.adjacency_matrix(G) * np.array([1, 2, 3])
        gives: [2, 4, 2]
      - code: |
          r = nx.laplacian_matrix(G).sum(axis=1)
        gives: [[0], [0], [0]]
      - code: |
          B = nx.incidence_matrix(G)
          r = (B * B.T).toarray()
        gives: [[1.0, 1.0, 0.0], [1.0, 2.0, 1.0], [0.0, 1.0, 1.0]]
      - code: |
          A = nx.to_scipy_sparse_matrix(G, format='csc')
          r = (A ** 3).toarray()
        gives: [[0, 2, 0], [2, 0, 2], [0, 2, 0]]
      - code: |
          from networkx.linalg.graphmatrix import adj_matrix
          r = (adj_matrix(G) ** 2).toarray()
        gives: [[1, 0, 1], [0, 2, 0], [1, 0, 1]]
      - code: |
          r = nx.to_numpy_matrix(G) ** 2
        gives: [[1.0, 0.0, 1.0], [0.0, 2.0, 0.0], [1.0, 0.0, 1.0]]
      - code: |
          r = nx.google_matrix(G) ** 2
        gives: [[0.4325, 0.135, 0.4325], [0.07125, 0.8574999999999999, 0.07125], [0.4325, 0.135, 0.4325]]
      - code: |
          r = nx.modularity_matrix(G) ** 2
        gives: [[0.375, -0.75, 0.375], [-0.75, 1.5, -0.75], [0.375, -0.75, 0.375]]
  - name: Python 2
    date: "2017-06-01"
    python2: true
    start: |
      t = np.array([-15, -3, 27])
    cases:
      - code: |
          t /= 10
          r = t
        gives: [-2, -1, 2]
      - code: |
          t[:2] /= np.array([4, 2])
          r = t
        gives: [-4, -2, 27]
      - code: |
          r = np.divide(t, 10)
        gives: [-2, -1, 2]
      - code: |
          r = np.divide([7, -7], 2)
        gives: [3, -4]
      - code: |
          np.divide(t, 10, out=t)
          r = t
        gives: [-2, -1, 2]
      - code: |
          r = t / 10
        gives: [-2, -1, 2]
      - code: |
          r = t.astype('uint8')[2] * 100 / 7
        gives: 385
      - code: |
          r = np.divide(t, 10.0)
        gives: [-1.5, -0.3, 2.7]
        unedited: true
  - name: defaults of 2017
    date: "2017-06-01"
    python2: true
    tolerance: 0.002
    start: |
      from sklearn.linear_model import LogisticRegression
      X = np.array([[0.0], [1], [2], [3], [4], [6]])
    cases:
      - code: |
          pd.Series([0.5, 2.0], name='p').to_csv('out.csv')
          r = open('out.csv').read()
        gives: "0,0.5\n1,2.0\n"
      - code: |
          pd.DataFrame({'p': [1]}).to_csv('out.csv')
          r = open('out.csv').read()
        gives: ",p\n0,1\n"
        unedited: true
      - code: |
          r = pd.DataFrame({'b': [1], 'a': [2]})
        gives: [[2, 1]]
      - code: |
          r = pd.Series({'b': 1, 'a': 2})
        gives: [2, 1]
      - code: |
          r = pd.concat([pd.DataFrame([[1, 2]], columns=['c', 'a']), pd.DataFrame([[3]], columns=['b'])])
        gives: [[2.0, null, 1.0], [null, 3.0, null]]
      - code: |
          r = pd.concat([pd.Series([1, 2], index=['c', 'a']), pd.Series([3], index=['b'])], axis=1)
        gives: [[2.0, null], [null, 3.0], [1.0, null]]
      - code: |
          r = LogisticRegression().fit(X, [0, 0, 1, 0, 1, 1]).predict_proba(X)
        gives:
          [
            [0.6455302625813821, 0.3544697374186178],
            [0.5488934878755325, 0.4511065121244675],
            [0.44842231013228906, 0.5515776898677109],
            [0.3519918072316065, 0.6480081927683935],
            [0.26628693071620546, 0.7337130692837945],
            [0.13942907404126292, 0.8605709259587371],
          ]
      - code: |
          m = LogisticRegression()
          m.fit(X, [0, 0, 1, 1, 2, 2])
          r = [m.coef_, m.predict_proba(X)]
        gives:
          [
            [[-0.7575744774950703], [-0.1362337734539794], [0.3364948683632166]],
            [
              [0.4562701222461131, 0.33476761250518033, 0.20896226524870656],
              [0.3567007858318421, 0.3480411485038557, 0.29525806566430224],
              [0.24068192850539097, 0.3567104427419227, 0.4026076287526864],
              [0.13948113866809192, 0.3488074155037351, 0.5117114458281729],
              [0.07192984971420223, 0.32429593920121214, 0.6037742110845856],
              [0.016181374112594665, 0.2585620846700822, 0.7252565412173232],
            ],
          ]
      - code: |
          r = LogisticRegression(solver='newton-cg').fit(X, [0, 0, 1, 1, 2, 2]).predict_proba(X)
        gives:
          [
            [0.6792139132417682, 0.3036918636511093, 0.01709422310712263],
            [0.5981599915070107, 0.34734153884370916, 0.054498469649280075],
            [0.42030306962184655, 0.4103169670376691, 0.16937996334048433],
            [0.19576432493659604, 0.4115622079673254, 0.3926734670960785],
            [0.06419924230821349, 0.3379900737486637, 0.5978106839431228],
            [0.006272500584730727, 0.2429389077439816, 0.7507885916712878],
          ]
      - code: |
          m = LogisticRegression(solver='newton-cg')
          m.fit(X, [0, 0, 1, 1, 2, 2])
          r = m.predict_proba(X)
        gives:
          [
            [0.6792139132417682, 0.3036918636511093, 0.01709422310712263],
            [0.5981599915070107, 0.34734153884370916, 0.054498469649280075],
            [0.42030306962184655, 0.4103169670376691, 0.16937996334048433],
            [0.19576432493659604, 0.4115622079673254, 0.3926734670960785],
            [0.06419924230821349, 0.3379900737486637, 0.5978106839431228],
            [0.006272500584730727, 0.2429389077439816, 0.7507885916712878],
          ]
      - code: |
          r = np.linalg.lstsq(np.diag([1, 1, 4e-16]), [1, 1, 1])[0]
        gives: [1.0, 1.0, 2500000000000000.0]
  - name: units of time
    date: "2021-05-15"
    start: |
      t = pd.Series(pd.to_datetime(['2020-01-01 10:00', '2020-03-01 11:30']))
      span = t - t[0]
    cases:
      - code: |
          r = t.astype('int64') // 10**9
        gives: [1577872800, 1583062200]
      - code: |
          r = t.view('int64')
        gives: [1577872800000000000, 1583062200000000000]
      - code: |
          r = t.values.astype(int) / 1e9
        gives: [1577872800.0, 1583062200.0]
      - code: |
          r = t.to_numpy().view('i8')
        gives: [1577872800000000000, 1583062200000000000]
      - code: |
          r = pd.to_numeric(t)
        gives: [1577872800000000000, 1583062200000000000]
      - code: |
          r = span.astype(np.int64)
        gives: [0, 5189400000000000]
      - code: |
          r = span.values.astype(float)
        gives: [0.0, 5189400000000000.0]
      - code: |
          r = pd.DatetimeIndex(t).astype(int)
        gives: [1577872800000000000, 1583062200000000000]
      - code: |
          r = pd.DatetimeIndex(t).asi8
        gives: [1577872800000000000, 1583062200000000000]
      - code: |
          r = pd.to_datetime([5], unit='s').values.astype('int64')
        gives: [5000000000]
      - code: |
          v = span.values
          r = v.astype('int64')
        gives: [0, 5189400000000000]
      - code: |
          r = span.astype('timedelta64[s]')
        gives: [0.0, 5189400.0]
      - code: |
          s = span.astype('timedelta64[s]')
          r = s.astype(int)
        gives: [0, 5189400]
      - code: |
          r = span.astype('timedelta64[M]')
        gives: [0.0, 1.0]
      - code: |
          r = t.values.astype('datetime64[s]').astype(int)
        gives: [1577872800, 1583062200]
        unedited: true
      - code: |
          r = np.array(['2020-01-01T10:00:00'], dtype='datetime64[s]').astype(int)
        gives: [1577872800]
        unedited: true
      - code: |
          r = t.dt.year.astype(int)
        gives: [2020, 2020]
        unedited: true
  - name: other changes in pandas
    date: "2021-05-15"
    start: |
      s = pd.Series([1.0, None, 2.0, 4.0])
      k = pd.Series(['a', 'a', 'a', 'b'])
    cases:
      - code: |
          r = s.astype(str)
        gives: ["1.0", "nan", "2.0", "4.0"]
      - code: |
          r = pd.DataFrame({'s': s, 'k': k.where(s > 1)}).astype(str)
        gives: [["1.0", "nan"], ["nan", "nan"], ["2.0", "a"], ["4.0", "b"]]
      - code: |
          r = pd.Series([1, 'a', None, np.nan]).astype(str)
        gives: ["1", "a", "None", "nan"]
      - code: |
          r = pd.Series(pd.to_datetime(['2020-01-01', None])).astype(str)
        gives: ["2020-01-01", "NaT"]
      - code: |
          r = k.astype(str)
        gives: ["a", "a", "a", "b"]
        unedited: true
      - code: |
          r = s.pct_change()
        gives: [null, 0.0, 1.0, 1.0]
      - code: |
          r = s.groupby(k).pct_change()
        gives: [null, 0.0, 1.0, null]
      - code: |
          r = s.dropna().pct_change()
        gives: [null, 1.0, 1.0]
        unedited: true
      - code: |
          r = s.groupby(pd.cut(s, [0, 2, 3, 4])).count()
        gives: [2, 0, 1]
      - code: |
          r = pd.DataFrame({'s': s, 'k': k.astype('category'), 'n': [0, 0, 1, 1]}).groupby(['k', 'n']).size()
        gives: [2, 1, 0, 1]
      - code: |
          r = s.groupby(k.astype('category')).sum()
        gives: [3.0, 4.0]
        unedited: true
      - code: |
          r = pd.DataFrame({'k': k.replace({'a': 0, 'b': 1}), 's': s}).describe().shape
        gives: [8, 2]
      - code: |
          r = k.replace({'a': 0})
        gives: [0, 0, 0, "b"]
        unedited: true
      - code: |
          open('n.csv', 'w').write('k\nNone\nNA\nb')
          r = pd.read_csv('n.csv').dropna()
        gives: [["None"], ["b"]]
      - code: |
          import datetime
          open('d.csv', 'w').write('d,v\n01/02/2020,1')
          parse = lambda x: datetime.datetime.strptime(x, '%d/%m/%Y')
          r = pd.read_csv('d.csv', parse_dates=['d'], index_col='d', date_parser=parse).index.month
        gives: [2]
      - code: |
          open('d.csv', 'w').write('2020,3,1,7')
          r = pd.read_csv('d.csv', header=None, parse_dates=[[0, 1, 2]])['0_1_2'].dt.month
        gives: [3]
  - name: SciPy
    date: "2021-05-15"
    start: |
      from scipy import stats
    cases:
      - code: |
          r = list(stats.mode([1, 2, 2]))
        gives: [[2], [2]]
      - code: |
          r = list(stats.mannwhitneyu([5, 7, 9, 4], [1, 2, 6]))
        gives: [2.0, 0.10796246947007015]
  - name: ARIMA
    date: "2021-05-15"
    tolerance: 0.001
    start: |
      import statsmodels.api as sm
      from statsmodels.tsa.arima_model import ARIMA, ARMA
      noise = np.random.RandomState(0).randn(80)
      y = np.cumsum(2 + noise + 0.5 * np.roll(noise, 1))
      dated = pd.Series(y, index=pd.date_range('2020-01-01', periods=80))
    cases:
      - code: |
          r = ARIMA(y, order=(0, 1, 1)).fit().forecast(3)[0]
        gives: [158.32347820128336, 160.26169595484475, 162.19991370840614]
      - code: |
          mean, error, interval = ARIMA(dated, (1, 1, 1)).fit(disp=0).forecast(steps=2, alpha=0.1)
          r = [mean, error, interval]
        gives:
          [
            [158.3014707118137, 160.25325436420434],
            [0.9868893055044083, 1.8292729846001108],
            [[156.67818225825513, 159.92475916537225], [157.2443680608005, 163.26214066760818]],
          ]
      - code: |
          r = ARIMA(list(np.cumsum(y)), order=(1, 2, 0)).fit(disp=-1).forecast(3)
        gives:
          [
            [7440.777275945684, 7600.948963413056, 7763.046138059832],
            [0.9959151992111929, 2.677114628939085, 4.9960313662191975],
            [
              [7438.825318023574, 7442.7292338677935],
              [7595.70191515785, 7606.196011668262],
              [7753.25409651641, 7772.838179603254],
            ],
          ]
      - code: |
          m = ARIMA(y, order=(1, 1, 0)).fit(disp=0)
          r = [m.params, m.bse, m.aic, m.bic, m.sigma2, m.resid[:2], m.fittedvalues[:2], len(m.resid)]
        gives:
          [
            [1.9474857977155957, 0.5040420124111998],
            [0.22247819564530175, 0.09687676019184675],
            229.3540747637797,
            236.46241832118076,
            0.9857815270946043,
            [1.3346975836354598, 0.5585871345577723],
            [1.9474857977155957, 2.6202294537315787],
            79,
          ]
      - code: |
          r = ARIMA(y, order=(1, 1, 0)).fit(disp=0, trend='nc').forecast(2)[0]
        gives: [157.99517932370236, 159.4456409440464]
      - code: |
          r = ARIMA(y, order=(1, 1, 0)).fit(disp=0).predict(78, 82)
        gives:
          [1.4627314382659997, 1.6710373216942032, 1.9237470714077927, 1.935520482335332, 1.941454776072193]
      - code: |
          r = ARIMA(pd.Series(y), order=(1, 1, 0)).fit(disp=0).predict(start=78, end=82, typ='levels')
        gives:
          [154.49824563028832, 156.10557414920694, 158.2586729750866, 160.19419345742193, 162.13564823349412]
      - code: |
          r = ARIMA(dated, order=(1, 1, 0)).fit(disp=0).predict('2020-03-18', '2020-03-22', typ='levels', dynamic=True)
        gives:
          [153.4122127176388, 155.06481603882887, 156.8636686796517, 158.73623712185608, 160.64596142493525]
      - code: |
          r = ARIMA(y, order=(0, 1, 1), exog=noise ** 2).fit(disp=0).forecast(2, exog=[[1], [2]])[0]
        gives: [158.32420706205943, 160.2643801892862]
      - code: |
          order = (1, 1)
          r = ARMA(np.diff(y), order).fit(disp=0).forecast(2)
        gives:
          [
            [1.9665448081349028, 1.951783652390637],
            [0.9868893055044083, 1.1314280759776731],
            [[0.032277312618516074, 3.9008123036512896], [-0.2657746276230504, 4.169341932404324]],
          ]
      - code: |
          r = sm.tsa.ARMA(np.diff(y), order=(2, 0)).fit(disp=0).params
        gives: [1.9425010503191564, 0.5597601785011774, -0.11138650728828942]
      - code: |
          r = sm.tsa.ARIMA(dated, order=(0, 1, 1)).fit(disp=0).forecast(3)[0]
        gives: [158.32347820128336, 160.26169595484475, 162.19991370840614]
      - code: |
          r = sm.tsa.ARIMA(y, (0, 1, 1)).fit().forecast(3)[0]
        gives: [158.32347820128336, 160.26169595484475, 162.19991370840614]
      - code: |
          try:
              r = ARIMA(y, order=(0, 1, 1)).fit(disp=0).aic
          except Exception:
              r = None
        gives: 230.23374418045358
      - code: |
          r = len(sm.tsa.acf(y))
        gives: 41
  - name: plots
    date: "2021-05-15"
    start: |
      import matplotlib.pyplot as plt
      import seaborn as sns
      plt.close('all')
      df = pd.DataFrame({'k': list('xyxy'), 'h': list('uuvv'), 'a': [1.0, 2, 3, 5]})
    cases:
      - code: |
          ax = sns.barplot('k', 'a', 'h', df)
          r = [bar.get_height() for bars in ax.containers for bar in bars]
        gives: [1.0, 2.0, 3.0, 5.0]
      - code: |
          ax = sns.barplot(df.k, df.a, df.h)
          r = [bar.get_height() for bars in ax.containers for bar in bars]
        gives: [1.0, 2.0, 3.0, 5.0]
  - name: mlab, with the values of Matplotlib 2.2.3
    date: "2018-09-01"
    start: |
      from matplotlib import mlab
    cases:
      - code: |
          r = np.round(mlab.PCA(np.array([[1., 2], [2, 1], [4, 7]])).fracs, 6)
        gives: [0.941249, 0.058751]
      - code: |
          r = mlab.griddata([0, 4, 0], [0, 0, 4], [1., 2, 3], [1, 3], [1, 3], interp='linear').filled(-1)
        gives: [[1.75, 2.25], [2.75, -1.0]]
  - name: plots and images of 2015
    date: "2015-01-01"
    python2: true
    start: |
      import matplotlib.pyplot as plt
      import seaborn as sns
      from scipy import stats
      plt.close('all')
      df = pd.DataFrame({'k': list('yxyxyx'), 'a': [1.0, 2, 3, 5, 4, 9], 'b': [2.0, 1, 4, 4, 7, 8]})
    cases:
      - code: |
          ax = sns.violinplot(df.a, df.k, 'points')
          r = [[label.get_text() for label in ax.get_xticklabels()], ax.get_ylim()[1] > 9]
        gives: [["x", "y"], true]
      - code: |
          grid = sns.JointGrid('a', 'b', df)
          grid = grid.annotate(stats.pearsonr)
          r = grid.ax_joint.get_legend().get_texts()[0].get_text()
        gives: "pearsonr = 0.83; p = 0.042"
      - code: |
          from scipy.misc import imread, imsave
          imsave('i.png', np.array([[0.1, 0.2], [0.4, 0.5]]))
          r = imread('i.png')
        gives: [[0, 64], [191, 255]]
  - name: penalties, counts and types
    date: "2021-05-15"
    tolerance: 1.0e-9
    start: |
      from sklearn.linear_model import Lasso, Ridge
      from scipy import interpolate, stats
      X = np.array([[1.0, 200], [2, 100], [4, 700], [7, 300], [8, 900]])
      y = np.array([1.0, 2, 5, 6, 10])
      df = pd.DataFrame({'kind': ['a', 'b', 'a', 'a'], 'n': [1, 2, 3, 4], 'x': [0.5, 1.5, 2.5, 3.5]})
    cases:
      - code: |
          m = Ridge(alpha=0.5, normalize=True).fit(X, y)
          r = [m.coef_, m.intercept_, m.predict(X)]
        gives:
          [
            [0.5589275527666859, 0.003621220764403878],
            0.7473816314888753,
            [2.030553337136337, 2.2273588134626348, 5.517946377638334, 5.74624073017684, 8.477900741585852],
          ]
      - code: |
          r = Lasso(alpha=0.1, normalize=True, tol=1e-12).fit(X, y).coef_
        gives: [0.769862093205408, 0.0034438085093525354]
      - code: |
          t = df.kind.value_counts().reset_index()
          r = [t['index'], t['kind']]
        gives: [["a", "b"], [3, 1]]
      - code: |
          r = [name for name in df if df[name].dtype == object]
        gives: ["kind"]
      - code: |
          r = [name for name in df if df.dtypes[name] != 'object']
        gives: ["n", "x"]
      - code: |
          df.iloc[:, 0] = [0, 1, 0, 0]
          r = df.sum()
        gives: [1.0, 10.0, 8.0]
      - code: |
          df.iloc[1, 1] = 2.5
          r = df
        gives: [["a", 1.0, 0.5], ["b", 2.5, 1.5], ["a", 3.0, 2.5], ["a", 4.0, 3.5]]
      - code: |
          r = np.max(df[['n', 'x']])
        gives: [4.0, 3.5]
      - code: |
          r = stats.mode(df.kind)[0][0]
        gives: "a"
      - code: |
          r = interpolate.interp2d([0, 1, 3], [0, 2], [[0, 1, 5], [2, 3, 4]])([0.5, 2], [0.5, 1, 1.5])
        gives: [[1.0, 3.125], [1.5, 3.25], [2.0, 3.375]]
