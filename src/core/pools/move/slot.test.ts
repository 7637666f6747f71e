import { expect, test } from 'vitest';
import { MOVE_ANNOTATION } from '../../../api/ours/pools';
import { MoveSite } from '../testing/move-site';
import { LEAVING, reasons, UNTIL_DRAINING } from '../testing/move-workloads';
import { meta } from '../testing/objects';
import { planMove } from './plan';

const marked = ({ machines }) => machines.filter(({ metadata }) => metadata.annotations?.[MOVE_ANNOTATION]);

const guestInSlot = (guestNode) => ({
  metadata: meta('reboot'),
  spec: {},
  status: { phase: 'Draining', prior: {}, guestNode, tenant: { namespace: 'clusters', name: 'shop' } },
});

/** The next pass will take the tenant's only slot. */
function aboutToClaim() {
  const site = new MoveSite(LEAVING);
  for (let round = 0; round < 20 && !planMove(site.snapshot()).claim; round++)
    for (const act of UNTIL_DRAINING) site[act]();
  return site;
}

test('the Machine is marked as a claim, by the plan that has checked the budget', () => {
  const site = aboutToClaim();
  expect(marked(site)).toEqual([]);
  expect(planMove(site.snapshot())).toMatchObject({
    status: { departures: [{ stage: 'Draining' }, { stage: 'Waiting' }] },
    claim: [{ do: 'MarkMachine', machine: { metadata: { name: 'old-1' } } }],
    steps: [],
  });
});

// Earlier releases stored the stage a whole pass before they marked the Machine.
test('a departure that is stored as Draining, but has no mark, leaves the slot to a guest that has taken it', () => {
  const site = aboutToClaim();
  site.crashBeforeSteps();
  site.maintenances = [guestInSlot('old-3')];
  expect(reasons(site.settle().blockers)).toEqual(['TenantBudgetFull']);
  expect([site.move.status.departures[0].stage, marked(site)]).toEqual(['Draining', []]);
  site.maintenances = [];
  expect([site.settle().phase, site.removed]).toEqual(['Succeeded', ['old-1', 'old-2']]);
});

test('its own mark does not let a node go while another has gone down', () => {
  const site = aboutToClaim();
  site.reconcile();
  const { status } = site.nodes[2];
  site.nodes[2].status = { ...status, conditions: [] };
  expect(site.settle().blockers).toMatchObject([{ reason: 'TenantBudgetFull', object: { name: 'old-3' } }]);
  expect([marked(site).length, site.removed]).toEqual([1, []]);
  site.nodes[2].status = status;
  expect(site.settle().phase).toBe('Succeeded');
});

test('a guest that waits only for a slot goes before the move, but not once the move has its own', () => {
  const queued = { ...guestInSlot('old-3') };
  queued.status = { ...queued.status, phase: 'Queued', prior: undefined };
  const [before, after] = [aboutToClaim(), aboutToClaim()];
  after.reconcile();
  for (const site of [before, after]) site.maintenances = [queued];
  expect([before, after].map((site) => (site.settle(), site.removed))).toEqual([[], ['old-1']]);
});
