# Include in .gitlab-ci.yml, and set the CI/CD variables FIRMCOV_REPOSITORY (a git URL of firmcov) and
# FIRMCOV_REVISION (a commit of it). Put the gates in firmcov.toml. A Java project gives the shards a Maven or Gradle
# image whose C library is no older than this one's. So that a merge request sees the main branch's history, turn off
# "Use separate caches for protected branches" in the project's CI/CD settings.
firmcov-install:
  stage: build
  image: rust:1.95
  cache:
    key: firmcov-$FIRMCOV_REVISION
    paths: [.firmcov/tools]
  script:
    # Outside the checkout, whose rust-toolchain.toml may pin a Rust too old for firmcov.
    - cd "$(mktemp -d)"
    - cargo install --locked --root "$CI_PROJECT_DIR/.firmcov/tools"
      --git "$FIRMCOV_REPOSITORY" --rev "$FIRMCOV_REVISION" firmcov
  artifacts:
    paths: [.firmcov/tools/bin/firmcov]

firmcov-shard:
  stage: test
  image: rust:1.95
  needs: [firmcov-install]
  parallel: 4
  variables:
    GIT_DEPTH: "0" # for --diff
  cache:
    key: firmcov-history-$CI_NODE_INDEX
    paths: [.firmcov/history]
    # Also after a failure, which belongs in the history.
    when: always
  script:
    # GitLab counts from 1, firmcov from 0. In a merge request, triage judges the failing tests.
    - .firmcov/tools/bin/firmcov run --shard "$((CI_NODE_INDEX - 1))/$CI_NODE_TOTAL"
      --store .firmcov/history --out ".firmcov/shards/$CI_NODE_INDEX"
      --junit ".firmcov/junit/$CI_NODE_INDEX.xml" ${CI_MERGE_REQUEST_IID:+--allow-failures}
  artifacts:
    when: always
    paths: [.firmcov/shards, .firmcov/junit]
    reports:
      junit: .firmcov/junit/*.xml

firmcov-merge:
  stage: test
  image: rust:1.95
  needs: [firmcov-install, firmcov-shard]
  # Also after a failed shard, whose failures belong in the history.
  when: always
  variables:
    GIT_DEPTH: "0" # for --diff
  cache:
    key: firmcov-trend
    paths: [.firmcov/history]
    when: always
  script:
    - firmcov() { .firmcov/tools/bin/firmcov "$@" --store .firmcov/history; }
    - status=0
    - firmcov triage --job .firmcov/junit --allow-no-baseline --markdown firmcov-report/triage.md || status=$?
    - firmcov history import .firmcov/junit --commit "$CI_COMMIT_SHA"
    - if [ "${CI_COMMIT_BRANCH:-}" = "$CI_DEFAULT_BRANCH" ]; then
      firmcov history report --main-branch "$CI_DEFAULT_BRANCH" --html firmcov-report/history.html; fi
    - firmcov merge .firmcov/shards/* --out firmcov-report
    - exit "$status"
  artifacts:
    when: always
    paths: [firmcov-report]
    reports:
      coverage_report:
        coverage_format: cobertura
        path: firmcov-report/cobertura.xml
