#!/bin/sh
# Runs its arguments in an allocation of a new one-node Slurm, and stops that afterwards.
# They may begin with options for salloc, such as --ntasks=2. The node has four CPUs and four GPUs.
# Run it under `unshare --net`, in an empty folder: all its state goes there.
set -eu
state=$PWD/cluster
mkdir -p "$state/control" "$state/node"
ip link set lo up
# Slurm resolves no name while loopback has only its first address.
ip addr add 127.0.0.2/8 dev lo

export SLURM_CONF="$state/slurm.conf"
cat > "$SLURM_CONF" <<CONF
ClusterName=palo
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/control
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/control.pid
SlurmdPidFile=$state/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=100
GresTypes=gpu
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=4 RealMemory=2000 Gres=gpu:4
PartitionName=all Nodes=node Default=YES State=UP
CONF
# Any device can stand in for a GPU, as Slurm only counts them and names them to each step.
printf 'Name=gpu File=/dev/%s\n' null zero random urandom > "$state/gres.conf"

daemons=
trap 'kill $daemons 2> /dev/null; wait' EXIT
trap 'exit 1' INT TERM
(umask 077 && head -c 128 /dev/urandom > "$state/munge.key")
munged --foreground --force --key-file="$state/munge.key" --socket="$state/munge.socket" \
  --pid-file="$state/munge.pid" --seed-file="$state/munge.seed" > "$state/log" 2>&1 &
daemons=$!
for _ in $(seq 100); do [ -S "$state/munge.socket" ] || sleep 0.1; done
slurmctld -D >> "$state/log" 2>&1 &
daemons="$! $daemons"
slurmd -D -N node >> "$state/log" 2>&1 &
daemons="$! $daemons"

salloc --quiet --immediate=120 "$@" || { tail -n 30 "$state/log" >&2; exit 1; }
