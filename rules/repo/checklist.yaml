# What makes a repository easy to pick up. The static score is the weight of the items that it lacks, as a
# share of all the weight. An item is met by any one of these:
#   files        globs, of which some file that is not empty has to match one. Case does not count
#   readme       a regular expression for a line of the README. Case does not count
#   within_days  the most days since the commit
# An item with none of them is met by any repository that can be had. One of these eight may be given as
# its weight alone.
items:
  code_accessible:
    weight: 0.10
    fix: Make the repository public.
  has_readme:
    weight: 0.15
    files: ["{,.github/,docs/}readme{,.*}"]
    fix: Add a README that says what the code is, and how to install and run it.
  has_requirements:
    weight: 0.15
    files:
      - "{,*/}*requirements*.{txt,in,pip}"
      - "requirements/*.{txt,in}"
      - "{,*/}{pyproject.toml,setup.py,Pipfile,poetry.lock,uv.lock,pixi.toml}"
      - "{,*/}{environment,env,conda}*.{yml,yaml}"
      - "{package.json,Cargo.toml,go.mod,DESCRIPTION,renv.lock,Project.toml,pom.xml}"
    fix: Add a requirements.txt, pyproject.toml or environment.yml, with the versions that you used.
  has_tests:
    weight: 0.10
    files:
      - "**/{test_*,*_test,*_tests,test,tests}.{py,r,jl,go,sh,c,cpp}"
      - "**/*.{test,spec}.{js,ts}"
      - "**/{test,tests,testthat}/**/!(__init__).{py,r,jl,js,ts,rs,java,sh,c,cpp}"
    fix: Add a test, even one that only runs the main script on a few rows.
  mentions_dataset:
    weight: 0.15
    readme: '\bdata ?sets?\b|(?<![\w.-])data/|\bcorpus\b'
    fix: Say in the README which data set is used, and where to get it.
  has_license:
    weight: 0.10
    files: ["{licen[cs]e,copying,unlicense}*", "licenses/*"]
    fix: Add a LICENSE file.
  recently_updated:
    weight: 0.10
    within_days: 180
    fix: Check that it still installs and runs, and commit what that takes.
  example_usage:
    weight: 0.15
    readme: '\busage\b|(?<!for )\bexamples?\b(?!\.(com|org))|quick ?start|getting started|how to (use|run)'
    fix: Add a section Usage to the README, with a command that works as it is written.
