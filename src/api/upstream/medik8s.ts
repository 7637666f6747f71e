import { type KubeObject, resource } from '../object';

export interface NodeMaintenance extends KubeObject {
  spec: { nodeName: string };
}

export const NodeMaintenances = resource<NodeMaintenance>('nodemaintenance.medik8s.io/v1beta1', 'NodeMaintenance');
