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
    - cron: "7 * * * *"
    # Only in a public repository, whose minutes are free.
    - cron: "37 * * * *"
  push:
  workflow_dispatch:

permissions:
  contents: write
  pages: write
  id-token: write

defaults:
  run:
    shell: bash

jobs:
  run:
    if: >-
      (github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch)
      && (github.event.schedule != '37 * * * *' || github.event.repository.visibility == 'public')
    runs-on: ubuntu-latest
    timeout-minutes: 75
    concurrency:
      group: harness
      cancel-in-progress: false
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    env:
      # Only what is pushed is sure to outlive this job, so feeds seal withheld rows only with HARNESS_KEY.
      HARNESS_EPHEMERAL: "1"
    steps:
      - uses: actions/checkout@v7
        with:
          # The branch as it is now. A queued run's own commit lacks what the run before it pushed.
          ref: ${{ github.ref }}

      - uses: astral-sh/setup-uv@20cfd1bf945f4377ade1205e4dbc17946fc9a30d # v10.0.1
        with:
          version: "0.14.0"
          python-version: "3.12"
          activate-environment: true
          venv-path: ${{ runner.temp }}/venv
          no-project: true
          enable-cache: false

      # Each release of harness carries the exact versions that it was tested with.
      - name: Install harness
        env:
          SOURCE: ${{ vars.HARNESS_SOURCE || '__SOURCE__' }}
        run: |
          if [ -z "$SOURCE" ]; then
            echo "::error::Set the repository variable HARNESS_SOURCE to the git URL or wheel of forecast-harness."
            exit 1
          fi
          uv pip install --quiet --no-deps -- "$SOURCE"
          uv pip install --quiet --no-deps -r "$VIRTUAL_ENV"/lib/*/site-packages/harness/commands/requirements.txt

      - uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/kept
          key: harness-${{ github.run_id }}-${{ github.run_attempt }}
          # The newest, since each run saves under a key of its own.
          restore-keys: harness-

      - name: Resume
        id: resume
        env:
          HARNESS_KEY: ${{ secrets.HARNESS_KEY }}
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          kept="$RUNNER_TEMP/kept"
          mkdir -p "$kept"
          if [ -f "$kept/unpushed.bundle" ]; then
            echo "An earlier run could not push. Taking up what it sealed."
            trap 'echo "::error::That failed. The next run tries again. To give those entries up, delete the caches under Actions."' ERR
            git fetch --quiet --unshallow
            git fetch --quiet "$kept/unpushed.bundle" HEAD
            git reset --quiet --hard FETCH_HEAD
            harness rejoin
          fi
          if [ -f "$kept/cache.enc" ]; then
            PASS="lab $HARNESS_KEY" openssl enc -d -aes-256-ctr -iter 600000 -pass env:PASS -in "$kept/cache.enc" |
              tar -x || echo "The cache was made with another key, so this run does without it."
          fi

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
        run: harness run 2>&1 | tee "$RUNNER_TEMP/run.txt"

      # Also after a feed or the model has failed: live prices cannot be fetched again.
      - name: Push
        timeout-minutes: 10
        env: *secrets
        run: |
          if [ -z "${HARNESS_KEY//[[:space:]]/}" ] && [ -d results/withheld ]; then
            echo "::error::Withheld batches would be lost with this job. Set the secret HARNESS_KEY."
            exit 1
          fi
          bundle="$RUNNER_TEMP/kept/unpushed.bundle"
          for pause in 0 0 10 30; do
            sleep "$pause"
            mkdir -p reports "$RUNNER_TEMP/kept"
            git add results reports
            git diff --cached --quiet || git commit --quiet --message "Collect and grade"
            if [ -n "$(git rev-list '@{upstream}..HEAD')" ]; then
              git bundle create --quiet "$bundle" '@{upstream}..HEAD'
              if ! git push; then
                echo "The push failed. Rejoining the published ledger."
                git fetch && harness rejoin && harness grade && harness publish || echo "That failed too."
                continue
              fi
            fi
            rm -f "$bundle"
            exit 0
          done
          echo "::error::Nothing was pushed. What this run sealed is kept, and the next run pushes it."
          exit 1

      # A private repository may have no Pages.
      - name: Compare the site with the one deployed
        id: site
        if: hashFiles('site/index.html') != '' && (!github.event.repository.private || github.event.repository.has_pages)
        run: |
          if [ "$GITHUB_EVENT_NAME" != schedule ] || ! cmp -s site/.harness-site.json "$RUNNER_TEMP/kept/deployed.json"; then
            echo "changed=true" >> "$GITHUB_OUTPUT"
          fi

      - if: steps.site.outputs.changed
        uses: actions/upload-pages-artifact@v5
        with:
          path: site

      - id: deploy
        if: steps.site.outputs.changed
        uses: actions/deploy-pages@v5

      - name: Note what was deployed
        if: steps.site.outputs.changed
        run: cp site/.harness-site.json "$RUNNER_TEMP/kept/deployed.json"

      # The lab's cache holds withheld rows, and a fork's pull request can read a repository's caches.
      - name: Keep
        if: always() && steps.resume.outcome == 'success'
        env:
          HARNESS_KEY: ${{ secrets.HARNESS_KEY }}
        run: |
          if [ -n "${HARNESS_KEY//[[:space:]]/}" ] || [ ! -d results/withheld ]; then
            tar -c --ignore-failed-read .harness site |
              PASS="lab $HARNESS_KEY" openssl enc -aes-256-ctr -iter 600000 -pass env:PASS -out "$RUNNER_TEMP/kept/cache.enc"
          fi

      - if: always() && steps.resume.outcome == 'success'
        uses: actions/cache/save@v5
        with:
          path: ${{ runner.temp }}/kept
          key: harness-${{ github.run_id }}-${{ github.run_attempt }}

      # Indented, so that a team's name is never read as Markdown.
      - name: Summary
        if: always() && steps.run.outcome != 'skipped'
        env:
          HARNESS_KEY: ${{ secrets.HARNESS_KEY }}
        run: |
          { cat "$RUNNER_TEMP/run.txt"; echo; harness status || true; } 2>&1 | sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"

      - name: Fail if a feed, a grading or the model did
        if: steps.run.outcome == 'failure' || steps.model.outcome == 'failure'
        run: exit 1
