import { randomUUID } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Deployments, Leases, Namespaces, type Pod, Pods, Secrets } from '../../../src/api/upstream/kubernetes';
import { PROTECTED_LABEL } from '../../../src/api/ours/labels';
import { LEADER_LEASE, SETTINGS_CONFIG_MAP } from '../../../src/api/ours/installation';
import { hasCondition, keyOf, type Ref } from '../../../src/api/object';
import type { Manifest } from '../../../src/kube/client';
import type { Cluster } from '../cluster';
import { base64 } from '../control-plane/kubeconfig';
import { LOOPBACK } from '../control-plane/ports';
import { MutatingWebhooks } from '../kinds';
import type { PodRuntime } from '../kubelet/pods';
import type { World } from '../world';
import { applyManifests, deleteManifests, PRODUCT_NAMESPACE, renderChart } from './chart';
import type { Replica } from './replica';
import { Replicas } from './replicas';
import { LAB_VALUES } from './values';
import type { WatchLag } from './watch-lag';

const CONTROLLER = { namespace: PRODUCT_NAMESPACE, name: 'guest-drain-controller' };
export const CONTROLLER_USER = `system:serviceaccount:${CONTROLLER.namespace}:${CONTROLLER.name}`;
const SERVING_CERT_ANNOTATION = 'service.beta.openshift.io/serving-cert-secret-name';
const MAX_CRASHES = 4;
const OTHER_RELEASE_TAG = 'other-release';

const bundleIn = (root: string): string => join(root, 'dist', 'controller.cjs');
const idOf = ({ kind, metadata }: Manifest): string => `${kind} ${keyOf(metadata as Ref)}`;

export interface Installation {
  /** Over the lab's own chart values. */
  values: object[];
  /** False leaves out the webhooks and the controller's pods, and so all protection. */
  active: boolean;
  /** A built checkout of another release, whose chart and controller take the place of ours. */
  release?: string;
}

interface Webhook {
  clientConfig: { service: { path: string } };
}

/** The chart, installed with the lab standing in for OpenShift's service CA and for Service routing. */
export class Product {
  private readonly cluster: Cluster;
  private readonly replicas: Replicas;
  private readonly bundle: string;
  private readonly webhookToken = randomUUID();
  private readonly port: Promise<number>;
  private readonly renderings = new Map<string, Manifest[]>();
  private otherBundle = '';
  private installed: { installation: Installation; manifests: Manifest[]; fingerprint: string } | undefined;

  constructor(
    private readonly world: World,
    runtime: PodRuntime,
    watchLag: WatchLag,
    onChange: () => void,
  ) {
    this.cluster = world.management;
    this.bundle = bundleIn(this.cluster.site.root);
    const program = ({ spec }: Pod): string[] => [
      ...watchLag.nodeOptions(),
      spec.containers[0]?.image?.endsWith(OTHER_RELEASE_TAG) ? this.otherBundle : this.bundle,
    ];
    this.replicas = new Replicas(world.hosts, runtime, program, onChange);
    this.port = this.replicas.serve();
    this.cluster.cache(Deployments);
    this.cluster.cache(Leases).onChange((lease, previous) => {
      if (lease.spec?.holderIdentity !== previous?.spec?.holderIdentity) onChange();
    });
  }

  get running(): Replica[] {
    return this.replicas.list().filter(({ child }) => child?.running);
  }

  get leader(): Replica | undefined {
    const lease = this.cluster.cache(Leases).get({ namespace: PRODUCT_NAMESPACE, name: LEADER_LEASE });
    return this.running.find(({ pod }) => lease?.spec?.holderIdentity?.startsWith(pod.metadata.name));
  }

  get isActive(): boolean {
    return this.installed?.installation.active ?? false;
  }

  /** Applies only what differs from the last installation, unless somebody has changed that. */
  async install(installation: Installation): Promise<void> {
    const { cluster } = this;
    const intact = this.installed?.fingerprint === (await this.fingerprint()) ? this.installed : undefined;
    if (intact?.installation === installation) return;
    if (installation.active && !existsSync(this.bundle))
      throw new Error(`${this.bundle} is missing; run npm run build.`);

    if (installation.release) this.otherBundle = bundleIn(installation.release);
    const rendered = await this.render(installation);
    for (const name of new Set(rendered.flatMap(({ metadata }) => metadata.namespace ?? []))) {
      await cluster.apply(Namespaces, { metadata: { name } });
    }
    const manifests: Manifest[] = [];
    for (const manifest of rendered) manifests.push(...(await this.adapt(manifest, installation.active)));
    const changed = manifests.filter((manifest) => !intact?.manifests.some((old) => isDeepStrictEqual(old, manifest)));
    await applyManifests(cluster, changed);
    if (this.installed && this.installed.installation.release !== installation.release) {
      const kept = new Set(rendered.map(idOf));
      const dropped = this.installed.manifests.filter((old) => !kept.has(idOf(old)));
      await deleteManifests(cluster, dropped);
    }
    this.installed = { installation, manifests, fingerprint: await this.fingerprint() };
  }

  /** Thaws frozen replicas, and restarts those that run an older build. */
  refresh(): void {
    for (const { child, startedAt } of this.running) {
      child?.signal('SIGCONT');
      if (statSync(this.bundle).mtimeMs > startedAt) child?.signal('SIGTERM');
    }
  }

  /** What keeps the product from being at work. */
  pending(): string[] {
    const { cluster } = this;
    const crashing = this.replicas.list().find(({ crashes }) => crashes >= MAX_CRASHES);
    const isCurrent = ({ startedAt }: Replica): boolean => startedAt >= statSync(this.bundle).mtimeMs;
    if (crashing && isCurrent(crashing)) throw new Error(`The controller keeps exiting:\n${crashing.lastWords}`);
    if (!this.isActive) return this.running.length ? ['the controller to stop'] : [];

    const { metadata, spec, status } = cluster.cache(Deployments).get(CONTROLLER) ?? {};
    const rolledOut = status?.observedGeneration === metadata?.generation && status?.updatedReplicas === spec?.replicas;
    const isReady = (replica: Replica): boolean =>
      replica.ready &&
      !replica.ending &&
      isCurrent(replica) &&
      hasCondition(cluster.cache(Pods).get(replica.pod.metadata), 'Ready');
    if (!rolledOut || this.running.length !== spec?.replicas || !this.running.every(isReady))
      return ["the controller's replicas"];
    if (!this.leader) return ['a leader'];
    const settings = this.installed?.manifests.find(({ metadata }) => metadata.name === SETTINGS_CONFIG_MAP);
    const { policyDefaults = '{}' } = (settings?.data ?? {}) as Record<string, string>;
    if ((JSON.parse(policyDefaults) as { protection?: string }).protection !== 'Enabled') return [];
    return this.world.tenants
      .filter(({ platform }) => platform === 'KubeVirt')
      .filter(
        ({ namespace }) => !cluster.cache(Namespaces).get({ name: namespace })?.metadata.labels?.[PROTECTED_LABEL],
      )
      .map(({ name }) => `the gates to cover ${name}`);
  }

  private async render({ values, release }: Installation): Promise<Manifest[]> {
    const key = JSON.stringify([values, release]);
    const own = {
      controller: { webhookToken: this.webhookToken },
      ...(release && { image: { tag: OTHER_RELEASE_TAG } }),
    };
    const rendered =
      this.renderings.get(key) ?? (await renderChart(this.cluster.site, [LAB_VALUES, own, ...values], release));
    this.renderings.set(key, rendered);
    return rendered;
  }

  private async adapt(manifest: Manifest, active: boolean): Promise<Manifest[]> {
    const { cluster } = this;
    const { authority } = cluster.plane;
    const { namespace, name = '', annotations } = manifest.metadata;
    const secret = { namespace, name: annotations?.[SERVING_CERT_ANNOTATION] ?? '' };
    if (secret.name && !(await cluster.client.find(Secrets, secret))) {
      const { cert, key } = await authority.issue(`${name}.${namespace}.svc`);
      await cluster.apply(Secrets, {
        metadata: secret,
        type: 'kubernetes.io/tls',
        stringData: { 'tls.crt': cert, 'tls.key': key },
      });
    }

    if (manifest.kind === Deployments.kind && name === CONTROLLER.name && !active) {
      return [{ ...manifest, spec: { ...(manifest.spec as object), replicas: 0 } }];
    }
    if (manifest.kind !== MutatingWebhooks.kind) return [manifest];
    if (!active) return cluster.client.delete(MutatingWebhooks, { name }).then(() => []);
    const origin = `https://${LOOPBACK}:${await this.port}`;
    const webhooks = (manifest.webhooks as Webhook[]).map((webhook) => ({
      ...webhook,
      clientConfig: { url: origin + webhook.clientConfig.service.path, caBundle: base64(authority.cert) },
    }));
    return [{ ...manifest, webhooks }];
  }

  /** Changes when a scenario pulls the off switch or scales the controller. */
  private async fingerprint(): Promise<string> {
    const { client } = this.cluster;
    const objects = [...(await client.list(MutatingWebhooks)), await client.find(Deployments, CONTROLLER)];
    return objects.map((object) => `${object?.metadata.uid}@${object?.metadata.generation}`).join();
  }
}
