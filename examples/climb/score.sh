#!/bin/sh
# score.sh ORDER ROW prints 1 if the first rule in ORDER that votes on that row of tickets.csv has its label, or else 0.
exec awk -F, -v row="$2" '
    NR == FNR { order[NR] = $0; next }
    FNR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
    FNR == row + 1 {
        for (i = 1; i in order && vote == ""; i++) vote = $column[order[i]]
        print (vote == $column["label"])
        exit
    }' "$1" ../tickets.csv
