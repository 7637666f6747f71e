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
      - { series: 'guestdrain_unprotected_vms{reason="GatesRemoved"}', values: 6x40 stale }
      - { series: 'guestdrain_recently_forced{source="Person"}', values: 1x40 stale }
      - { series: 'guestdrain_forced_total{source="Policy"}', values: 0x10 1x110 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - { labels: '{alertname="GuestDrainPastDeadline"}', value: 1 }
          - { labels: '{alertname="GuestDrainStalled"}', value: 1 }
          - { labels: '{alertname="GuestDrainGuestNotBack"}', value: 1 }
          - { labels: '{alertname="GuestDrainGatesUnavailable"}', value: 1 }
          - { labels: '{alertname="GuestDrainNotWorking"}', value: 1 }
          - { labels: '{alertname="GuestDrainUndrainedStop"}', value: 2 }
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
