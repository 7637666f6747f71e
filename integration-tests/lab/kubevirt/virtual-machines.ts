import { conditionOf, controllerOf, hasCondition, isDeleting, ownerReferenceTo } from '../../../src/api/object';
import type { Client } from '../../../src/kube/client';
import { ApiError, ignoring } from '../../../src/kube/errors';
import { type Cluster, identityOf } from '../cluster';
import { condition, withConditions } from '../conditions';
import { namesake, Retries } from '../loop';
import { INSTANCE_FINALIZER, specFor } from './instances';
import { DataVolumes, type Instance, Instances, isFinal, runStrategyOf, VIRT_CONTROLLER, type Vm, Vms } from './types';

const FINALIZER = 'kubevirt.io/virtualMachineControllerFinalize';

/** virt-controller's VirtualMachine controller: run strategies and state change requests. */
export class VirtualMachineController {
  private readonly client: Client;
  private readonly retries = new Retries();

  constructor(private readonly cluster: Cluster) {
    this.client = cluster.as(VIRT_CONTROLLER);
    cluster
      .control('virtual machines', Vms, (vm) => this.pass(vm))
      .on(Instances, namesake)
      .on(DataVolumes, (volume) => [{ namespace: volume.metadata.namespace, name: controllerOf(volume)?.name ?? '' }]);
    cluster.control('finished instances', Instances, async (vmi) => {
      if (isFinal(vmi)) await cluster.setFinalizer(Instances, vmi, FINALIZER, false, this.client);
    });
  }

  private async pass(seen: Vm): Promise<number | undefined> {
    const { cluster, client } = this;
    const vmi = await cluster.lookUp(Instances, seen.metadata);
    const orphaning = seen.metadata.finalizers?.includes('orphan');
    if (isDeleting(seen) && (!vmi || !controllerOf(vmi) || orphaning)) {
      return void (await cluster.setFinalizer(Vms, seen, FINALIZER, false, client));
    }
    const vm = isDeleting(seen) ? seen : await cluster.setFinalizer(Vms, seen, FINALIZER, true, client);

    let refused: ApiError | undefined;
    let provisioning = false;
    if (vmi && mustStop(vm, vmi)) refused = await this.stop(vm, vmi);
    else if (!vmi && mustStart(vm)) provisioning = !(await this.start(vm));

    await this.report(vm, vmi, provisioning, refused);
    if (refused) return this.retries.failed(vm);
    this.retries.succeeded(vm);
  }

  private async stop(vm: Vm, vmi: Instance): Promise<ApiError | undefined> {
    if (isDeleting(vmi)) return;
    try {
      await this.client.delete(Instances, identityOf(vmi));
    } catch (error) {
      if (!(error instanceof ApiError) || error.code === 409) throw error;
      await this.cluster.warn(Vms, vm, 'FailedDelete', `Error deleting virtual machine instance: ${error.message}`);
      return error;
    }
  }

  /** False while the VM waits for its disks. */
  private async start(vm: Vm): Promise<boolean> {
    const { cluster, client } = this;
    const { namespace, name } = vm.metadata;
    // A Start that was queued behind a Stop outlives a change to Halted, and undoes it.
    if (runStrategyOf(vm) === 'Halted') {
      const spec = vm.spec.runStrategy ? { runStrategy: 'Always' } : { running: true };
      await cluster.update(Vms, vm, { spec }, client);
      return true;
    }

    const ownerReferences = [{ ...ownerReferenceTo(Vms, vm), controller: true, blockOwnerDeletion: true }];
    let provisioned = true;
    for (const { metadata, spec } of vm.spec.dataVolumeTemplates ?? []) {
      const volume = cluster.cache(DataVolumes).get({ namespace, name: metadata.name });
      const manifest = { metadata: { ...metadata, namespace, ownerReferences }, spec };
      if (!volume) await client.create(DataVolumes, manifest).catch(ignoring(409));
      provisioned &&= volume?.status?.phase === 'Succeeded';
    }
    if (!provisioned) return false;

    const { labels, annotations } = vm.spec.template?.metadata ?? {};
    const finalizers = [FINALIZER, INSTANCE_FINALIZER];
    const metadata = { namespace, name, labels, annotations, ownerReferences, finalizers };
    await client.create(Instances, { metadata, spec: specFor(vm) }).catch(ignoring(409));
    return true;
  }

  private async report(vm: Vm, vmi: Instance | undefined, provisioning: boolean, refused?: ApiError): Promise<void> {
    const ready = hasCondition(vmi, 'Ready');
    const migratable = conditionOf(vmi, 'LiveMigratable');
    // As upstream, the condition keeps its first message.
    const failure =
      refused && (conditionOf(vm, 'Failure') ?? condition('Failure', true, 'FailedDelete', refused.message));
    const current = [condition('Ready', ready, vmi ? undefined : 'VMINotExists'), migratable, failure].flatMap(
      (entry) => entry ?? [],
    );
    const requests = remainingRequests(vm, vmi);
    const status = {
      created: vmi ? true : null,
      ready: ready || null,
      runStrategy: runStrategyOf(vm),
      printableStatus: provisioning ? 'Provisioning' : printableStatus(vm, vmi),
      stateChangeRequests: requests.length ? requests : null,
      conditions: withConditions(vm, current).filter(({ type }) => current.some((entry) => entry.type === type)),
    };
    const { resourceVersion } = vm.metadata;
    await this.cluster.update(Vms, vm, { metadata: { resourceVersion }, status }, this.client, 'status');
  }
}

const firstRequest = (vm: Vm): { action: string; uid?: string } | undefined => vm.status?.stateChangeRequests?.[0];

function mustStop(vm: Vm, vmi: Instance): boolean {
  const request = firstRequest(vm);
  if (isDeleting(vm) || (request?.action === 'Stop' && request.uid === vmi.metadata.uid)) return true;
  const strategy = runStrategyOf(vm);
  return strategy === 'Halted' || (isFinal(vmi) && (strategy === 'Always' || strategy === 'RerunOnFailure'));
}

function mustStart(vm: Vm): boolean {
  const strategy = runStrategyOf(vm);
  if (isDeleting(vm)) return false;
  if (firstRequest(vm)?.action === 'Start' || strategy === 'Always' || strategy === 'Once') return true;
  return strategy === 'RerunOnFailure' && vm.status?.runStrategy !== strategy;
}

function remainingRequests(vm: Vm, vmi: Instance | undefined): object[] {
  const [first, ...rest] = vm.status?.stateChangeRequests ?? [];
  if (!first) {
    const rerun = runStrategyOf(vm) === 'RerunOnFailure' && vmi?.status?.phase === 'Failed';
    return rerun ? [{ action: 'Start' }] : [];
  }
  const done = first.action === 'Stop' ? first.uid !== vmi?.metadata.uid : vmi && !isDeleting(vmi) && !isFinal(vmi);
  return done ? rest : [first, ...rest];
}

function printableStatus(vm: Vm, vmi: Instance | undefined): string {
  if (isDeleting(vm)) return 'Terminating';
  if (!vmi) return mustStart(vm) ? 'Starting' : 'Stopped';
  if (isFinal(vmi)) return 'Stopped';
  if (isDeleting(vmi)) return 'Stopping';
  if (vmi.status?.phase === 'Running') return isMigrating(vmi) ? 'Migrating' : 'Running';
  return conditionOf(vmi, 'PodScheduled')?.reason === 'Unschedulable' ? 'ErrorUnschedulable' : 'Starting';
}

const isMigrating = ({ status }: Instance): boolean => !!status?.migrationState && !status.migrationState.completed;
