groups:
  - name: guest-drain
    rules:
      - alert: GuestDrainPastDeadline
        expr: max(guestdrain_blockers{reason="DeadlineExceeded"}) > 0
        labels: { severity: warning }
        annotations:
          summary: A guest's drain is still blocked after its deadline.
          description: Run "oc get guestmaintenances -A" to see which. Its status.blockers says what it waits for.
          runbook: docs/runbooks.md#guestdrainpastdeadline
      - alert: GuestDrainStalled
        expr: max by (reason) (guestdrain_stalled_seconds{reason!~"VirtualMachineNotStarting|GuestNotReady|AddressMismatch"}) > 1800
        labels: { severity: warning }
        annotations:
          summary: A maintenance has been waiting for the same thing for 30 minutes ({{ $labels.reason }}).
          description: Run "oc get hostmaintenances,guestmaintenances -A" to see which.
          runbook: docs/runbooks.md#guestdrainstalled
      - alert: GuestDrainGuestNotBack
        expr: max by (reason) (guestdrain_blockers{reason=~"VirtualMachineNotStarting|GuestNotReady|AddressMismatch",self_resolving="false"}) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: A guest has not come back after its VM was moved ({{ $labels.reason }}).
          description: Its tenant is one node short, and its other guests wait.
          runbook: docs/runbooks.md#guestdrainguestnotback
      - alert: GuestDrainGatesUnavailable
        # A replica can be ready and still be out of the API servers' reach. Only they can tell.
        expr: >-
          absent(guestdrain_ready == 1)
          or sum(rate(apiserver_admission_webhook_rejection_count{name=~".+[.]guestdrain[.]io",error_type="calling_webhook_error"}[2m])) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No guest-drain replica is answering the gates.
          description: Protected VMs cannot be evicted, stopped, restarted or migrated.
          runbook: docs/runbooks.md#guestdraingatesunavailable
      - alert: GuestDrainNotWorking
        expr: max(guestdrain_leader) == 0 or min by (resource) (guestdrain_cache_healthy) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: guest-drain {{ with $labels.resource }}cannot watch {{ . }}{{ else }}has no leader{{ end }}.
          description: Whatever depends on that is held. VMs keep running, and their guests may not be drained.
          runbook: docs/runbooks.md#guestdrainnotworking
      - alert: GuestDrainUndrainedStop
        # The records outlast a restart, and the counter outlasts a deleted record.
        expr: >-
          max by (source) (guestdrain_recently_forced) > 0
          or sum by (source) (increase(guestdrain_forced_total[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: A VM went down before its guest was drained ({{ $labels.source }}).
          description: Its GuestMaintenance lists the pods that were cut short, under status.forced.
          runbook: docs/runbooks.md#guestdrainundrainedstop
      - alert: GuestDrainUnprotectedVM
        expr: max by (reason) (guestdrain_unprotected_vms) > 0
        for: 15m
        labels: { severity: info }
        annotations:
          summary: Some worker VMs are not protected ({{ $labels.reason }}).
          description: Draining their hosts or stopping them kills their workloads.
          runbook: docs/runbooks.md#guestdrainunprotectedvm
