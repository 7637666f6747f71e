import type { Cluster } from './cluster';
import type { Size } from './fixture/size';
import type { Guests } from './guests';
import type { Kubelets } from './kubelet/kubelets';
import type { Attacher } from './kubelet/volumes';
import type { Hypervisor } from './kubevirt/hypervisor';

export interface Tenant {
  name: string;
  /** Of its control plane, on the management cluster. */
  namespace: string;
  infraID: string;
  platform: 'KubeVirt' | 'Agent';
  /** How many workers its native pool starts with, and how many replicas each of its samples has. */
  workers: number;
  cluster: Cluster;
  kubelets: Kubelets;
  attacher: Attacher;
}

/** What the simulators share. */
export interface World {
  size: Size;
  management: Cluster;
  hosts: Kubelets;
  tenants: Tenant[];
  guests: Guests;
  hypervisor: Hypervisor;
  /** Until the next reset, guests have no platform pods, and their volumes are attached without hotplug. */
  hasPlainGuests: boolean;
  /** Adds a step that restores part of the fixture between scenarios, and resolves once it is restored. */
  onReset(step: () => Promise<void>): void;
}

export const tenantIn = ({ tenants }: World, namespace: string | undefined): Tenant | undefined =>
  tenants.find((tenant) => tenant.namespace === namespace);
