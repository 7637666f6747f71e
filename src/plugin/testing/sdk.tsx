// Component tests get this in place of the console's SDK, which runs only inside a console. See vitest.config.ts.
import { act, configure, render as renderInDom } from '@testing-library/react';
import i18next from 'i18next';
import { createContext, type ReactNode, useContext, useMemo, useState, useSyncExternalStore } from 'react';
import { initReactI18next } from 'react-i18next';
import { MemoryRouter } from 'react-router';
import { beforeEach, vi } from 'vitest';

// Each key is its own English text, so no catalogue is needed.
void i18next.use(initReactI18next).init({
  lng: 'en',
  resources: { en: { 'plugin__guest-drain': {} } },
  nsSeparator: '~',
  keySeparator: false,
  interpolation: { escapeValue: false },
  showSupportNotice: false,
});

configure({ asyncUtilTimeout: 30_000 });

const empty = () => ({ objects: [], failures: {}, missing: [], denied: [] });
let state = empty();
let serial = 0;
const listeners = new Set<() => void>();

function change(next) {
  state = { ...state, ...next };
  act(() => listeners.forEach((listener) => listener()));
}

function subscribe(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

const useCluster = () => useSyncExternalStore(subscribe, () => state);
const idOf = ({ kind, metadata }) => `${kind}/${metadata.namespace}/${metadata.name}`;
const without = (object) => state.objects.filter((other) => idOf(other) !== idOf(object));

export const httpError = (code, message) => Object.assign(new Error(message), { code });

/** What the watches see. It is emptied before each test. */
export const cluster = {
  /** Adds or replaces objects, each with a `kind`, and returns the first as stored. */
  put(...objects) {
    const stored = objects.map((object) => {
      const uid = `uid-${++serial}`;
      const name = `${object.metadata.generateName}${serial}`;
      const defaults = { name, uid, creationTimestamp: new Date().toISOString() };
      return { ...object, metadata: { ...defaults, ...object.metadata, resourceVersion: String(serial) } };
    });
    const ids = new Set(stored.map(idOf));
    change({ objects: [...state.objects.filter((other) => !ids.has(idOf(other))), ...stored] });
    return stored[0];
  },
  list: (kind) => state.objects.filter((object) => object.kind === kind),
  /** `loaded` makes it a failure that came after the first list. */
  failWatch: (kind, error, loaded = false) => change({ failures: { ...state.failures, [kind]: { error, loaded } } }),
  uninstall: (kind) => change({ missing: [...state.missing, kind] }),
  deny: (verb, plural) => change({ denied: [...state.denied, `${verb} ${plural}`] }),
};

// These answer later, as a server does: React cannot take a change while it runs the effect that asked.
export const k8sCreate = vi.fn(({ data }) => Promise.resolve().then(() => cluster.put(data)));
export const k8sDelete = vi.fn(({ resource }) => Promise.resolve().then(() => change({ objects: without(resource) })));
export const k8sGet = vi.fn(async ({ model: { kind }, ns, name }) => {
  const found = state.objects.find((object) => idOf(object) === idOf({ kind, metadata: { namespace: ns, name } }));
  return found ?? Promise.reject(httpError(404, 'not found'));
});
/** Only records the call. */
export const k8sPatch = vi.fn(async ({ resource }) => resource);

beforeEach(() => {
  state = empty();
  for (const write of [k8sCreate, k8sDelete, k8sGet, k8sPatch]) write.mockReset();
});

/** The fields that the last patch set, such as `{ '/spec/ended': true }`. */
export const lastPatch = () =>
  Object.fromEntries(k8sPatch.mock.lastCall[0].data.slice(1).map(({ path, value }) => [path, value]));

export const useK8sModel = ({ kind }) => [useCluster().missing.includes(kind) ? undefined : { kind }, false];

export function useK8sWatchResource(query) {
  const { objects, failures, missing } = useCluster();
  const key = JSON.stringify(query);
  return useMemo(() => {
    const { groupVersionKind: { kind } = {}, namespace, fieldSelector, selector } = JSON.parse(key) ?? {};
    if (!kind) return [undefined, true, undefined];
    if (missing.includes(kind)) return [[], true, new Error('Model does not exist')];
    const [field, value] = fieldSelector?.split('=') ?? [];
    const items = objects.filter(
      (object) =>
        object.kind === kind &&
        (!namespace || object.metadata.namespace === namespace) &&
        (!field || field.split('.').reduce((parent, name) => parent?.[name], object) === value) &&
        Object.entries(selector?.matchLabels ?? {}).every(([name, text]) => object.metadata.labels?.[name] === text),
    );
    const { error, loaded = true } = failures[kind] ?? {};
    return [loaded ? items : [], loaded, error];
  }, [key, objects, failures, missing]);
}

export const useAccessReview = ({ verb, resource, subresource }) => [
  !useCluster().denied.includes(`${verb} ${resource}${subresource ? `/${subresource}` : ''}`),
  false,
];
export const useActiveNamespace = () => ['#ALL_NS#', () => undefined];

const Launcher = createContext(undefined);
export const useOverlay = () => useContext(Launcher);

function Console({ children }) {
  const [overlay, setOverlay] = useState<ReactNode>();
  const launch = useMemo(
    () => (Overlay, props) => setOverlay(<Overlay {...props} closeOverlay={() => setOverlay(undefined)} />),
    [],
  );
  return (
    <MemoryRouter>
      <Launcher.Provider value={launch}>
        {overlay}
        {children}
      </Launcher.Provider>
    </MemoryRouter>
  );
}

/** Renders inside a router and an overlay host, as the console does. */
export const render = (element) => renderInDom(element, { wrapper: Console });

export const ResourceLink = ({ name, displayName = name, className }) => (
  <span className={className}>{displayName}</span>
);
export const ResourceIcon = () => null;
export const Timestamp = ({ timestamp }) => <time>{timestamp}</time>;
export const DocumentTitle = () => null;
export const NamespaceBar = () => null;
