# A small paper. Training is paid for once; anyone can then check the figure and the table.
remote: { url: published, read_only: true }

vars:
  data: /shared/rings

targets:
  holdout:
    in:
      data: &data { path: "${{ vars.data }}", version: 1 }
    out: [test.csv]
    expensive: true
    run: cp ${{ in.data }}/test.csv .

  train:
    each: { degree: [1, 2], seed: [1, 2, 3] }
    environment: active
    resources: { gpus: 1 }
    in: { code: [code/model.py, code/train.py], data: *data }
    checkpoint: checkpoint/
    out: [model.json]
    run: python code/train.py ${{ in.data }}/train.csv ${{ each.degree }} ${{ each.seed }}

  figure:
    in: { code: [code/model.py, code/figure.py], test: ":holdout/test.csv" }
    gather: { models: ":train/model.json" }
    out: [accuracy.svg]
    run: python3 code/figure.py ${{ in.test }} ${{ in.models }} > accuracy.svg
    copy_to: { accuracy.svg: paper/ }
    verify: { rerun: true }

  table:
    in: { code: [code/model.py, code/table.py], test: ":holdout/test.csv" }
    gather: { models: ":train/model.json" }
    out: [results.json, table.tex]
    run: python3 code/table.py ${{ in.test }} ${{ in.models }}
    copy_to: { table.tex: paper/ }
    verify: { rerun: true, tolerance: 1e-6 }
