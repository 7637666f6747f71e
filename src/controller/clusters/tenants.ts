import { controlPlaneNamespaceOf, type HostedCluster } from '../../api/upstream/hypershift';
import type { TenantAccess } from '../../core/objects/cluster';
import type { Client } from '../../kube/client';
import { TenantConnection } from './tenant';
import type { OpenView, TenantCaches, View } from './tenant-caches';

/** Long enough to carry a connection from a preview to the real run, or from one guest to the next. */
const LINGER_MS = 10_000;

interface Entry<V extends View> {
  connection: TenantConnection<V>;
  users: Map<string, () => void>;
  closing?: NodeJS.Timeout;
}

/** Connections to the tenants that have work pending, and to no others. */
export class Tenants<V extends View = TenantCaches> {
  private readonly entries = new Map<string, Entry<V>>();

  constructor(
    private readonly management: Client,
    private readonly openView: OpenView<V>,
  ) {}

  get size(): number {
    return this.entries.size;
  }

  /** What is kept of all the connected tenants, as JSON. */
  get heldBytes(): number {
    return [...this.entries.values()].reduce((sum, { connection }) => sum + connection.heldBytes, 0);
  }

  isOpen({ metadata }: HostedCluster): boolean {
    return this.entries.has(metadata.uid);
  }

  /** Never waits. `wake` is called on every change in the tenant until the user lets go. */
  use(tenant: HostedCluster, user: string, wake: () => void): TenantAccess<V> {
    const entry = this.entries.get(tenant.metadata.uid) ?? this.open(tenant);
    clearTimeout(entry.closing);
    entry.users.set(user, wake);
    return entry.connection.access;
  }

  /** Lets go of every tenant but those whose UIDs are given. */
  keepOnly(user: string, uids: ReadonlySet<string>): void {
    for (const uid of this.entries.keys()) if (!uids.has(uid)) this.release(uid, user, LINGER_MS);
  }

  release(uid: string, user: string, lingerMs: number): void {
    const entry = this.entries.get(uid);
    if (!entry?.users.delete(user) || entry.users.size > 0) return;
    const close = (): void => {
      this.entries.delete(uid);
      entry.connection.close();
    };
    if (lingerMs === 0) close();
    else entry.closing = setTimeout(close, lingerMs).unref();
  }

  closeAll(): void {
    for (const { connection, closing } of this.entries.values()) {
      clearTimeout(closing);
      connection.close();
    }
    this.entries.clear();
  }

  private open(tenant: HostedCluster): Entry<V> {
    const users: Entry<V>['users'] = new Map();
    const wakeAll = (): void => users.forEach((wake) => wake());
    const entry = {
      users,
      connection: new TenantConnection(this.management, controlPlaneNamespaceOf(tenant), this.openView, wakeAll),
    };
    this.entries.set(tenant.metadata.uid, entry);
    return entry;
  }
}
