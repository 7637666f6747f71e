import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CLAIM_LABEL, CLAIM_NAMESPACE_ANNOTATION, INFRA_ENV_LABEL } from '../../api/upstream/agents';
import { POOL_UID_LABEL } from '../../api/ours/pools';
import { labelsFor } from './manifests';
import { agentNameOf, hasClaimed, sharedNameOf } from './ownership';
import { agent, CONTROL_PLANE, holds, machine, meta, NOW, vmPool } from './testing/objects';
import { planVirtualMembers } from './vm-members';

const pool = vmPool();

/** The snapshot around one pool. Each method is something that another program does when it gets round to it. */
class Site {
  members = [];
  machines = [];
  vms = new Map();
  vmis = new Map();
  agents = new Map();
  serial = 0;

  plan(now = NOW) {
    const sightings = this.members.map((member) => {
      const found = this.agents.get(member.agent);
      const claimant = this.machines.find(
        (one) => agentNameOf(one) === member.agent || (found && hasClaimed(one, found)),
      );
      return {
        member,
        vm: this.vms.get(member.vm.name),
        vmi: this.vmis.get(member.vm.name),
        agent: found,
        machine: claimant,
      };
    });
    const infraEnv = { status: { conditions: holds('ImageCreated'), isoDownloadURL: 'https://images.example/key' } };
    const machines = this.machines.filter(({ foreign }) => !foreign);
    const newUUID = () => `${++this.serial}`.padStart(8, '0');
    return planVirtualMembers(
      { pool, namespace: 'pool-vms', sightings, machines, infraEnv, mayGrow: true, tenantGone: false, newUUID },
      now,
    );
  }

  reconcile({ crash = false } = {}) {
    const { members, steps } = this.plan();
    for (const step of steps) this.perform(step);
    if (!crash) this.members = members;
  }

  perform(step) {
    if (step.do === 'CreateVM') {
      this.vms.set(step.name, {
        metadata: meta(step.name, 'pool-vms', { labels: labelsFor(pool) }),
        spec: {},
        uuid: step.uuid,
      });
    } else if (step.do === 'DeleteVM') {
      const inUse = this.machines.some((one) => one.agent === step.vm.uuid);
      expect(inUse, 'a VM was deleted while a Machine had it').toBe(false);
      this.vms.delete(step.vm.metadata.name);
    } else if (step.do === 'DeleteAgent') {
      this.agents.delete(step.agent.metadata.name);
    } else {
      step.agent.spec.approved = step.do === 'Approve';
      step.agent.metadata.labels[POOL_UID_LABEL] = step.do === 'Approve' ? pool.metadata.uid : undefined;
    }
  }

  boot() {
    for (const name of this.vmis.keys()) if (!this.vms.has(name)) this.vmis.delete(name);
    for (const [name, { uuid, metadata }] of this.vms) {
      this.vmis.set(name, {
        metadata: meta(name, 'pool-vms', { ownerReferences: [{ uid: metadata.uid }] }),
        spec: { domain: { firmware: { serial: `serial-${uuid}` } } },
        status: { phase: 'Running', interfaces: [{ mac: '02:AA' }] },
      });
      if (this.agents.has(uuid)) continue;
      const found = agent(uuid, {
        systemVendor: { serialNumber: `serial-${uuid}` },
        interfaces: [{ macAddress: '02:aa' }],
      });
      found.spec.approved = false;
      found.metadata.labels[INFRA_ENV_LABEL] = sharedNameOf(pool);
      this.agents.set(uuid, found);
    }
  }

  claim() {
    for (const one of this.machines.filter((one) => !one.agent && !one.metadata.deletionTimestamp)) {
      const free = [...this.agents.values()].find(
        ({ spec, metadata }) => spec.approved && !metadata.labels[CLAIM_LABEL],
      );
      if (!free) return;
      one.agent = free.metadata.name;
      free.metadata.labels[CLAIM_LABEL] = one.metadata.name;
      free.metadata.annotations[CLAIM_NAMESPACE_ANNOTATION] = CONTROL_PLANE;
    }
  }

  install() {
    for (const one of this.machines.filter((one) => one.agent)) {
      const { spec, status } = machine(one.metadata.name, `agent://${one.agent}`, `node-${one.agent}`);
      Object.assign(one, { spec, status });
    }
  }

  release() {
    for (const one of this.machines.filter(({ metadata }) => metadata.deletionTimestamp)) {
      if (!one.agent) this.machines = this.machines.filter((other) => other !== one);
      else this.agents.get(one.agent).metadata.labels[CLAIM_LABEL] = one.agent = undefined;
    }
  }

  grow() {
    this.machines.push(machine(`machine-${++this.serial}`));
  }

  shrink(index = 0) {
    const chosen = this.machines[index % this.machines.length];
    if (chosen) chosen.metadata.deletionTimestamp = '2026-03-01T12:00:00Z';
  }

  settle() {
    for (let round = 0; round < 12; round++)
      for (const act of ['reconcile', 'boot', 'claim', 'install', 'release']) this[act]();
  }
}

function booted() {
  const site = new Site();
  site.grow();
  for (const act of ['reconcile', 'reconcile', 'reconcile', 'boot']) site[act]();
  return { site, found: [...site.agents.values()][0] };
}

test('in any order of events and crashes, no VM in use is deleted and the pool ends with one VM per Machine', () => {
  const acts = [
    'reconcile',
    'reconcile',
    'reconcile',
    'crash',
    'boot',
    'claim',
    'install',
    'release',
    'grow',
    'shrink',
  ];
  const events = fc.array(fc.tuple(fc.constantFrom(...acts), fc.nat(9)), { maxLength: 120, size: 'max' });
  fc.assert(
    fc.property(events, (script) => {
      const site = new Site();
      for (const [act, index] of script) {
        if (act === 'crash') site.reconcile({ crash: true });
        else site[act](act === 'shrink' ? index : undefined);
      }
      site.settle();
      expect(site.members.map(({ stage }) => stage)).toEqual(site.machines.map(() => 'Ready'));
      expect([site.vms.size, site.agents.size]).toEqual([site.machines.length, site.machines.length]);
    }),
    { numRuns: 300 },
  );
});

test.each([
  ['InfraEnv', (found) => (found.metadata.labels[INFRA_ENV_LABEL] = 'servers')],
  ['serial', (found) => (found.status.inventory.systemVendor.serialNumber = 'guess')],
  ['MAC', (found) => (found.status.inventory.interfaces = [{ macAddress: '02:bb' }])],
])('an Agent with the wrong %s is not approved', (detail, forge) => {
  const { site, found } = booted();
  expect(site.plan().steps).toMatchObject([{ do: 'Approve' }]);
  forge(found);
  expect(site.plan()).toMatchObject({ steps: [], members: [{ stall: { reason: 'AgentMismatch', detail } }] });
});

test("a VM that took a member's name is neither adopted nor deleted", () => {
  const { site } = booted();
  const [[name, vm]] = site.vms;
  site.vms.set(name, { ...vm, uuid: 'another', metadata: { ...vm.metadata, uid: 'theirs' } });
  site.settle();
  expect(site.vms.get(name).metadata.uid).toBe('theirs');
  expect(site.members.map((member) => member.vm.name)).not.toContain(name);
});

test('a VM that another pool took is kept, named and replaced', () => {
  const { site } = booted();
  site.machines.unshift({ ...machine('thief'), foreign: true });
  site.settle();
  expect(site.members).toMatchObject([
    { machine: 'thief', stall: { reason: 'ClaimedByOtherPool' } },
    { stage: 'Ready' },
  ]);
});

test('a VM whose Machine is replaced is withdrawn before it is unbound, and never reused', () => {
  const { site, found } = booted();
  site.settle();
  site.shrink();
  site.grow();
  for (const act of ['reconcile', 'release', 'claim']) site[act]();
  site.settle();
  expect(site.members).toMatchObject([{ stage: 'Ready', agent: expect.not.stringMatching(found.metadata.name) }]);
});

test('a VM that never registers is reported only once it is late', () => {
  const { site } = booted();
  site.agents.clear();
  site.reconcile();
  expect(site.members).toMatchObject([{ stage: 'Booting', stall: undefined }]);
  expect(site.plan(NOW + 15 * 60_000).members).toMatchObject([{ stall: { reason: 'AgentNotRegistered' } }]);
});
