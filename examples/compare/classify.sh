#!/bin/sh
# classify.sh CLASSIFIER ROW: routes one of the made-up tickets by its rules' votes, and prints 1 if that is its label.
# For a prompt, call your model here instead.
awk -F, -v classifier="$1" -v row="$2" 'NR == row + 1 {
    for (rule = 1; rule < NF; rule++) if ($rule != "") {
        if (first == "") first = $rule
        last = $rule
        if (++votes[$rule] > votes[majority]) majority = $rule
        if (rule <= 5) keyword = $rule
        if (rule > 5 && pattern == "") pattern = $rule
    }
    answers["first-vote"] = first
    answers["last-vote"] = last
    answers["majority"] = majority
    answers["keywords"] = keyword
    answers["patterns"] = pattern
    answers["always-bug"] = "bug"
    print answers[classifier] == $NF
    exit
}' "$(dirname "$0")/../tickets.csv"
