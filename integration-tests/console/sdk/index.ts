// What the plugin gets for the SDK: the SDK's own code wherever it runs outside the console, else a stand-in.
export { useAccessReview } from '@openshift-console/dynamic-plugin-sdk/lib/app/components/utils/rbac';
export { useOverlay } from '@openshift-console/dynamic-plugin-sdk/lib/app/modal-support/useOverlay';
export { useK8sModel } from '@openshift-console/dynamic-plugin-sdk/lib/utils/k8s/hooks/useK8sModel';
export { useK8sWatchResource } from '@openshift-console/dynamic-plugin-sdk/lib/utils/k8s/hooks/useK8sWatchResource';
export { useK8sWatchResources } from '@openshift-console/dynamic-plugin-sdk/lib/utils/k8s/hooks/useK8sWatchResources';
export {
  k8sCreateResource as k8sCreate,
  k8sDeleteResource as k8sDelete,
  k8sGetResource as k8sGet,
  k8sPatchResource as k8sPatch,
} from '@openshift-console/dynamic-plugin-sdk/lib/utils/k8s/k8s-resource';
export * from './stand-ins';
