#!/bin/sh
# promote.sh ORDER TRY moves one rule to the front, and says which.
rule=$(sed -n "$((8 - ($2 - 1) % 4))p" order.txt)
rest=$(grep -vx "$rule" "$1")
printf '%s\n%s\n' "$rule" "$rest" > "$1"
echo "$rule first"
