# promtool test rules scripts/alerts.test.yaml
rule_files: [../charts/guest-drain/files/alerts.yaml]
evaluation_interval: 30s
tests:
  - name: an idle pair of replicas, one of which is replaced, raises nothing
    interval: 30s
    input_series:
      - { series: 'guestdrain_ready{pod="a"}', values: 1x20 0 stale }
      - { series: 'guestdrain_ready{pod="b"}', values: 1x120 }
      - { series: 'guestdrain_leader{pod="a"}', values: 1x20 stale }
      - { series: 'guestdrain_leader{pod="b"}', values: 0x22 1x98 }
      - { series: 'guestdrain_cache_healthy{pod="b"}', values: 1x20 0 0 1x98 }
      - series: 'apiserver_admission_webhook_rejection_count{name="eviction.guestdrain.io",error_type="calling_webhook_error"}'
        values: 1x20 2x100
      - series: 'apiserver_admission_webhook_rejection_count{name="eviction.guestdrain.io",error_type="no_error"}'
        values: 0+6x120
    promql_expr_test:
      - { expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 1h, exp_samples: [] }

  - name: each condition fires its alert, and clears
    interval: 1m
    input_series:
      - { series: guestdrain_ready, values: 0x40 1x80 }
      - { series: guestdrain_leader, values: 0x40 1x80 }
      - { series: 'guestdrain_blockers{reason="DeadlineExceeded",self_resolving="false"}', values: 1x40 stale }
      - { series: 'guestdrain_blockers{reason="GuestNotReady",self_resolving="false"}', values: 1x40 stale }
      - { series: 'guestdrain_stalled_seconds{reason="GuestNotReady"}', values: 0+60x40 stale }
      - { series: 'guestdrain_stalled_seconds{reason="NoRoom"}', values: 0+60x40 stale }
      - { series: 'guestdrain_host_maintenance_seconds{host="host-1"}', values: 86400+60x40 stale }
      - { series: 'guestdrain_unprotected_vms{reason="GatesRemoved"}', values: 6x40 stale }
      - { series: 'guestdrain_tenant_reachable{tenant="a"}', values: 0x40 1x80 }
      - { series: 'guestdrain_recently_forced{source="Person"}', values: 1x40 stale }
      - { series: 'guestdrain_forced_total{source="Policy"}', values: 0x10 1x110 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - { labels: '{alertname="GuestDrainPastDeadline"}', value: 1 }
          - { labels: '{alertname="GuestDrainStalled"}', value: 1 }
          - { labels: '{alertname="GuestDrainGuestNotBack"}', value: 1 }
          - { labels: '{alertname="GuestDrainHostForgotten"}', value: 1 }
          - { labels: '{alertname="GuestDrainGatesUnavailable"}', value: 1 }
          - { labels: '{alertname="GuestDrainNotWorking"}', value: 1 }
          - { labels: '{alertname="GuestDrainUndrainedStop"}', value: 2 }
          - { labels: '{alertname="GuestDrainTenantUnreachable"}', value: 1 }
          - { labels: '{alertname="GuestDrainUnprotectedVM"}', value: 1 }
      - { expr: ALERTS, eval_time: 2h, exp_samples: [] }

  - name: one good replica hides neither a blind one nor gates that the API server cannot reach
    interval: 30s
    input_series:
      - { series: guestdrain_ready, values: 1x20 }
      - { series: 'guestdrain_cache_healthy{instance="a"}', values: 1x20 }
      - { series: 'guestdrain_cache_healthy{instance="b"}', values: 0x20 }
      - series: 'apiserver_admission_webhook_rejection_count{name="eviction.guestdrain.io",error_type="calling_webhook_error"}'
        values: 0+1x20
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - { labels: '{alertname="GuestDrainGatesUnavailable"}', value: 1 }
          - { labels: '{alertname="GuestDrainNotWorking"}', value: 1 }

  - name: alerts name the tenant and the host, once for both replicas
    interval: 1m
    input_series:
      - {
          series: 'guestdrain_blockers{reason="DeadlineExceeded",tenant_namespace="clusters",tenant="a",host="host-1",pod="x"}',
          values: 1x20,
        }
      - {
          series: 'guestdrain_blockers{reason="DeadlineExceeded",tenant_namespace="clusters",tenant="a",host="host-1",pod="y"}',
          values: 1x20,
        }
      - {
          series: 'guestdrain_stalled_seconds{kind="HostMaintenance",reason="HostNotReady",host="host-2"}',
          values: 1500+60x20,
        }
      - {
          series: 'guestdrain_stalled_seconds{kind="NodePoolMove",reason="PoolBusy",tenant_namespace="clusters",tenant="b"}',
          values: 1500+60x20,
        }
      - {
          series: 'guestdrain_recently_forced{source="Person",tenant_namespace="clusters",tenant="a",host="host-1"}',
          values: 0x4 1x15,
        }
      - { series: 'guestdrain_forced_total{source="Person",tenant_namespace="clusters",tenant="a"}', values: 0x4 1x15 }
      # Its record has been deleted.
      - { series: 'guestdrain_forced_total{source="Person",tenant_namespace="clusters",tenant="b"}', values: 0x4 1x15 }
      - { series: 'guestdrain_host_maintenance_seconds{host="host-1"}', values: 86000+60x20 }
      - { series: 'guestdrain_host_maintenance_seconds{host="host-3"}', values: 0+60x20 }
    promql_expr_test:
      - expr: count by (alertname, tenant, host) (ALERTS{alertstate="firing",severity="warning"})
        eval_time: 10m
        exp_samples:
          - { labels: '{alertname="GuestDrainPastDeadline",tenant="a",host="host-1"}', value: 1 }
          - { labels: '{alertname="GuestDrainStalled",host="host-2"}', value: 1 }
          - { labels: '{alertname="GuestDrainStalled",tenant="b"}', value: 1 }
          - { labels: '{alertname="GuestDrainUndrainedStop",tenant="a",host="host-1"}', value: 1 }
          - { labels: '{alertname="GuestDrainUndrainedStop",tenant="b"}', value: 1 }
          - { labels: '{alertname="GuestDrainHostForgotten",host="host-1"}', value: 1 }
    alert_rule_test:
      - alertname: GuestDrainStalled
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, kind: HostMaintenance, reason: HostNotReady, host: host-2 }
            exp_annotations:
              summary: A HostMaintenance on host host-2 has been waiting for the same thing for over 30 minutes (HostNotReady).
              description: Run "oc get HostMaintenance -A". Its status.blockers names what it waits for.
              runbook: docs/runbooks.md#guestdrainstalled
          - exp_labels:
              { severity: warning, kind: NodePoolMove, reason: PoolBusy, tenant_namespace: clusters, tenant: b }
            exp_annotations:
              summary: A NodePoolMove of tenant clusters/b has been waiting for the same thing for over 30 minutes (PoolBusy).
              description: Run "oc get NodePoolMove -A". Its status.blockers names what it waits for.
              runbook: docs/runbooks.md#guestdrainstalled

  - name: a guest that is not back raises one alert, even while its policy is still patient
    interval: 1m
    input_series:
      - {
          series: 'guestdrain_blockers{reason="GuestNotReady",self_resolving="false",tenant_namespace="clusters",tenant="a"}',
          values: 1x40,
        }
      - {
          series: 'guestdrain_stalled_seconds{reason="GuestNotReady",tenant_namespace="clusters",tenant="a"}',
          values: 0+60x40,
        }
      - {
          series: 'guestdrain_blockers{reason="GuestNotReady",self_resolving="true",tenant_namespace="clusters",tenant="b"}',
          values: 1x40,
        }
      - {
          series: 'guestdrain_stalled_seconds{reason="GuestNotReady",tenant_namespace="clusters",tenant="b"}',
          values: 0+60x40,
        }
    promql_expr_test:
      - expr: count by (alertname, tenant) (ALERTS{alertstate="firing",reason="GuestNotReady"})
        eval_time: 35m
        exp_samples:
          - { labels: '{alertname="GuestDrainGuestNotBack",tenant="a"}', value: 1 }
          - { labels: '{alertname="GuestDrainStalled",tenant="b"}', value: 1 }

  - name: a guest that is held for a day raises an alert, unless it waits for its host
    interval: 5m
    input_series:
      - { series: 'guestdrain_guest_maintenances{phase="Held",tenant="a",host="host-1"}', values: 1x300 }
      - { series: 'guestdrain_guest_maintenances{phase="Held",tenant="b",host="host-2"}', values: 1x300 }
      - { series: 'guestdrain_host_maintenance_seconds{host="host-2"}', values: 0+300x300 }
    promql_expr_test:
      - { expr: 'ALERTS{alertstate="firing",alertname=~".*Forgotten"}', eval_time: 23h, exp_samples: [] }
      - expr: count by (alertname, host) (ALERTS{alertstate="firing",alertname=~".*Forgotten"})
        eval_time: 25h
        exp_samples:
          - { labels: '{alertname="GuestDrainGuestForgotten",host="host-1"}', value: 1 }
          - { labels: '{alertname="GuestDrainHostForgotten",host="host-2"}', value: 1 }
