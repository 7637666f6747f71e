import { collectDefaultMetrics, Counter, Histogram, Registry } from 'prom-client';
import { FORCE_SOURCES } from '../../api/ours/reasons';

/** Label values come from fixed lists only, never from the name of a pod, VM or tenant. */
export class Metrics {
  readonly registry = new Registry();
  private readonly registers = [this.registry];

  readonly admissions = new Histogram({
    name: 'guestdrain_admission_duration_seconds',
    help: 'Time taken to answer an admission request.',
    labelNames: ['webhook', 'result'] as const,
    buckets: [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.5, 2],
    registers: this.registers,
  });

  readonly finished = new Counter({
    name: 'guestdrain_guest_maintenances_finished_total',
    help: 'Guest maintenances that have ended.',
    labelNames: ['trigger', 'phase'] as const,
    registers: this.registers,
  });

  readonly drainDuration = new Histogram({
    name: 'guestdrain_drain_duration_seconds',
    help: 'Time from taking a slot to moving the VM.',
    buckets: [1, 5, 15, 30, 60, 120, 300, 600, 1800, 3600],
    registers: this.registers,
  });

  readonly forced = new Counter({
    name: 'guestdrain_forced_total',
    help: 'VMs that went down or moved before their guest was drained.',
    labelNames: ['source'] as const,
    registers: this.registers,
  });

  readonly failedPasses = new Counter({
    name: 'guestdrain_failed_passes_total',
    help: 'Reconcile passes that ended in an error.',
    labelNames: ['loop'] as const,
    registers: this.registers,
  });

  constructor() {
    // A series that first appears at 1 shows no increase.
    for (const source of FORCE_SOURCES) this.forced.inc({ source }, 0);
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });
    // Gauges that are named like counters, and only add up others.
    for (const kind of ['handles', 'requests', 'resources'])
      this.registry.removeSingleMetric(`nodejs_active_${kind}_total`);
  }
}
