import type { V1PodAffinityTerm as Term } from '@kubernetes/client-node';
import type { Node, Pod } from '../../api/upstream/kubernetes';
import { groupBy } from '../objects/group-by';
import { matchesLabels } from '../objects/selectors';
import { type Filter, type FilterFor, type Group, labelOf, type Layout, remembered } from './layout';

const affinityTermsOf = ({ spec }: Pod): Term[] | undefined =>
  spec.affinity?.podAffinity?.requiredDuringSchedulingIgnoredDuringExecution;

const antiAffinityTermsOf = ({ spec }: Pod): Term[] | undefined =>
  spec.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution;

/** A term, with the namespace of the pod that carries it. */
interface OwnedTerm {
  term: Term;
  home: string;
  name: string;
}

const knownTerms = new WeakMap<Term[], OwnedTerm[]>();

function owned(pod: Pod, terms: Term[] | undefined): OwnedTerm[] {
  if (!terms) return [];
  const home = pod.metadata.namespace ?? '';
  const known = knownTerms.get(terms);
  if (known?.[0]?.home === home) return known;
  const result = terms.map((term) => ({ term, home, name: home + JSON.stringify(term) }));
  knownTerms.set(terms, result);
  return result;
}

/** Undefined if the term reaches beyond one namespace. */
function onlyNamespaceOf({ term: { namespaces = [], namespaceSelector }, home }: OwnedTerm): string | undefined {
  return namespaceSelector || namespaces.length > 1 ? undefined : (namespaces[0] ?? home);
}

/** The API server has already merged `matchLabelKeys` and `mismatchLabelKeys` into the selector. */
function selects(owned: OwnedTerm, { metadata: { namespace = '', labels } }: Pod, { cluster }: Layout): boolean {
  const { labelSelector, namespaces, namespaceSelector } = owned.term;
  if (!matchesLabels(labelSelector, labels)) return false;
  if (onlyNamespaceOf(owned) === namespace || namespaces?.includes(namespace)) return true;
  return matchesLabels(namespaceSelector, cluster.namespaces.get({ name: namespace })?.metadata.labels);
}

const selectedByAll = (terms: OwnedTerm[], layout: Layout): Group => ({
  name: `selected by ${terms.map(({ name }) => name).join()}`,
  namespace: terms.map(onlyNamespaceOf).find(Boolean),
  includes: (pod) => terms.every((term) => selects(term, pod, layout)),
});

interface Domains {
  key: string;
  values: Set<string | undefined>;
}

/** The term's domains that have a pod of the group. */
function domainsWith(group: Group, { term: { topologyKey: key } }: OwnedTerm, layout: Layout): Domains {
  const values = new Set([...layout.count(group).keys()].map((node) => labelOf(node, key)));
  values.delete(undefined);
  return { key, values };
}

const isIn = (node: Node, { key, values }: Domains): boolean => values.has(labelOf(node, key));

const outside = (domains: Domains[]): Filter | undefined =>
  domains.length > 0 ? (node) => !domains.some((one) => isIn(node, one)) : undefined;

/** Only a pod that all the terms select counts for any of them. */
export const podAffinity: FilterFor = (pod, layout) => {
  const terms = owned(pod, affinityTermsOf(pod));
  if (terms.length === 0) return undefined;
  const group = selectedByAll(terms, layout);
  const domains = terms.map((term) => domainsWith(group, term, layout));
  // The first of a group of pods that want each other may start in any domain.
  const isFirst = group.includes(pod) && domains.every(({ values }) => values.size === 0);
  return (node) => domains.every((one) => (isFirst ? labelOf(node, one.key) !== undefined : isIn(node, one)));
};

export const ownAntiAffinity: FilterFor = (pod, layout) =>
  outside(owned(pod, antiAffinityTermsOf(pod)).map((term) => domainsWith(selectedByAll([term], layout), term, layout)));

interface CarriedTerm {
  term: OwnedTerm;
  /** The `reachOf` of its carriers. */
  reach: string;
  carriers: Set<Pod>;
}

const carriersOf = ({ term: { name, home }, reach, carriers }: CarriedTerm): Group => ({
  name: `carries ${name} in ${reach}`,
  namespace: home,
  includes: (pod) => carriers.has(pod),
});

const ANYWHERE = '*';

/** Where the pod's anti-affinity may keep others away: in its own namespace, or anywhere. */
export function reachOf(pod: Pod): string | undefined {
  const isWide = antiAffinityTermsOf(pod)?.some((term) => term.namespaces?.length || term.namespaceSelector);
  if (isWide === undefined) return undefined;
  return isWide ? ANYWHERE : (pod.metadata.namespace ?? '');
}

/** The distinct anti-affinity terms that have a given reach. They are gathered when a pod within it is first placed. */
function repellersIn({ cluster, arrivals }: Layout): (reach: string) => CarriedTerm[] {
  const arriving = new Map(groupBy(arrivals, reachOf));
  const known = new Map<string, CarriedTerm[]>();
  return (reach) =>
    remembered(known, reach, () => {
      const terms = new Map<string, CarriedTerm>();
      for (const pod of cluster.podsRepellingIn(reach).concat(arriving.get(reach) ?? [])) {
        for (const term of owned(pod, antiAffinityTermsOf(pod)))
          remembered(terms, term.name, () => ({ term, reach, carriers: new Set<Pod>() })).carriers.add(pod);
      }
      return [...terms.values()];
    });
}

const knownRepellers = new WeakMap<Layout, ReturnType<typeof repellersIn>>();

export const othersAntiAffinity: FilterFor = (pod, layout) => {
  const repellers = remembered(knownRepellers, layout, () => repellersIn(layout));
  return outside(
    [...repellers(pod.metadata.namespace ?? ''), ...repellers(ANYWHERE)]
      .filter(({ term }) => selects(term, pod, layout))
      .map((carried) => domainsWith(carriersOf(carried), carried.term, layout)),
  );
};
