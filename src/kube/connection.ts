import { parse } from 'yaml';
import { z } from 'zod';

export interface Connection {
  server: string;
  /** The URL of an HTTP proxy to go through. */
  proxy?: string;
  /** Whoever makes the connection may replace this, and new requests then use it. */
  tls: { ca?: string; cert?: string; key?: string; servername?: string; rejectUnauthorized?: boolean };
  /** Asked before every request, so a rotated token takes effect at once. */
  headers: () => Promise<Record<string, string | string[]>>;
}

const pem = z
  .string()
  .transform((data) => Buffer.from(data, 'base64').toString())
  .optional();

const cluster = z.object({
  server: z.url({ protocol: /^https$/ }),
  'certificate-authority-data': pem,
  'tls-server-name': z.string().optional(),
});
const user = z.object({ token: z.string().optional(), 'client-certificate-data': pem, 'client-key-data': pem });
const context = z.object({ cluster: z.string(), user: z.string() });

const kubeconfig = z.object({
  'current-context': z.string(),
  contexts: z.array(z.object({ name: z.string(), context })),
  clusters: z.array(z.object({ name: z.string(), cluster })),
  users: z.array(z.object({ name: z.string(), user })),
});

/** Parsers quote their input when they fail, and this input holds credentials. */
function parseQuietly(text: string): z.output<typeof kubeconfig> {
  try {
    return kubeconfig.parse(parse(text, { logLevel: 'error' }));
  } catch {
    throw new Error('the kubeconfig is malformed, or its server is not an https URL');
  }
}

/** Reads a kubeconfig that someone else wrote: it never runs a command or opens a file that it names. */
export function inlineConnection(text: string): Connection {
  const config = parseQuietly(text);
  const current = config.contexts.find(({ name }) => name === config['current-context'])?.context;
  const cluster = config.clusters.find(({ name }) => name === current?.cluster)?.cluster;
  const user = config.users.find(({ name }) => name === current?.user)?.user;
  if (!cluster || !user) throw new Error("the kubeconfig's current context names no cluster and user");

  const { token, 'client-certificate-data': cert, 'client-key-data': key } = user;
  if (!token && !(cert && key)) {
    throw new Error('the kubeconfig has no inline credentials; commands and file references are not followed');
  }
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  return {
    server: cluster.server,
    tls: { ca: cluster['certificate-authority-data'], servername: cluster['tls-server-name'], cert, key },
    headers: () => Promise.resolve(headers),
  };
}
