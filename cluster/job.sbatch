#!/usr/bin/env bash
# Runs fluxloop with this script's arguments, and requeues itself before the time limit:
#   sbatch --ntasks=64 --mem-per-cpu=1G --time=240 job.sbatch run study.yaml --out results
# It reads FLUXLOOP (the program), FLUXLOOP_LAUNCHER (srun by default) and FLUXLOOP_REQUEUES (20).
# Arguments such as FLUXLOOP=/path/to/fluxloop before the command set those whatever --export says.
#SBATCH --job-name=fluxloop
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@60
set -uo pipefail

while [[ ${1:-} == FLUXLOOP*=* ]]; do
  export "${1?}"
  shift
done

read -ra launcher <<< "${FLUXLOOP_LAUNCHER:-srun}"
# Under PMI2 the other ranks would wait for one that has died until the time limit. And srun would
# inherit the job's --export=NONE, and start the ranks without the job's own environment.
if [[ ${launcher[0]##*/} == srun ]]; then
  launcher=("${launcher[0]}" --kill-on-bad-exit=1 --export=ALL "${launcher[@]:1}")
fi
# Without a process manager, each task would take itself for the only rank.
if [[ -z ${FLUXLOOP_LAUNCHER:-}${SLURM_MPI_TYPE:-} &&
  $(scontrol show config) =~ MpiDefault\ *=\ (none|\(null\)) ]]; then
  launcher+=(--mpi=pmix)
fi

# Slurm ends a job that it requeues with SIGTERM, and the next start carries on from there.
requeue() {
  if ((${SLURM_RESTART_COUNT:-0} < ${FLUXLOOP_REQUEUES:-20})); then
    echo "the time limit is near, so job $SLURM_JOB_ID is requeued" >&2
    scontrol requeue "$SLURM_JOB_ID" && return
  fi
  echo "job $SLURM_JOB_ID is not requeued. If it times out, submit it again to carry on." >&2
}
trap requeue USR1

# The shell runs a trap only while it is in `wait`, which the signal then interrupts.
"${launcher[@]}" "${FLUXLOOP:-fluxloop}" "$@" &
step=$!
while kill -0 "$step" 2> /dev/null; do wait "$step"; done
wait "$step"
