#!/bin/sh
# Stands in for a solver: solver.sh SIZE SEED SWITCHES... prints how many steps it took.
size=$1 seed=$2 method=greedy width=8 restart=20 work=100
shift 2
while [ $# -gt 0 ]; do
  case $1 in
    --method) method=$2; shift ;;
    --width) width=$2; shift ;;
    --restart) restart=$2; shift ;;
    --cache) work=80 ;;
  esac
  shift
done
search=100
[ "$method" = beam ] && search=$((30 + 240 / width + width))
luck=$((90 + (seed / 7 + restart * width) % 21))
echo "steps: $((size * (search + (restart - 60) * (restart - 60) / 40) * work * luck / 100000))"
