import { performance } from 'node:perf_hooks';
import { setFlagsFromString } from 'node:v8';

const CHECK_MS = 1000;
/** Of the event loop. */
const QUIET_SHARE = 0.1;
const HEAP_GROWTH_PERCENT = 40;

/** On a host with much memory, V8 would let the heap grow to four times what is in use before it collects again. */
export function limitHeapGrowth(): void {
  setFlagsFromString(`--heap-growing-percent=${HEAP_GROWTH_PERCENT}`);
}

/**
 * V8 keeps the garbage of a large list, and the room that it grew for it, long after it has gone quiet. Its thrifty mode
 * gives that back within seconds, but doubles the CPU that listing takes, so it is on only while little is happening.
 */
export function giveBackMemoryWhenQuiet(): void {
  let earlier = performance.eventLoopUtilization();
  setInterval(() => {
    const { utilization } = performance.eventLoopUtilization(earlier);
    earlier = performance.eventLoopUtilization();
    setFlagsFromString(utilization < QUIET_SHARE ? '--optimize-for-size' : '--no-optimize-for-size');
  }, CHECK_MS).unref();
}
