import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';

// A lab runs thirteen Go programs, and on a small machine much of their CPU goes into collecting, waking and spinning.

export const GO_ENV = { GOGC: '250', GOMAXPROCS: String(Math.ceil(availableParallelism() / 4)) };

const TIMER_SLACK_FILE = '/proc/self/timerslack_ns';
const TIMER_SLACK_NS = 10_000_000;

/** On Linux, lets the timers of what `spawn` starts fire up to 10 ms late, so that many share one wake-up. */
export function withLaxTimers<T>(spawn: () => T): T {
  let usual: string;
  try {
    usual = readFileSync(TIMER_SLACK_FILE, 'utf8');
    writeFileSync(TIMER_SLACK_FILE, String(TIMER_SLACK_NS));
  } catch {
    return spawn();
  }
  try {
    return spawn();
  } finally {
    writeFileSync(TIMER_SLACK_FILE, usual);
  }
}

/** Resources that neither the controller nor a simulator watches, by API group. Their watch caches would only tick. */
const UNWATCHED = {
  '': 'endpoints limitranges podtemplates serviceaccounts',
  '.admissionregistration.k8s.io': 'validatingadmissionpolicies validatingadmissionpolicybindings',
  '.apiregistration.k8s.io': 'apiservices',
  '.apps': 'controllerrevisions',
  '.batch': 'cronjobs',
  '.certificates.k8s.io': 'certificatesigningrequests',
  '.discovery.k8s.io': 'endpointslices',
  '.flowcontrol.apiserver.k8s.io': 'flowschemas prioritylevelconfigurations',
  '.networking.k8s.io': 'ingressclasses ingresses ipaddresses networkpolicies servicecidrs',
  '.node.k8s.io': 'runtimeclasses',
  '.resource.k8s.io': 'deviceclasses resourceclaims resourceclaimtemplates resourceslices',
  '.scheduling.k8s.io': 'priorityclasses',
  '.storage.k8s.io': 'csidrivers csistoragecapacities volumeattributesclasses',
};

export const WATCH_CACHE_SIZES = Object.entries(UNWATCHED)
  .flatMap(([group, plurals]) => plurals.split(' ').map((plural) => `${plural}${group}#0`))
  .join();
