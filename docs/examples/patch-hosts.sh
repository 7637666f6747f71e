#!/bin/sh
# Usage: patch-hosts.sh ROLLOUT COMMAND...
# Runs `COMMAND... HOST` for each host that the rollout hands over. If that fails, the host stays cordoned and the
# rollout waits; run this again to go on.
set -eu
rollout=hostrollout/$1
shift

while :; do
  # True while a host is safe to power off, and once the rollout is over.
  oc wait "$rollout" --for=condition=HandedOver --timeout=168h >/dev/null
  [ -z "$(oc get "$rollout" -o jsonpath='{.status.finishedAt}')" ] || break

  for name in $(oc get "$rollout" -o jsonpath='{.status.hosts[?(@.phase=="HandedOver")].maintenance}'); do
    # The host's own verdict, a moment before its power is cut.
    oc wait "hostmaintenance/$name" --for=condition=SafeToPowerOff --timeout=0 >/dev/null || continue
    host=$(oc get "hostmaintenance/$name" -o jsonpath='{.spec.nodeName}')
    "$@" "$host"
    oc patch "hostmaintenance/$name" --type=merge --patch='{"spec":{"ended":true}}'
    # Or the next round could still find this host handed over.
    oc wait "$rollout" --for=jsonpath="{.status.hosts[?(@.name==\"$host\")].endedAt}" --timeout=10m >/dev/null
  done
done

oc get "$rollout"
[ "$(oc get "$rollout" -o jsonpath='{.status.phase}')" = Succeeded ]
