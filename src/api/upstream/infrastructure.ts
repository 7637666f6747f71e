import { type KubeObject, resource } from '../object';

/** What CDI knows of the storage class of the same name. */
export interface StorageProfile extends KubeObject {
  status?: { claimPropertySets?: { accessModes?: string[] }[] };
}

export interface ResourceQuota extends KubeObject {
  status?: { hard?: Record<string, string>; used?: Record<string, string> };
}

export const NetworkAttachments = resource(
  'k8s.cni.cncf.io/v1',
  'NetworkAttachmentDefinition',
  'network-attachment-definitions',
);
export const DataVolumes = resource('cdi.kubevirt.io/v1beta1', 'DataVolume');
export const StorageProfiles = resource<StorageProfile>('cdi.kubevirt.io/v1beta1', 'StorageProfile');
export const ResourceQuotas = resource<ResourceQuota>('v1', 'ResourceQuota');
export const ServiceAccounts = resource('v1', 'ServiceAccount');
export const RoleBindings = resource('rbac.authorization.k8s.io/v1', 'RoleBinding');

export const DEFAULT_CLASS_ANNOTATION = 'storageclass.kubernetes.io/is-default-class';
/** For VM disks, this default wins over the other. */
export const DEFAULT_VIRT_CLASS_ANNOTATION = 'storageclass.kubevirt.io/is-default-virt-class';
export const KUBEVIRT_CSI_DRIVER = 'csi.kubevirt.io';
