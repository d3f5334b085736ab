name: Upgrade
on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:
    inputs:
      nomad-api:
        description: Version of nomad/api. With no version at all, everything moves to the newest.
      bridge:
        description: Version of the Terraform bridge
      pulumi:
        description: Version of Pulumi
permissions:
  contents: write
  pull-requests: write
concurrency: upgrade
jobs:
  upgrade:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      # New dependencies run in the next steps, so the token is kept from them.
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - run: scripts/as-root.sh make upgrade
        env:
          NOMAD_API: ${{ inputs.nomad-api }}
          BRIDGE: ${{ inputs.bridge }}
          PULUMI: ${{ inputs.pulumi }}
      - if: ${{ !cancelled() }}
        run: cat .cache/upgrade-summary.md >> "$GITHUB_STEP_SUMMARY"
      - run: |
          gh auth setup-git
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          scripts/upgrade-pull-request.sh
        env:
          GH_TOKEN: ${{ secrets.UPGRADE_TOKEN || github.token }}
