# The action.yml of each mock, with the real one's defaults. It has only the inputs that it uses, so
# the runner warns of any other.
actions/checkout:
  inputs:
    ref: {}
    path: {}
    fetch-depth: {default: "1"}
    persist-credentials: {}
    token: {default: "${{ github.token }}"}
  runs: {using: node20, main: checkout.mjs}

actions/upload-artifact: &upload
  inputs:
    name: {}
    path: {}
    overwrite: {default: "false"}
    include-hidden-files: {default: "false"}
    retention-days: {}
  runs: {using: node20, main: upload.mjs}

actions/download-artifact:
  inputs: {name: {}, pattern: {}, path: {}, merge-multiple: {default: "false"}}
  runs: {using: node20, main: download.mjs}

actions/cache:
  inputs: &cache {path: {}, key: {}, restore-keys: {}}
  runs: {using: node20, main: restore.mjs, post: save.mjs, post-if: success()}

actions/cache/restore:
  inputs: *cache
  runs: {using: node20, main: ../restore.mjs}

actions/cache/save:
  inputs: {path: {}, key: {}}
  runs: {using: node20, main: ../save.mjs}

actions/upload-pages-artifact: *upload

# It deploys nothing, and fails as the real one does if the run has no such artifact.
actions/deploy-pages:
  inputs: {artifact_name: {}}
  runs:
    using: composite
    steps:
      - uses: actions/download-artifact@v8
        with: {name: "${{ inputs.artifact_name }}", path: site}

# The real uv, which finds here the Python and the packages that it would download.
astral-sh/setup-uv:
  inputs: {python-version: {}}
  runs: {using: node20, main: setup-uv.mjs}
