#!/bin/bash
# Runs the shards as a Slurm array, waits for them, and merges them. It exits as `firmcov merge` does.
#
#   slurm.sh PROJECT RESULTS SHARDS [flags of firmcov run]
#
# PROJECT and RESULTS lie on a file system that the nodes share, and RESULTS keeps the history from run to run.
# firmcov is on every node's PATH, put there by `cargo install --locked --git "$FIRMCOV_REPOSITORY" firmcov`.
set -euo pipefail

project=$(realpath "$1")
results=$(realpath -m "$2")
shards=$3
shift 3
mkdir -p "$results"
run=$(mktemp -d "$results/run-XXXXXX")

cat > "$run/task.sh" <<'TASK'
#!/bin/bash
set -euo pipefail
project=$1 results=$2 run=$3 shards=$4 shard=$SLURM_ARRAY_TASK_ID
shift 4
# A copy on the node's own disk, as runs in one folder would wait for each other.
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
tar -C "$project" --exclude=./.firmcov --exclude=./target -c . | tar -C "$copy" -x
# Each shard has its own history, as SQLite's locks can't be trusted on a network.
firmcov run "$copy" --shard "$shard/$shards" --store "$results/history/$shard" --out "$run/shard-$shard" "$@"
TASK

sbatch --wait --job-name=firmcov --array="0-$((shards - 1))" --output="$run/log-%a.txt" \
    "$run/task.sh" "$project" "$results" "$run" "$shards" "$@" ||
    { status=$?; echo "A shard failed; see $run/log-*.txt" >&2; exit "$status"; }
firmcov merge "$run"/shard-* --store "$results/history/merged" --out "$results/report"
