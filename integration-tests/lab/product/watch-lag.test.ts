import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http2';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, it, onTestFinished } from 'vitest';
import { listen, LOOPBACK } from '../control-plane/ports';
import { WatchLag } from './watch-lag';

const EVENTS = ['1', '2', '3'];
const CLIENT = `
  const [origin, ...paths] = process.argv.slice(1);
  const session = require('node:http2').connect(origin);
  for (const path of paths) {
    const stream = session.request({ ':path': path });
    let text = '';
    stream.on('data', (chunk) => (text += chunk)).on('end', () => console.log(JSON.stringify({ path, text })));
  }`;

/** A process asks for each path at once. Its answers are noted in the order in which they end. */
async function ask(paths: string[], prepare: (lag: WatchLag, origin: string) => void, seed = '1') {
  const dir = mkdtempSync(join(tmpdir(), 'guest-drain-lag-'));
  const sentAt = new Map<string, number>();
  const closings: Promise<unknown>[] = [];
  const server = createServer(async (request, response) => {
    if (request.url === '/last') await Promise.all(closings);
    closings.push(once(response, 'close'));
    sentAt.set(request.url, performance.now());
    const send = ([event, ...rest]: string[]) => (event ? response.write(event, () => send(rest)) : response.end());
    send(EVENTS);
  });
  const origin = `http://${LOOPBACK}:${await listen(server)}`;
  const lag = new WatchLag(dir, seed, 0);
  prepare(lag, origin);
  const child = spawn(process.execPath, [...lag.nodeOptions(), '-e', CLIENT, origin, ...paths]);
  onTestFinished(() => {
    child.kill();
    server.close();
    rmSync(dir, { recursive: true });
  });
  const answers: { path: string; text: string; tookMs: number }[] = [];
  createInterface(child.stdout).on('line', (line) => {
    const answer = JSON.parse(line);
    answers.push({ ...answer, tookMs: performance.now() - sentAt.get(answer.path)! });
  });
  const answered = (count: number) =>
    expect.poll(() => answers.length, { timeout: 30_000 }).toBeGreaterThanOrEqual(count);
  return { lag, answers, answered, paths: () => answers.map(({ path }) => path).sort() };
}

it('delays a watch by its rule, and keeps its events in order', async () => {
  const { answers, answered } = await ask(['/pods?watch=true'], (lag) => lag.setRule({ delayMs: 300 }));
  await answered(1);
  expect(answers[0]!.text).toBe(EVENTS.join(''));
  expect(answers[0]!.tookMs).toBeGreaterThanOrEqual(300);
});

it('spares reads, other kinds and other servers, and lets go as soon as the rule is lifted', async () => {
  const { lag, answered, paths } = await ask(['/pods?watch=true', '/nodes?watch=true', '/pods'], (lag, origin) => {
    lag.setRule({ delayMs: 3_600_000, plural: 'pods' });
    lag.setRule({ delayMs: 3_600_000, origin: `${origin}0` });
  });
  await answered(2);
  expect(paths()).toEqual(['/nodes?watch=true', '/pods']);
  lag.setRule({ plural: 'pods' });
  await answered(3);
});

it('lets some watches overtake others under a limit, the same ones for the same seed', async () => {
  const watches = Array.from({ length: 30 }, (_, index) => `/kind-${index}?watch=true`);
  async function promptUnder(seed: string) {
    const { lag, answers, answered, paths } = await ask([...watches, '/last'], (lag) => lag.reset(2 ** 40), seed);
    await expect.poll(paths, { timeout: 30_000 }).toContain('/last');
    const prompt = answers
      .map(({ path }) => path)
      .slice(
        0,
        answers.findIndex(({ path }) => path === '/last'),
      );
    lag.reset(0);
    await answered(watches.length + 1);
    return prompt.sort();
  }
  const [first, again, other] = await Promise.all(['1', '1', '2'].map(promptUnder));
  expect(first!.length).toBeGreaterThan(3);
  expect(first!.length).toBeLessThan(17);
  expect(again).toEqual(first);
  expect(other).not.toEqual(first);
});
