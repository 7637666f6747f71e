import { type KubeObject, keyOf, type Ref } from '../api/object';
import { evenIfStale } from './staleness';

export type Listener<T> = (object: T, previous: T | undefined, deleted: boolean) => void;

interface Index<T> {
  keyFor: (object: T) => string | undefined;
  groups: Map<string, Set<T>>;
}

/** Objects by name, with indexes and change notification. */
export class Store<T extends KubeObject> {
  private readonly objects = new Map<string, T>();
  private indexes: Index<T>[] = [];
  private listeners = new Set<Listener<T>>();

  get size(): number {
    return this.objects.size;
  }

  get(ref: Ref): T | undefined {
    this.beforeRead();
    return this.peek(ref);
  }

  list(): T[] {
    this.beforeRead();
    return [...this.objects.values()];
  }

  /** Returns a look-up that stays current. */
  index(keyFor: Index<T>['keyFor']): (key: string) => T[] {
    const index: Index<T> = { keyFor, groups: new Map() };
    this.indexes.push(index);
    for (const object of this.objects.values()) regroup(index, undefined, object);
    return (key) => {
      this.beforeRead();
      return [...(index.groups.get(key) ?? [])];
    };
  }

  /** Reports later changes only. Returns a function that stops listening. */
  onChange(listener: Listener<T>): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Returns a function that drops every listener and index that is added from now on. */
  checkpoint(): () => void {
    const [listeners, indexes] = [new Set(this.listeners), [...this.indexes]];
    return () => {
      this.listeners = listeners;
      this.indexes = indexes;
    };
  }

  set(object: T): void {
    const previous = this.peek(object.metadata);
    this.objects.set(keyOf(object.metadata), object);
    for (const index of this.indexes) regroup(index, previous, object);
    this.notify(object, previous, false);
  }

  delete(object: T): void {
    const previous = this.peek(object.metadata);
    if (!previous) return;
    this.objects.delete(keyOf(object.metadata));
    for (const index of this.indexes) regroup(index, previous, undefined);
    this.notify(object, previous, true);
  }

  /** Throws to refuse a read. */
  protected beforeRead(): void {}

  protected peek(ref: Ref): T | undefined {
    return this.objects.get(keyOf(ref));
  }

  private notify(...change: Parameters<Listener<T>>): void {
    evenIfStale(() => this.listeners.forEach((listener) => listener(...change)));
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
