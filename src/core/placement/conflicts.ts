import type { V1ContainerPort as Port, V1Volume } from '@kubernetes/client-node';
import type { Pod, Wire } from '../../api/upstream/kubernetes';
import type { FilterFor } from './layout';
import { isSidecar } from './resources';

/** A rule for things that two pods on one node cannot both have. */
function exclusive<T>(itemsOf: (pod: Pod) => T[], clash: (a: T, b: T) => boolean): FilterFor {
  return (pod, layout) => {
    const wanted = itemsOf(pod);
    if (wanted.length === 0) return undefined;
    const isWanted = (held: T): boolean => wanted.some((item) => clash(item, held));
    return (node) => !layout.podsOn(node).some((other) => itemsOf(other).some(isWanted));
  };
}

const hostPortsOf = ({ spec }: Pod): Port[] =>
  [...spec.containers, ...(spec.initContainers?.filter(isSidecar) ?? [])]
    .flatMap(({ ports }) => ports ?? [])
    .filter(({ hostPort }) => hostPort);

const isOnEveryAddress = ({ hostIP }: Port): boolean => !hostIP || hostIP === '0.0.0.0';

export const hostPorts = exclusive(
  hostPortsOf,
  (a, b) =>
    a.hostPort === b.hostPort &&
    (a.protocol ?? 'TCP') === (b.protocol ?? 'TCP') &&
    (a.hostIP === b.hostIP || isOnEveryAddress(a) || isOnEveryAddress(b)),
);

interface Disk {
  id: string;
  readOnly?: boolean;
}

/** An RBD image is listed once for each monitor, since sharing any one makes it the same image. */
export function inlineDisksOf({
  gcePersistentDisk: gce,
  awsElasticBlockStore: ebs,
  iscsi,
  rbd,
}: Wire<V1Volume>): Disk[] {
  if (gce) return [{ id: `gce ${gce.pdName}`, readOnly: gce.readOnly }];
  if (ebs) return [{ id: `ebs ${ebs.volumeID}` }];
  if (iscsi) return [{ id: `iscsi ${iscsi.iqn}`, readOnly: iscsi.readOnly }];
  return (
    rbd?.monitors.map((monitor) => ({ id: `rbd ${monitor} ${rbd.pool} ${rbd.image}`, readOnly: rbd.readOnly })) ?? []
  );
}

export const inlineDisks = exclusive(
  ({ spec }) => spec.volumes?.flatMap(inlineDisksOf) ?? [],
  (a, b) => a.id === b.id && !(a.readOnly && b.readOnly),
);
