import type { ClientHttp2Session, ClientHttp2Stream, OutgoingHttpHeaders } from 'node:http2';

/** An exact delay for some watches. What is left out matches every watch. */
export interface LagRule {
  delayMs: number;
  origin?: string;
  plural?: string;
}

export interface LagSettings {
  seed: string;
  /** For the watches that no rule matches. */
  limitMs: number;
  /** The last that matches counts. */
  rules: LagRule[];
}

/**
 * Holds back what arrives on each watch of this process, in order. It reads the settings anew for each arrival, so a
 * change counts at once. Its source text is loaded into the controller, so it can use nothing else from this bundle.
 */
export function delayWatches(settingsFile: string, replica: string): void {
  const { createHash } = process.getBuiltinModule('node:crypto');
  const { readFileSync } = process.getBuiltinModule('node:fs');
  const http2 = process.getBuiltinModule('node:http2');
  const RECHECK_MS = 50;
  const watchesSoFar = new Map<string, number>();

  function lagOf(origin: string, path: string, ordinal: number): number {
    const { seed, limitMs, rules } = JSON.parse(readFileSync(settingsFile, 'utf8')) as LagSettings;
    const plural = path.split('/').at(-1);
    const rule = rules.findLast((one) => (one.origin ?? origin) === origin && (one.plural ?? plural) === plural);
    if (rule || limitMs === 0) return rule?.delayMs ?? 0;
    const draw = createHash('sha256').update([seed, replica, path, ordinal].join()).digest().readUInt8() / 255;
    // A third of the watches do not lag and a third lag by the limit, so that caches often overtake each other.
    return limitMs * Math.min(Math.max(3 * draw - 1, 0), 1);
  }

  function delay(stream: ClientHttp2Stream, lagMs: () => number): void {
    const deliver = stream.push.bind(stream);
    const held: { chunk: Buffer | null; arrivedAt: number }[] = [];
    const release = (): void => {
      for (let next = held[0]; next && !stream.destroyed; next = held[0]) {
        // The end only keeps its place. Delaying it too would add to the lag of the watch that follows.
        const waitMs = next.chunk ? next.arrivedAt + lagMs() - performance.now() : 0;
        if (waitMs > 0) return void setTimeout(release, Math.min(waitMs, RECHECK_MS)).unref();
        deliver(next.chunk);
        held.shift();
      }
    };
    stream.push = (chunk: Buffer | null): boolean => {
      if (held.push({ chunk, arrivedAt: performance.now() }) === 1) release();
      return true;
    };
  }

  const { connect } = http2;
  const connectLagging = (...args: Parameters<typeof connect>): ClientHttp2Session => {
    const session = connect(...args);
    const request = session.request.bind(session);
    session.request = (headers?: OutgoingHttpHeaders, options?: object): ClientHttp2Stream => {
      const stream = request(headers, options);
      const { origin, pathname, searchParams } = new URL(String(headers?.[':path']), args[0]);
      if (searchParams.get('watch') !== 'true') return stream;
      const ordinal = watchesSoFar.get(pathname) ?? 0;
      watchesSoFar.set(pathname, ordinal + 1);
      delay(stream, () => lagOf(origin, pathname, ordinal));
      return stream;
    };
    return session;
  };
  Object.assign(http2, { connect: connectLagging });
}
