import { pino } from 'pino';
import { describe, expect, it } from 'vitest';
import { LAB_VALUES } from '../../integration-tests/lab/product/values';
import { HOLD_ANNOTATION } from '../api/ours/labels';
import { GUEST_PHASES } from '../api/ours/reasons';
import { definition as guestMaintenance } from '../api/ours/schemas/guest-maintenance';
import { definition as hostMaintenance } from '../api/ours/schemas/host-maintenance';
import { definition as hybridNodePool } from '../api/ours/schemas/hybrid-node-pool';
import { definition as maintenancePolicy } from '../api/ours/schemas/maintenance-policy';
import { definition as nodePoolMove } from '../api/ours/schemas/node-pool-move';
import { PoolCaches } from '../controller/pools/caches';
import { parseConfig } from '../controller/runtime/config';
import { planGuest } from './guests/plan';
import { planHost } from './hosts/plan';
import { holdOn } from './objects/holds';
import { planMove } from './pools/move/plan';
import { isFinished, observeMove } from './pools/move/snapshot';
import { planPool } from './pools/plan';
import { observePool } from './pools/snapshot';
import { answeredAtOnce } from './requests/inquiries';
import { isOver } from './requests/records';
import { CAPTURED, capturedAt, isOurs, MOMENTS } from './testing/captured';
import { emptyManagement, emptyTenant } from './testing/objects';

const DEFINITIONS = [hostMaintenance, guestMaintenance, maintenancePolicy, hybridNodePool, nodePoolMove];
const config = parseConfig(JSON.stringify({ pools: LAB_VALUES.pools }));

/** Plans every unfinished request of a moment, from caches that hold what was there. */
function planAll(moment: string) {
  const management = emptyManagement();
  const pools = new PoolCaches({ config, management, client: {}, log: pino({ enabled: false }) });
  const tenants = Object.fromEntries(['tenant-a', 'tenant-b', 'tenant-c'].map((name) => [name, emptyTenant()]));
  for (const { cluster, object } of capturedAt(moment)) {
    const caches = tenants[cluster]?.all ?? [...management.all, ...pools.all];
    caches.find(({ resource }) => resource.kind === object.kind).set(object);
  }
  const snapshot = { management, settings: config, now: Date.parse(MOMENTS[moment]!), pools, chart: config.pools };
  const accessTo = (name: string) => ({ state: 'Connected', cluster: tenants[name] });
  const withTenant = ({ metadata }, look) => look(accessTo(metadata.name));
  const attempts = new Map();
  const planEach = (requests, plan) => requests.map((request) => ({ request, ...plan(request) }));
  return [
    ...planEach(management.hostMaintenances.list(), (one) =>
      planHost(one, snapshot, { inquiries: answeredAtOnce(withTenant), attempts }),
    ),
    ...planEach(
      management.guestMaintenances.list().filter((one) => !isOver(one)),
      (one) => planGuest(one, snapshot, { access: accessTo(one.status.tenant.name), attempts }),
    ),
    ...planEach(management.hybridPools.list(), (one) => planPool(observePool(one, snapshot, { withTenant }))),
    ...planEach(
      pools.moves.list().filter((one) => !isFinished(one)),
      (one) => planMove({ ...observeMove(one, snapshot), access: accessTo(one.status.tenant) }),
    ),
  ];
}

describe('what the controller of the first release stored', () => {
  const ours = CAPTURED.filter(isOurs).map(({ object }) => object);

  it.each(DEFINITIONS)("fits today's schema of a $resource.kind, and loses no field", ({ resource, spec, status }) => {
    const stored = ours.filter(({ kind }) => kind === resource.kind);
    expect(stored).not.toEqual([]);
    for (const one of stored) {
      expect(spec.parse(one.spec)).toMatchObject(one.spec);
      expect(status.parse(one.status)).toEqual(one.status);
    }
  });

  it("has a guest's maintenance in every phase that the release had", () => {
    const phases = ours.filter(({ kind }) => kind === 'GuestMaintenance').map(({ status }) => status.phase);
    expect(new Set(phases)).toEqual(new Set(GUEST_PHASES.filter((phase) => phase !== 'Observed')));
  });

  it('has holds on Nodes and Machines that read as they were written', () => {
    const held = CAPTURED.map(({ object }) => object).filter(({ metadata }) => metadata.annotations?.[HOLD_ANNOTATION]);
    expect(new Set(held.map(({ kind }) => kind))).toEqual(new Set(['Node', 'Machine']));
    for (const one of held) expect(holdOn(one)).toEqual(JSON.parse(one.metadata.annotations![HOLD_ANNOTATION]!));
  });

  // At each moment every request was waiting for something, so it can only go on waiting, try an eviction again, or tell the tenant.
  it.each(['draining', 'moving', 'emptied', 'ending', 'leaving'])('is taken up where it was while %s', (moment) => {
    const plans = planAll(moment);
    expect(plans).not.toEqual([]);
    for (const { request, status, steps } of plans) {
      // These are worked out afresh in each pass, as is all of a preview.
      const { message, conditions, blockers, warnings, checks, ...kept } = request.status;
      expect.soft(status, request.metadata.name).toMatchObject(request.spec.dryRun ? { phase: 'Planned' } : kept);
      expect
        .soft(
          steps.filter((step) => !['Evict', 'Announce', 'PostNotice', 'TellGuest', 'Try'].includes(step.do)),
          request.metadata.name,
        )
        .toEqual([]);
    }
  });
});
