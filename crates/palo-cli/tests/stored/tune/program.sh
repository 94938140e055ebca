# program.sh TOKEN INSTANCE SEED LEVEL MODE: prints a size and a cost, and crashes on high levels.
echo "$*" >> runs.log
[ "$4" -gt 17 ] && { echo "cannot connect with $KEY" >&2; exit 1; }
cost=$(( ($2 % 4 + 1) * (($4 - 12) * ($4 - 12) + 40) + $3 % 5 ))
[ "$5" = fast ] && cost=$(( cost * 3 / 4 ))
echo "size=$(( 100 + $4 )) cost=$cost"
