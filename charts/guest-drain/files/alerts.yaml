groups:
  - name: guest-drain
    rules:
      - alert: GuestDrainPastDeadline
        expr: max by (tenant_namespace, tenant, host) (guestdrain_blockers{reason="DeadlineExceeded"}) > 0
        labels: { severity: warning }
        annotations:
          summary: A guest of tenant {{ $labels.tenant_namespace }}/{{ $labels.tenant }} on host {{ $labels.host }} is still draining after its deadline.
          description: Run "oc get guestmaintenances -A -l guestdrain.io/tenant={{ $labels.tenant }}". Its status.blockers says what it waits for.
          runbook: docs/runbooks.md#guestdrainpastdeadline
      - alert: GuestDrainStalled
        # Every blocker that no other alert reports.
        expr: >-
          max by (kind, reason, tenant_namespace, tenant, host) (guestdrain_stalled_seconds) > 1800
          unless on (reason, tenant_namespace, tenant, host)
          guestdrain_blockers{reason=~"VirtualMachineNotStarting|GuestNotReady|AddressMismatch",self_resolving="false"}
        labels: { severity: warning }
        annotations:
          summary: >-
            A {{ $labels.kind }}{{ with $labels.tenant }} of tenant {{ $labels.tenant_namespace }}/{{ . }}{{ end }}{{ with $labels.host }} on host {{ . }}{{ end }}
            has been waiting for the same thing for over 30 minutes ({{ $labels.reason }}).
          description: Run "oc get {{ $labels.kind }} -A". Its status.blockers names what it waits for.
          runbook: docs/runbooks.md#guestdrainstalled
      - alert: GuestDrainGuestNotBack
        expr: max by (reason, tenant_namespace, tenant, host) (guestdrain_blockers{reason=~"VirtualMachineNotStarting|GuestNotReady|AddressMismatch",self_resolving="false"}) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: A guest of tenant {{ $labels.tenant_namespace }}/{{ $labels.tenant }} has not come back after its VM left host {{ $labels.host }} ({{ $labels.reason }}).
          description: Its tenant is one node short, and its other guests wait.
          runbook: docs/runbooks.md#guestdrainguestnotback
      - alert: GuestDrainHostForgotten
        expr: max by (host) (guestdrain_host_maintenance_seconds) > 24 * 3600
        labels: { severity: warning }
        annotations:
          summary: Host {{ $labels.host }} has been under maintenance for more than a day.
          description: It stays cordoned, and VMs that can run only there stay stopped, until its HostMaintenance is ended.
          runbook: docs/runbooks.md#guestdrainhostforgotten
      - alert: GuestDrainGuestForgotten
        # A pinned VM is held for as long as its host is under maintenance, which has the alert above.
        expr: >-
          max by (tenant_namespace, tenant, host) (guestdrain_guest_maintenances{phase="Held"}) > 0
          unless on (host) guestdrain_host_maintenance_seconds
        for: 1d
        labels: { severity: warning }
        annotations:
          summary: A guest of tenant {{ $labels.tenant_namespace }}/{{ $labels.tenant }} on host {{ $labels.host }} has been held for more than a day.
          description: Its tenant is one node short until its GuestMaintenance is ended.
          runbook: docs/runbooks.md#guestdrainguestforgotten
      - alert: GuestDrainGatesUnavailable
        # A replica can be ready and still be out of the API servers' reach. Only they can tell.
        expr: >-
          absent(guestdrain_ready == 1)
          or sum(rate(apiserver_admission_webhook_rejection_count{name=~".+[.]guestdrain[.]io",error_type="calling_webhook_error"}[2m])) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No guest-drain replica is answering its admission webhooks.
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
          max by (source, tenant_namespace, tenant, host) (guestdrain_recently_forced) > 0
          or on (source, tenant_namespace, tenant)
          sum by (source, tenant_namespace, tenant) (increase(guestdrain_forced_total[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: >-
            A VM of tenant {{ $labels.tenant_namespace }}/{{ $labels.tenant }}{{ with $labels.host }} on host {{ . }}{{ end }}
            went down before its guest was drained ({{ $labels.source }}).
          description: Its GuestMaintenance lists the pods that were cut short, under status.forced.
          runbook: docs/runbooks.md#guestdrainundrainedstop
      - alert: GuestDrainTenantUnreachable
        expr: max by (tenant_namespace, tenant) (guestdrain_tenant_reachable) == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: guest-drain cannot reach the API server of tenant {{ $labels.tenant_namespace }}/{{ $labels.tenant }}.
          description: None of its guests can be drained, so maintenance of the hosts that run its VMs would wait. Run "oc guest-drain check".
          runbook: docs/runbooks.md#guestdraintenantunreachable
      - alert: GuestDrainUnprotectedVM
        expr: max by (reason, tenant_namespace, tenant) (guestdrain_unprotected_vms) > 0
        for: 15m
        labels: { severity: info }
        annotations:
          summary: Some worker VMs of tenant {{ $labels.tenant_namespace }}/{{ $labels.tenant }} are not protected ({{ $labels.reason }}).
          description: Draining their hosts or stopping them kills their workloads.
          runbook: docs/runbooks.md#guestdrainunprotectedvm
