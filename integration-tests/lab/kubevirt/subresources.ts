import { Nodes } from '../../../src/api/upstream/kubernetes';
import type { Ref } from '../../../src/api/object';
import { type Client, pathOf } from '../../../src/kube/client';
import { messageOf } from '../../../src/kube/errors';
import { refusal } from '../http';
import { hasDrainTaint } from './evacuation';
import { type Instance, Instances, isFinal, Migrations, runStrategyOf, type Vm, Vms } from './types';

export interface Options {
  dryRun?: string[];
  gracePeriod?: number;
  gracePeriodSeconds?: number;
  addedNodeSelector?: Record<string, string>;
  evacuationNodeName?: string;
}

/** One call of a VirtualMachine's subresource, answered as virt-api answers it. */
export class LifecycleCall {
  private constructor(
    private readonly client: Client,
    private readonly vm: Vm,
    private readonly vmi: Instance | undefined,
    private readonly options: Options,
  ) {}

  static async on(client: Client, ref: Ref, options: Options): Promise<LifecycleCall> {
    return new LifecycleCall(client, await client.get(Vms, ref), await client.find(Instances, ref), options);
  }

  async start(): Promise<void> {
    const { vmi } = this;
    const strategy = runStrategyOf(this.vm);
    if (vmi?.status?.phase && !isFinal(vmi)) throw this.conflict('VM is already running');
    if (strategy === 'Halted') return this.setRunning(true);
    if (strategy === 'Always' || strategy === 'Once') {
      throw this.conflict(`${strategy} does not support manual start requests`);
    }
    await this.queue([...(vmi && isFinal(vmi) ? [this.stopRequest()] : []), { action: 'Start' }]);
  }

  async stop(): Promise<void> {
    const { gracePeriod } = this.options;
    const strategy = runStrategyOf(this.vm);
    const running = this.vmi && !isFinal(this.vmi);
    if (running && gracePeriod !== undefined) await this.setGracePeriod(gracePeriod);
    if (strategy === 'Always' || strategy === 'Once') return this.setRunning(false);
    if (!running) throw this.conflict('VM is not running');
    const shorter =
      gracePeriod !== undefined && gracePeriod < (this.vmi.spec.terminationGracePeriodSeconds ?? Infinity);
    if (strategy === 'Halted' && !shorter) {
      throw this.conflict('Halted only supports manual stop requests with a shorter graceperiod');
    }
    // A lone Stop replaces whatever is queued.
    await this.patch(pathOf(Vms, this.vm.metadata) + '/status', {
      status: { stateChangeRequests: [this.stopRequest()] },
    });
  }

  async restart(): Promise<void> {
    const { gracePeriodSeconds } = this.options;
    const strategy = runStrategyOf(this.vm);
    if (gracePeriodSeconds) throw refusal(400, 'For force restart, only gracePeriod=0 is supported for now');
    if (strategy === 'Halted' || strategy === 'Once') {
      throw this.conflict(`RunStategy ${strategy} does not support manual restart requests`);
    }
    if (!this.vmi) throw this.conflict('VM is not running: Halted');
    // Before the queue is looked at: a forced restart takes effect even when it then answers 500.
    if (gracePeriodSeconds === 0) await this.setGracePeriod(1);
    await this.queue([this.stopRequest(), { action: 'Start' }]);
  }

  async migrate(): Promise<void> {
    const { namespace, name } = this.vm.metadata;
    if (this.vmi?.status?.phase !== 'Running') throw this.conflict('VM is not running');
    const { apiVersion, kind } = Migrations;
    const spec = { vmiName: name, addedNodeSelector: this.options.addedNodeSelector };
    const body = { apiVersion, kind, metadata: { generateName: 'kubevirt-migrate-vm-' }, spec };
    await this.write('POST', pathOf(Migrations, { namespace }), body);
  }

  async cancelEvacuation(): Promise<void> {
    if (!this.vmi) throw refusal(404, `virtualmachineinstance.kubevirt.io "${this.vm.metadata.name}" not found`);
    const { evacuationNodeName, nodeName = '' } = this.vmi.status ?? {};
    const host = await this.client.find(Nodes, { name: evacuationNodeName ?? nodeName });
    if (hasDrainTaint(host)) throw refusal(400, `Node "${host?.metadata.name}" has NodeDrainTaintKey`);
    if (!evacuationNodeName) return;
    const path = '/status/evacuationNodeName';
    await this.patch(pathOf(Instances, this.vm.metadata), [
      { op: 'test', path, value: this.options.evacuationNodeName ?? '' },
      { op: 'remove', path },
    ]);
  }

  private stopRequest(): object {
    return { action: 'Stop', uid: this.vmi?.metadata.uid };
  }

  private async queue(stateChangeRequests: object[]): Promise<void> {
    if (this.vm.status?.stateChangeRequests?.length) {
      throw refusal(500, 'Internal error occurred: unable to complete request: stop/start already underway');
    }
    await this.patch(pathOf(Vms, this.vm.metadata) + '/status', { status: { stateChangeRequests } });
  }

  private setRunning(running: boolean): Promise<void> {
    const spec = this.vm.spec.runStrategy ? { runStrategy: running ? 'Always' : 'Halted' } : { running };
    return this.patch(pathOf(Vms, this.vm.metadata), { spec });
  }

  private setGracePeriod(terminationGracePeriodSeconds: number): Promise<void> {
    return this.patch(pathOf(Instances, this.vm.metadata), { spec: { terminationGracePeriodSeconds } });
  }

  private patch(path: string, patch: object): Promise<void> {
    return this.write('PATCH', path, patch);
  }

  private async write(method: 'POST' | 'PATCH', path: string, body: object): Promise<void> {
    try {
      await this.client.request(method, path + (this.options.dryRun?.length ? '?dryRun=All' : ''), body);
    } catch (error) {
      throw refusal(500, `Internal error occurred: ${messageOf(error)}`);
    }
  }

  private conflict(reason: string): Error {
    const { name } = this.vm.metadata;
    return refusal(409, `Operation cannot be fulfilled on virtualmachine.kubevirt.io "${name}": ${reason}`);
  }
}
