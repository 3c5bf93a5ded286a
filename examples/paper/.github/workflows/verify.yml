name: Verify the paper
on: [push, pull_request]
permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      # Replace OWNER with the account that holds your copy of cmbuild's repository.
      - uses: OWNER/cmbuild@main
