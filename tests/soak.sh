#!/usr/bin/env bash
# Usage: sudo tests/soak.sh [MINUTES]. Needs Debian's nftables and iproute2, and 3 GiB of memory.
set -euo pipefail
cd "$(dirname "$0")/.."

export SOAK_MINUTES=${1:-20} ZABSCOPE_WITHOUT_APP=1
cargo test --release --locked --test e2e --no-run
# The namespaces have only loopback, and take the firewall rules and mounts with them.
unshare --net --mount sh -c 'ip link set lo up &&
    exec cargo test --release --offline --test e2e soak -- --ignored --nocapture'
