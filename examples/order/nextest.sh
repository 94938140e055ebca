#!/bin/sh
# Runs the tests in the order that earlier runs have proven, and learns from this run. Cache the folder .palo.
report=target/nextest/ci/junit.xml status=0
mkdir -p .palo && touch .palo/order.toml && rm -f "$report"
cargo nextest run --profile ci --tool-config-file "palo:$PWD/.palo/order.toml" "$@" || status=$?
palo order "$report" --state .palo/state --emit nextest --output .palo/order.toml || rm -rf .palo
exit $status
