import { setTimeout } from 'node:timers/promises';
import { Nodes, Pods } from '../../../../src/api/upstream/kubernetes';
import { Migrations, VirtualMachineInstances } from '../../../../src/api/upstream/kubevirt';
import { GuestMaintenances, HostMaintenances } from '../../../../src/api/ours/maintenance';
import { hasCondition, isDeleting, type KubeObject, type Ref, type Resource } from '../../../../src/api/object';
import { FINAL_PHASES } from '../../../../src/api/ours/reasons';
import type { Manifest } from '../../../../src/kube/client';
import { ignoring, messageOf } from '../../../../src/kube/errors';
import { NodeMaintenances } from '../../../lab/kinds';
import { evict } from '../../../lab/neighbours/drain';
import { until } from '../../../lab/wait';
import type { Lab, Worker } from '../../support';

// Each trigger asks for at most one move of each VM that it concerns, sees it through and then undoes its own part.

export interface Turn {
  lab: Lab;
  /** A name for whatever it creates. */
  name: string;
  /** For those that change their mind. */
  pauseMs: number;
  /** It ends its request with spec.ended, and not by deleting it. */
  keepsRecord: boolean;
}

/** Past this limit an operation is stuck. */
export const PATIENCE_MS = 300_000;

/** Any request may meet a server or a gate that is down, so it is repeated. */
export const persist = <T>(what: string, attempt: () => Promise<T>) =>
  until(what, () => attempt().catch(() => undefined), { timeoutMs: PATIENCE_MS, intervalMs: 300 });

export const insist = (what: string, write: () => Promise<unknown>) => persist(what, () => write().then(() => true));

export const create = (lab: Lab, kind: Resource, manifest: Manifest) =>
  insist(`a ${kind.kind} to be accepted`, () => lab.management.create(kind, manifest).catch(ignoring(409)));

export const remove = (lab: Lab, kind: Resource, ref: Ref) =>
  insist(`a ${kind.kind} to be deleted`, () => lab.management.delete(kind, ref));

export const change = (lab: Lab, kind: Resource, ref: Ref, spec: object) =>
  insist(`a ${kind.kind} to be changed`, () => lab.management.patch(kind, ref, { spec }));

export const end = ({ lab, keepsRecord }: Turn, kind: Resource, ref: Ref) =>
  keepsRecord ? change(lab, kind, ref, { ended: true }) : remove(lab, kind, ref);

/** Waits for a result of every one, so that a failure leaves none running and hides no other. */
export async function allOf(tasks: unknown[]) {
  const errors = (await Promise.allSettled(tasks)).flatMap((one) => (one.status === 'rejected' ? [one.reason] : []));
  if (errors.length > 0) throw new AggregateError(errors, errors.map(messageOf).join('\n'));
}

/** As a drainer does: it keeps asking until the object has gone. */
const pester = (lab: Lab, kind: Resource, { metadata }: KubeObject, ask: () => Promise<unknown>) =>
  persist(`${kind.kind} ${metadata.name} to go`, async () => {
    const now = await lab.management.find<KubeObject & { status?: { phase?: string } }>(kind, metadata);
    if (now?.metadata.uid !== metadata.uid || isDeleting(now) || now.status?.phase !== 'Running') return true;
    await ask().catch(() => setTimeout(1000));
  });

const uidOf = ({ metadata: { namespace, name, uid } }: KubeObject) => ({ namespace, name, uid });

function request(spec: object, { cancel = false } = {}) {
  return async (worker: Worker, turn: Turn) => {
    const { lab, name, pauseMs } = turn;
    const metadata = { namespace: worker.ref.namespace, name };
    await create(lab, GuestMaintenances, { metadata, spec: { virtualMachineName: worker.name, ...spec } });
    if (cancel) {
      await setTimeout(pauseMs);
      return void (await end(turn, GuestMaintenances, metadata));
    }
    const phase = await persist(`${name} to be held or to end`, async () => {
      const { status } = await lab.management.get(GuestMaintenances, metadata);
      return ['Held', ...FINAL_PHASES].find((phase) => phase === status?.phase);
    });
    if (phase === 'Held') await end(turn, GuestMaintenances, metadata);
  };
}

const launcherOf = (worker: Worker) => persist(`the launcher of ${worker.name}`, () => worker.launcher());
const instanceOf = (worker: Worker) => persist(`the instance of ${worker.name}`, () => worker.vmi());

/** These also end if the VM is removed under them. */
export const REQUEST_TRIGGERS = {
  auto: request({ action: 'Auto' }),
  restart: request({ action: 'Restart' }),
  migrate: request({ action: 'LiveMigrate' }),
  stop: request({ action: 'Stop' }),
  drainOnly: request({ action: 'DrainOnly' }),
  force: request({ action: 'Restart', force: { reason: 'Soak' } }),
  cancel: request({ action: 'Restart' }, { cancel: true }),
};

export const VM_TRIGGERS = {
  ...REQUEST_TRIGGERS,

  // Made once: a call whose answer was lost may have been carried out.
  virtctlRestart: (worker) => worker.call('restart').catch(() => undefined),

  async virtctlStop(worker) {
    const { metadata } = await instanceOf(worker);
    const isHalted = async () => (await worker.vm()).spec.runStrategy === 'Halted';
    const hasGone = async () => (await worker.vmi())?.metadata.uid !== metadata.uid;
    await persist(
      `${worker.name} to be told to stop`,
      async () => (await isHalted()) || worker.call('stop').then(() => true),
    );
    await persist(`${worker.name} to stop`, hasGone);
    await persist(`${worker.name} to start`, async () => (await worker.vmi()) ?? worker.call('start'));
  },

  virtctlMigrate: (worker, { lab, name }) =>
    create(lab, Migrations, { metadata: { namespace: worker.ref.namespace, name }, spec: { vmiName: worker.name } }),

  async evictLauncher(worker, { lab }) {
    const pod = await launcherOf(worker);
    await pester(lab, Pods, pod, () => evict(lab.management, pod));
  },

  async deleteLauncher(worker, { lab }) {
    const pod = await launcherOf(worker);
    await pester(lab, Pods, pod, () => lab.management.delete(Pods, uidOf(pod)));
  },

  async deleteInstance(worker, { lab }) {
    const vmi = await instanceOf(worker);
    await pester(lab, VirtualMachineInstances, vmi, () => lab.management.delete(VirtualMachineInstances, uidOf(vmi)));
  },
} satisfies Record<string, (worker: Worker, turn: Turn) => Promise<unknown>>;

/** The others may end with the VM where it was. */
export const MUST_MOVE: string[] = [
  'auto',
  'restart',
  'migrate',
  'stop',
  'force',
  'virtctlStop',
  'virtctlMigrate',
  'evictLauncher',
  'deleteLauncher',
  'deleteInstance',
];

const isVacated = (lab: Lab, host: string) =>
  persist(`the VMs to leave ${host}`, async () =>
    (await lab.management.list(VirtualMachineInstances)).every(({ status }) => status?.nodeName !== host),
  );

const isCordoned = (lab: Lab, host: string) => persist(`${host} to be cordoned`, () => lab.management.isCordoned(host));

function hostMaintenance({ cancel }: { cancel: boolean }) {
  return async (host: string, turn: Turn) => {
    const { lab, name, pauseMs } = turn;
    await create(lab, HostMaintenances, { metadata: { name }, spec: { nodeName: host } });
    await isCordoned(lab, host);
    return async () => {
      const isSafe = async () => hasCondition(await lab.management.get(HostMaintenances, { name }), 'SafeToPowerOff');
      await (cancel ? setTimeout(pauseMs) : persist(`${host} to be safe to power off`, isSafe));
      await end(turn, HostMaintenances, { name });
    };
  };
}

/** Each closes the host, and returns the rest of its work. */
export const HOST_TRIGGERS = {
  hostMaintenance: hostMaintenance({ cancel: false }),
  cancelledHostMaintenance: hostMaintenance({ cancel: true }),

  async kubectlDrain(host, { lab }) {
    await lab.management.cordon(host);
    return async () => {
      await persist(
        `kubectl to drain ${host}`,
        async () => (await lab.management.drain(host, '--timeout=60s').done).code === 0,
      );
      await insist(`${host} to open`, () => lab.management.cordon(host, false));
    };
  },

  async medik8s(host, { lab, name }) {
    await create(lab, NodeMaintenances, { metadata: { name }, spec: { nodeName: host } });
    await isCordoned(lab, host);
    return () => isVacated(lab, host).then(() => remove(lab, NodeMaintenances, { name }));
  },

  async drainTaint(host, { lab }) {
    const setTaints = (taints: object[]) =>
      insist(`the taints of ${host}`, () => lab.management.patch(Nodes, { name: host }, { spec: { taints } }));
    await setTaints([{ key: 'kubevirt.io/drain', effect: 'NoSchedule' }]);
    return () => isVacated(lab, host).then(() => setTaints([]));
  },
} satisfies Record<string, (host: string, turn: Turn) => Promise<() => Promise<unknown>>>;
