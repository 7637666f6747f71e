import { type KubeObject, resource } from '../object';

export interface ConsolePlugin extends KubeObject {
  spec: { backend?: { service?: { namespace: string } } };
}

/** The console operator's configuration. */
export interface Console extends KubeObject {
  spec?: { plugins?: string[] };
}

export interface ClusterOperator extends KubeObject {
  status?: { versions?: { name: string; version: string }[] };
}

export const ConsolePlugins = resource<ConsolePlugin>('console.openshift.io/v1', 'ConsolePlugin');
export const Consoles = resource<Console>('operator.openshift.io/v1', 'Console');
export const ClusterOperators = resource<ClusterOperator>('config.openshift.io/v1', 'ClusterOperator');
