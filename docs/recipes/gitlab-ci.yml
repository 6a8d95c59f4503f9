# Include in .gitlab-ci.yml, and set the CI/CD variables FIRMCOV_REPOSITORY (a git URL of firmcov) and
# FIRMCOV_REVISION (a commit of it). Put the gates in firmcov.toml. A Java project gives the shards a Maven or Gradle
# image whose C library is no older than this one's.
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
    # Also after a failure: that is half of the evidence that a test is flaky.
    when: always
  script:
    # GitLab counts from 1, firmcov from 0.
    - .firmcov/tools/bin/firmcov run --shard "$((CI_NODE_INDEX - 1))/$CI_NODE_TOTAL"
      --store .firmcov/history --out ".firmcov/shards/$CI_NODE_INDEX"
  artifacts:
    paths: [.firmcov/shards]

firmcov-merge:
  stage: test
  image: rust:1.95
  needs: [firmcov-install, firmcov-shard]
  cache:
    key: firmcov-trend
    paths: [.firmcov/history]
    when: always
  script:
    - .firmcov/tools/bin/firmcov merge .firmcov/shards/* --store .firmcov/history --out firmcov-report
  artifacts:
    when: always
    paths: [firmcov-report]
    reports:
      coverage_report:
        coverage_format: cobertura
        path: firmcov-report/cobertura.xml
