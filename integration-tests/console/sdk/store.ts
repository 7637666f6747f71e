import type { K8sModel } from '@openshift-console/dynamic-plugin-sdk';
import storeHandler from '@openshift-console/dynamic-plugin-sdk/lib/app/storeHandler';
import { getReferenceForModel } from '@openshift-console/dynamic-plugin-sdk/lib/utils/k8s/k8s-ref';
import Immutable from 'immutable';
import { applyMiddleware, combineReducers, legacy_createStore, type Store } from 'redux';
import { thunk } from 'redux-thunk';
import { keyOf, type KubeObject } from '../../../src/api/object';

type Watches = Immutable.Map<string, unknown>;
type Items = Immutable.Map<string, KubeObject>;
type Change = { type: string; object: KubeObject };
type WatchAction = { type: string; payload?: { id: string; k8sObjects: unknown } };

const noItems: Items = Immutable.OrderedMap();
const added = (objects: unknown): Change[] => (objects as KubeObject[]).map((object) => ({ type: 'ADDED', object }));

const apply = (items: Items, changes: Change[]): Items =>
  changes.reduce((result, { type, object }) => {
    if (type === 'DELETED') return result.delete(keyOf(object.metadata));
    return type === 'ERROR' ? result : result.set(keyOf(object.metadata), object);
  }, items);

/** The SDK publishes the actions of its watches, but not the reducer that stores them. */
function reduceWatches(state: Watches, { type, payload }: WatchAction): Watches {
  if (!payload) return state;
  const { id, k8sObjects } = payload;
  if (type === 'startWatchK8sList') return state.set(id, Immutable.Map({ data: noItems, loaded: false }));
  if (type === 'startWatchK8sObject') return state.set(id, Immutable.Map({ loaded: false }));

  const watch = state.get(id) as Watches | undefined;
  if (!watch) return state;
  const store = (data: unknown): Watches => state.set(id, Immutable.Map({ data, loaded: true }));
  switch (type) {
    case 'loaded':
      return store(apply(noItems, added(k8sObjects)));
    case 'bulkAddToList':
      return store(apply(watch.get('data') as Items, added(k8sObjects)));
    case 'updateListFromWS':
      return store(apply(watch.get('data') as Items, k8sObjects as Change[]));
    case 'modifyObject':
      return store(Immutable.Map(k8sObjects as object));
    case 'errored':
      return state.set(id, watch.set('loadError', k8sObjects));
    case 'stopWatchK8s':
      return state.delete(id);
    default:
      return state;
  }
}

export function createStore(discovered: K8sModel[]): Store {
  const models = Immutable.Map(discovered.map((model) => [getReferenceForModel(model), model]));
  const initial: Watches = Immutable.Map({ RESOURCES: Immutable.Map({ models, loaded: true, inFlight: false }) });
  const reducer = combineReducers({
    sdkCore: (state: object = {}) => state,
    k8s: (state: Watches = initial, action: WatchAction) => reduceWatches(state, action),
  });
  const store: Store = legacy_createStore(reducer, undefined, applyMiddleware(thunk));
  storeHandler.setStore(store);
  return store;
}
