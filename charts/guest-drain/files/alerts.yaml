groups:
  - name: guest-drain
    rules:
      - alert: GuestDrainPastDeadline
        expr: max(guestdrain_blockers{reason="DeadlineExceeded"}) > 0
        labels: { severity: warning }
        annotations:
          summary: A guest's drain is still blocked after its deadline.
          description: Run "oc get guestmaintenances -A" to see what it waits for.
          runbook: docs/runbooks.md#guestdrainpastdeadline
      - alert: GuestDrainCannotStart
        expr: max by (reason) (guestdrain_blockers{reason=~"NoRoom|CannotMigrate|CannotRestart|TenantUnreachable"}) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: A guest maintenance has been waiting for 30 minutes ({{ $labels.reason }}).
          description: Run "oc get guestmaintenances -A" to see which.
          runbook: docs/runbooks.md#guestdraincannotstart
      - alert: GuestDrainGuestNotBack
        expr: max by (reason) (guestdrain_blockers{reason=~"VirtualMachineNotStarting|GuestNotReady|AddressMismatch",self_resolving="false"}) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: A guest has not come back after its VM was moved ({{ $labels.reason }}).
          description: Its tenant is one node short, and its other guests wait.
          runbook: docs/runbooks.md#guestdrainguestnotback
      - alert: GuestDrainGatesUnavailable
        expr: absent(guestdrain_ready == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No guest-drain replica is answering the gates.
          description: Protected VMs cannot be evicted, stopped, restarted or migrated.
          runbook: docs/runbooks.md#guestdraingatesunavailable
      - alert: GuestDrainNotWorking
        expr: max(guestdrain_leader) == 0 or max(min by (instance) (guestdrain_cache_healthy)) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: guest-drain has no leader, or cannot watch the management cluster.
          description: The gates hold VMs, but nothing drains their guests.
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
