import { collectDefaultMetrics, Counter, Histogram, Registry } from 'prom-client';
import { keyOf, type Ref } from '../../api/object';
import type { GuestStatus } from '../../api/ours/maintenance';
import { FINAL_PHASES, FORCE_SOURCES } from '../../api/ours/reasons';
import type { Request } from '../../core/requests/plan';
import { TENANT_LABELS, tenantLabels } from './labels';

/** The VM went undrained, and pods went with it or may have. A forced migration that is safe harms none. */
export const cutsShort = ({ forced }: GuestStatus): boolean => forced !== undefined && forced.podCount !== 0;

/** Labels name tenants and hosts, never pods, VMs or requests, so the size of the site bounds the number of series. */
export class Metrics {
  readonly registry = new Registry();
  private readonly registers = [this.registry];
  /** By kind, what lists the unfinished requests that this replica is driving. */
  readonly followed = new Map<string, () => Request[]>();
  /** The tenants that exist. */
  tenants: () => Ref[] = () => [];

  readonly admissions = new Histogram({
    name: 'guestdrain_admission_duration_seconds',
    help: 'Time taken to answer an admission request.',
    labelNames: ['webhook', 'result'] as const,
    buckets: [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.5, 2],
    registers: this.registers,
  });

  private readonly finished = new Counter({
    name: 'guestdrain_guest_maintenances_finished_total',
    help: 'Guest maintenances that have ended.',
    labelNames: ['trigger', 'phase', ...TENANT_LABELS],
    registers: this.registers,
  });

  private readonly drainDuration = new Histogram({
    name: 'guestdrain_drain_duration_seconds',
    help: 'Time from taking a slot to moving the VM.',
    buckets: [1, 5, 15, 30, 60, 120, 300, 600, 1800, 3600],
    registers: this.registers,
  });

  private readonly forced = new Counter({
    name: 'guestdrain_forced_total',
    help: 'VMs that went down or moved before their guest was drained, and cut pods short.',
    labelNames: ['source', ...TENANT_LABELS],
    registers: this.registers,
  });

  readonly failedPasses = new Counter({
    name: 'guestdrain_failed_passes_total',
    help: 'Reconcile passes that ended in an error.',
    labelNames: ['loop'] as const,
    registers: this.registers,
  });

  constructor() {
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });
    // Gauges that are named like counters, and only add up others.
    for (const kind of ['handles', 'requests', 'resources'])
      this.registry.removeSingleMetric(`nodejs_active_${kind}_total`);
  }

  /** Has the blockers of one kind of request reported, and so alerted on. */
  follow(kind: string, unfinished: () => Request[], until: AbortSignal): void {
    this.followed.set(kind, unfinished);
    until.addEventListener('abort', () => this.followed.delete(kind));
  }

  /** Counts what one stored status of a guest's maintenance has changed. */
  countGuest(before: GuestStatus, after: GuestStatus): void {
    const { trigger, forced, phaseTimes: { Draining, Moving } = {} } = after;
    const tenant = tenantLabels(after.tenant);
    if (Draining && Moving && !before.phaseTimes?.Moving) {
      this.drainDuration.observe((Date.parse(Moving) - Date.parse(Draining)) / 1000);
    }
    // Adding 0 starts the series while the maintenance is under way. One that first appears at 1 shows no increase.
    for (const phase of FINAL_PHASES) this.finished.inc({ trigger, phase, ...tenant }, Number(phase === after.phase));
    if (forced && cutsShort(after) && !cutsShort(before)) this.forced.inc({ source: forced.source, ...tenant });
  }

  /** The page for a scrape. Each tenant's count of forced VMs starts at 0, and a tenant that has gone loses its series. */
  async scrape(): Promise<string> {
    const tenants = this.tenants();
    for (const tenant of [undefined, ...tenants])
      for (const source of FORCE_SOURCES) this.forced.inc({ source, ...tenantLabels(tenant) }, 0);
    const known = new Set(tenants.map(keyOf));
    for (const counter of [this.finished, this.forced]) {
      for (const { labels } of (await counter.get()).values) {
        if (labels.tenant && !known.has(`${labels.tenant_namespace}/${labels.tenant}`)) counter.remove(labels);
      }
    }
    return this.registry.metrics();
  }
}
