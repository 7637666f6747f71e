import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';

export const LOOPBACK = '127.0.0.1';

// Below the range that systems hand out to outgoing connections, which could take a port before its program binds it.
const FIRST_PORT = 20_000;
const BLOCK_SIZE = 100;
const BLOCKS = 100;

/** Listens on loopback, by default on any free port, and returns the port. */
export async function listen(server: Server, port = 0): Promise<number> {
  await once(server.listen(port, LOOPBACK), 'listening');
  return (server.address() as AddressInfo).port;
}

const hold = (port: number): Promise<Server | undefined> => {
  const server = createServer((socket) => socket.destroy());
  return listen(server, port).then(
    () => server,
    () => undefined,
  );
};

export async function isFree(port: number): Promise<boolean> {
  const server = await hold(port);
  if (server) await once(server.close(), 'close');
  return server !== undefined;
}

/** Ports for child processes. A lab holds the first port of a block, which tells other labs to take another block. */
export class Ports {
  private taken = 0;

  private constructor(private readonly first: number) {}

  static async reserve(): Promise<Ports> {
    const start = randomInt(BLOCKS);
    for (let tried = 0; tried < BLOCKS; tried++) {
      const first = FIRST_PORT + ((start + tried) % BLOCKS) * BLOCK_SIZE;
      if (await hold(first)) return new Ports(first);
    }
    throw new Error('No block of ports is free for another lab.');
  }

  async next(): Promise<number> {
    for (let tried = 0; tried < BLOCK_SIZE; tried++) {
      const port = this.first + 1 + (this.taken++ % (BLOCK_SIZE - 1));
      if (await isFree(port)) return port;
    }
    throw new Error(`No port is free between ${this.first} and ${this.first + BLOCK_SIZE}.`);
  }
}
