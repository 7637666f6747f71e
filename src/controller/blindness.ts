import type { FleetCaches } from './clusters/fleet';

const MAX_BLIND_MS = 60_000;

/** A blind replica refuses its share of the calls and, if it leads, does no work. Stopping leaves both to the other. */
export function stopWhenBlind({ all }: FleetCaches, stop: AbortController): void {
  setInterval(() => {
    const broken = all.find(({ failingSince }) => performance.now() - failingSince > MAX_BLIND_MS);
    if (broken) stop.abort(new Error(`it could not watch ${broken.resource.plural} for a minute`));
  }, 1000).unref();
}
