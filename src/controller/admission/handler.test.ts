import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { pino } from 'pino';
import { Agent, request } from 'undici';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Authority } from '../../../integration-tests/lab/control-plane/certificates';
import { WatchLostError } from '../../kube/staleness';
import { until } from '../../kube/testing/server';
import { createTlsServer, listen } from '../runtime/serving';
import { Metrics } from '../telemetry/metrics';
import { createAdmissionHandler, MAX_REVIEW_BYTES } from './handler';
import type { Webhook } from './review';

const TOKEN = 'a-token-of-some-length';
const REVIEW = JSON.stringify({ request: { uid: 'u1', operation: 'CREATE', userInfo: { username: 'alice' } } });
const metrics = new Metrics();

async function start() {
  const folder = mkdtempSync(join(tmpdir(), 'guest-drain-tls-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  async function issue() {
    const authority = await Authority.create('service-ca');
    const { cert, key } = await authority.issue('gates');
    writeFileSync(join(folder, 'tls.crt'), cert);
    writeFileSync(join(folder, 'tls.key'), key);
    return authority.cert;
  }
  const ca = await issue();

  const logged: string[] = [];
  const log = pino({}, { write: (line) => logged.push(line) });
  const gate = vi.fn<Webhook>(async () => ({ allowed: true }));
  const handler = createAdmissionHandler({ gate }, () => TOKEN, { log, metrics });
  const server = createTlsServer(folder, log, handler);
  const port = await listen(server, '127.0.0.1', 0);
  onTestFinished(() => server.close().closeAllConnections());

  async function post(body: string, { path = `/${TOKEN}/gate?timeout=5s`, trusted = ca } = {}) {
    const dispatcher = new Agent({ connect: { ca: trusted } });
    const response = await request(`https://127.0.0.1:${port}${path}`, { method: 'POST', body, dispatcher });
    return { code: response.statusCode, text: await response.body.text() };
  }

  /** Connects, and returns what sends some bytes and resolves with the answer once the server has hung up. */
  async function dial() {
    const socket = connect({ host: '127.0.0.1', port, ca });
    let answer = '';
    socket.on('data', (chunk) => (answer += chunk)).on('error', () => undefined);
    const closed = new Promise((resolve) => socket.once('close', resolve));
    await once(socket, 'secureConnect');
    return (text: string) => (socket.write(text), closed.then(() => answer));
  }
  const sendRaw = async (text: string) => (await dial())(text);
  return { folder, issue, logged, gate, post, dial, sendRaw };
}

const head = (header: string) => `POST /${TOKEN}/gate HTTP/1.1\r\nhost: gates\r\n${header}\r\n\r\n`;

describe('the admission server', () => {
  it("answers a review with the gate's ruling", async () => {
    const { post } = await start();
    expect(JSON.parse((await post(REVIEW)).text).response).toEqual({ uid: 'u1', allowed: true });
  });

  it('asks no gate without the token', async () => {
    const { post, gate } = await start();
    for (const path of ['/gate', '//gate', `/${TOKEN.slice(0, -1)}/gate`, `/${TOKEN}x/gate`, `/${TOKEN}/constructor`]) {
      expect((await post(REVIEW, { path })).code).toBe(404);
    }
    expect(gate).not.toHaveBeenCalled();
  });

  it("answers a caller who has only the token's hash, and tells the gate that it is not authentic", async () => {
    const { post, gate } = await start();
    await post(REVIEW);
    const claim = JSON.stringify({ request: { ...JSON.parse(REVIEW).request, isAuthentic: true } });
    await post(claim, { path: `/${createHash('sha256').update(TOKEN).digest('hex')}/gate` });
    expect(gate.mock.calls.map(([{ isAuthentic }]) => isAuthentic)).toEqual([true, false]);
  });

  it('refuses what is no review', async () => {
    const { post, gate, logged } = await start();
    for (const body of ['', 'null', '{"request":{}}', REVIEW.slice(0, -1), '['.repeat(100_000)]) {
      expect(await post(body)).toEqual({ code: 400, text: 'this is not an AdmissionReview' });
    }
    expect(gate).not.toHaveBeenCalled();
    expect(logged.join()).not.toContain(TOKEN);
  });

  it('refuses an oversized request without waiting for its end', async () => {
    const { sendRaw } = await start();
    const size = MAX_REVIEW_BYTES + 1;
    expect(await sendRaw(head(`content-length: ${size}`))).toContain('413');
    const chunk = `${size.toString(16)}\r\n${'x'.repeat(size)}`;
    expect(await sendRaw(head('transfer-encoding: chunked') + chunk)).toContain('413');
  });

  it('hangs up on slow callers, but not on a spare connection that an API server has yet to use', async () => {
    const { post, dial, sendRaw, gate } = await start();
    const sendOnSpare = await dial();
    const stalled = ['POST /', `${head('content-length: 100')}{`].map(sendRaw);
    expect((await post(REVIEW)).code).toBe(200);
    await Promise.all(stalled);
    expect(gate).toHaveBeenCalledOnce();
    expect(await sendOnSpare(head(`connection: close\r\ncontent-length: ${REVIEW.length}`) + REVIEW)).toContain(
      '200 OK',
    );
  });

  it('fails closed when a gate throws, and tells the caller nothing of why', async () => {
    const { post, gate } = await start();
    gate.mockRejectedValueOnce(new Error('an internal detail'));
    expect(await post(REVIEW)).toEqual({ code: 500, text: 'see the log of guest-drain' });
  });

  it('holds what was decided from a lost watch, and says which', async () => {
    const { post, gate } = await start();
    gate.mockRejectedValueOnce(new WatchLostError('machines: forbidden'));
    expect(JSON.parse((await post(REVIEW)).text).response).toMatchObject({
      allowed: false,
      status: { code: 429, message: expect.stringContaining('machines: forbidden') },
    });
  });

  it('takes up a new certificate in place, and keeps it when the next one is broken', async () => {
    const { folder, issue, post, logged } = await start();
    await post(REVIEW);
    const trusted = await issue();
    await until(() => post(REVIEW, { trusted }));

    logged.length = 0;
    writeFileSync(join(folder, 'tls.crt'), '');
    await until(() => expect(logged.join()).toContain('could not reload'));
    expect((await post(REVIEW, { trusted })).code).toBe(200);
  });
});
