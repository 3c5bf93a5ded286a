# Python makes the data, and R fits a line to it. Both come from conda-forge, through micromamba.
environment: environment.yml

targets:
  simulate:
    in: { script: simulate.py }
    out: [doses.csv]
    run: python simulate.py > doses.csv

  fit:
    in: { script: fit.R, doses: ":simulate/doses.csv" }
    out: [fit.json]
    run: Rscript fit.R ${{ in.doses }} > fit.json
