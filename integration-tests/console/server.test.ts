import { once } from 'node:events';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { afterAll, expect, test, vi } from 'vitest';
import { startConsole } from './server';

// Asking for the credentials is the first step in forwarding, so failing there shows who would have got through.
const headers = vi.fn(() => Promise.reject(new Error('no credentials')));
const running = await startConsole({ port: 0, distDir: tmpdir(), connection: { server: '', tls: {}, headers } });
afterAll(running.close);

async function statusFor(headers) {
  const [response] = await once(request(`${running.url}/api/kubernetes/api`, { headers }).end(), 'response');
  return response.resume().statusCode;
}

test.each([
  { host: 'rebound.example' },
  { host: 'localhost.rebound.example' },
  { origin: 'https://other.example' },
  { origin: 'http://127.0.0.1:1' },
  { origin: 'null' },
  { 'sec-fetch-site': 'cross-site' },
  { origin: 'https://other.example', connection: 'upgrade', upgrade: 'websocket' },
])('a request with %j gets no credentials', async (foreign) => {
  headers.mockClear();
  expect(await statusFor(foreign)).toBe(403);
  expect(headers).not.toHaveBeenCalled();
});

test("the console's own requests are forwarded, through a tunnel's port too", async () => {
  expect(await statusFor({ origin: running.url, 'sec-fetch-site': 'same-origin' })).toBe(502);
  expect(await statusFor({ host: 'localhost:8080', origin: 'http://localhost:8080' })).toBe(502);
});
