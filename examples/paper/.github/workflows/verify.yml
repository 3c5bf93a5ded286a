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
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install cmbuild
        env:
          # A variable of the repository: the URL or path of the file that `npm pack` makes of cmbuild.
          PACKAGE: ${{ vars.CMBUILD_PACKAGE }}
        run: npm install --global "${PACKAGE:?set the variable CMBUILD_PACKAGE}"
      - name: Verify
        run: cmbuild verify --require-cache --junit verify.xml --markdown "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: verify
          path: verify.xml
