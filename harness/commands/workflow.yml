# Runs this lab unattended: collect, forecast, stamp, grade, push and deploy.
#
# Set up once, under the repository's Settings:
#   Pages: set the source to "GitHub Actions".
#   Secrets: HARNESS_KEY (a long passphrase; keep a copy) and, for an odds-api feed, ODDS_API_KEY.
#   Variables: HARNESS_SOURCE, __SOURCE_NEEDED__.
name: harness

on:
  schedule:
    # Off the hour, when GitHub is busiest. A late or skipped run is made up by the next.
    - cron: "7,37 * * * *"
  push:
  workflow_dispatch:

permissions:
  contents: write
  pages: write
  id-token: write

jobs:
  run:
    if: github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    timeout-minutes: 60
    concurrency:
      group: harness
      cancel-in-progress: false
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    env:
      # Nothing outlives this job but what it pushes, so feeds seal withheld rows only with HARNESS_KEY.
      HARNESS_EPHEMERAL: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          # The branch as it is now. A queued run's own commit lacks what the run before it pushed.
          ref: ${{ github.ref }}

      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"

      - name: Install harness
        env:
          SOURCE: ${{ vars.HARNESS_SOURCE || '__SOURCE__' }}
        run: |
          if [ -z "$SOURCE" ]; then
            echo "::error::Set the repository variable HARNESS_SOURCE to the git URL or wheel of forecast-harness."
            exit 1
          fi
          python -m pip install --quiet -- "$SOURCE"

      - name: Collect
        continue-on-error: true
        timeout-minutes: 15
        env: &secrets
          HARNESS_KEY: ${{ secrets.HARNESS_KEY }}
          ODDS_API_KEY: ${{ secrets.ODDS_API_KEY }}
          # Add the variable of each feed that has `url_env` here.
        run: harness collect

      # YOUR MODEL GOES HERE. As written, it runs `python model.py BOARD FORECASTS` if there is a model.py.
      - name: Forecast
        id: model
        if: hashFiles('model.py') != ''
        continue-on-error: true
        timeout-minutes: 15
        env:
          HARNESS_KEY: ${{ secrets.HARNESS_KEY }}
        run: |
          harness board > "$RUNNER_TEMP/board.csv"
          if [ "$(wc -l < "$RUNNER_TEMP/board.csv")" -gt 1 ]; then
            env -u HARNESS_KEY python model.py "$RUNNER_TEMP/board.csv" "$RUNNER_TEMP/forecasts.csv"
            harness add "$RUNNER_TEMP/forecasts.csv"
          fi

      - name: Run
        id: run
        continue-on-error: true
        timeout-minutes: 20
        env: *secrets
        run: harness run

      # Also after a feed or the model has failed: live prices cannot be fetched again.
      - name: Push
        env: *secrets
        run: |
          if [ -z "${HARNESS_KEY//[[:space:]]/}" ] && [ -d results/withheld ]; then
            echo "::error::Withheld batches would be lost with this job. Set the secret HARNESS_KEY."
            exit 1
          fi
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          for attempt in 1 2 3; do
            mkdir -p reports
            git add results reports
            git diff --cached --quiet || git commit --quiet --message "Collect and grade"
            git push && exit 0
            echo "Push $attempt was rejected. Rejoining the published ledger."
            git fetch
            harness rejoin
            { harness grade && harness publish; } || echo "::warning::The next run will grade again."
          done
          exit 1

      - if: hashFiles('site/index.html') != ''
        uses: actions/upload-pages-artifact@v4
        with:
          path: site

      - id: deploy
        if: hashFiles('site/index.html') != ''
        uses: actions/deploy-pages@v4

      - name: Fail if a feed, a grading or the model did
        if: steps.run.outcome == 'failure' || steps.model.outcome == 'failure'
        run: exit 1
