import { type KubeObject, keyOf, type Ref } from '../api/object';

export type Listener<T> = (object: T, previous: T | undefined, deleted: boolean) => void;

interface Index<T> {
  keyFor: (object: T) => string | undefined;
  groups: Map<string, Set<T>>;
}

/** Objects by name, with indexes and change notification. */
export class Store<T extends KubeObject> {
  private readonly objects = new Map<string, T>();
  private readonly indexes: Index<T>[] = [];
  private readonly listeners = new Set<Listener<T>>();

  get size(): number {
    return this.objects.size;
  }

  get(ref: Ref): T | undefined {
    return this.objects.get(keyOf(ref));
  }

  list(): T[] {
    return [...this.objects.values()];
  }

  /** Returns a look-up that stays current. */
  index(keyFor: Index<T>['keyFor']): (key: string) => T[] {
    const index: Index<T> = { keyFor, groups: new Map() };
    this.indexes.push(index);
    for (const object of this.objects.values()) regroup(index, undefined, object);
    return (key) => [...(index.groups.get(key) ?? [])];
  }

  /** Reports later changes only. Returns a function that stops listening. */
  onChange(listener: Listener<T>): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  set(object: T): void {
    const previous = this.get(object.metadata);
    this.objects.set(keyOf(object.metadata), object);
    for (const index of this.indexes) regroup(index, previous, object);
    for (const listener of this.listeners) listener(object, previous, false);
  }

  delete(object: T): void {
    const previous = this.get(object.metadata);
    if (!previous) return;
    this.objects.delete(keyOf(object.metadata));
    for (const index of this.indexes) regroup(index, previous, undefined);
    for (const listener of this.listeners) listener(object, previous, true);
  }
}

function regroup<T>({ keyFor, groups }: Index<T>, removed: T | undefined, added: T | undefined): void {
  const oldKey = removed && keyFor(removed);
  if (removed && oldKey !== undefined) {
    groups.get(oldKey)?.delete(removed);
    if (groups.get(oldKey)?.size === 0) groups.delete(oldKey);
  }
  const newKey = added && keyFor(added);
  if (added && newKey !== undefined) groups.set(newKey, (groups.get(newKey) ?? new Set<T>()).add(added));
}
