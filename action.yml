name: cmbuild verify
description: Checks a project's results against its cmbuild.lock, and writes the job's summary.

inputs:
  directory:
    description: The folder that holds pipeline.yaml and cmbuild.lock.
    default: .
  args:
    description: Targets and flags for `cmbuild verify`, separated by white space. No shell reads them.
    default: --require-cache

outputs:
  junit:
    description: The path of the report in JUnit XML.
    value: ${{ steps.keys.outputs.junit }}

runs:
  using: composite
  steps:
    - id: keys
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" keys
      env:
        INPUT_DIRECTORY: ${{ inputs.directory }}
        INPUT_ARGS: ${{ inputs.args }}
    - uses: actions/cache@v4
      with:
        path: ${{ steps.keys.outputs.wheel-folder }}
        key: ${{ steps.keys.outputs.wheel-key }}
    - uses: actions/cache@v4
      with:
        path: ${{ steps.keys.outputs.store-folder }}
        key: ${{ steps.keys.outputs.store-key }}
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" install
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" verify
      env:
        INPUT_DIRECTORY: ${{ inputs.directory }}
        INPUT_ARGS: ${{ inputs.args }}
