import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import type { Serving } from './cluster-api/serving';
import { listen, LOOPBACK } from './control-plane/ports';
import { refusal, serveJson } from './http';

/** What no annotation can ask for. Each is a POST to the `control` URL of lab.json, answered when it is done. */
export interface Commands {
  /**
   * `plain` leaves out the platform's pods and volume hotplug, which makes each drain quicker.
   * `unprotected` leaves out the controller and its gates.
   * `watchLag` takes the place of --watch-lag until the next reset.
   */
  reset(options: { plain?: boolean; unprotected?: boolean; watchLag?: string }): Promise<void>;
  /** Installs the chart again, until the next reset. `release` is a built checkout of another release. */
  install(options: { values?: object; active?: boolean; release?: string }): Promise<void>;
  /** Serves Cluster API's kinds in another way, until the next reset. */
  'serve-cluster-api'(options: Partial<Serving>): Promise<void>;
  /** Delays the product's watches, or those of one cluster or resource, until it comes again without `delay`. */
  'lag-watches'(options: { delay?: string; cluster?: string; plural?: string }): Promise<void>;
  'restart-api-server'(options: { cluster?: string }): Promise<void>;
  /** How many connections each tenant's kubeconfig Secret is being used for. */
  connections(): Promise<Record<string, number>>;
}

export async function serveCommands(commands: Commands): Promise<string> {
  // Unguessable, or any web page could reset the lab.
  const prefix = `/${randomUUID()}`;
  let last: Promise<unknown> = Promise.resolve();
  const server = createServer(
    serveJson(async (path, body, { method }) => {
      const name = path.slice(prefix.length + 1);
      if (method !== 'POST' || !path.startsWith(prefix) || !Object.hasOwn(commands, name)) {
        throw refusal(404, `POST one of ${Object.keys(commands).join(', ')} to the control URL in lab.json`);
      }
      const done = last.then((): Promise<unknown> => commands[name as keyof Commands](body as object));
      last = done.catch(() => undefined);
      return { body: (await done) ?? {} };
    }),
  );
  return `http://${LOOPBACK}:${await listen(server)}${prefix}`;
}
