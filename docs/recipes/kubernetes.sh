#!/bin/bash
# Runs the two Jobs of kubernetes.yml, which lies beside this script, and exits as firmcov does.
#
#   kubernetes.sh IMAGE RUN
#
# RUN names this run, in lower case.
set -euo pipefail
export IMAGE=$1 RUN=$2
# shellcheck disable=SC2016 # envsubst takes the names themselves.
jobs=$(envsubst '$IMAGE $RUN' < "$(dirname "$0")/kubernetes.yml")

for step in shards merge; do
    job=firmcov-$step-$RUN
    kubectl apply -f - -l "step=$step" <<< "$jobs"
    # `kubectl wait` takes one condition, and would wait in vain for a Job that has failed.
    state=
    until [[ $state =~ Complete|Failed ]]; do
        sleep "${POLL_SECONDS:-10}"
        state=$(kubectl get job "$job" -o 'jsonpath={.status.conditions[?(@.status=="True")].type}')
    done
    kubectl logs -l "job-name=$job" --tail=100 || true

    if [[ $state =~ Failed ]]; then
        codes=$(kubectl get pods -l "job-name=$job" \
            -o 'jsonpath={.items[*].status.containerStatuses[*].state.terminated.exitCode}')
        for code in $codes; do
            if ((code >= 1 && code <= 4)); then exit "$code"; fi
        done
        # The Job was stopped from outside, as when a node is lost.
        exit 2
    fi
done
