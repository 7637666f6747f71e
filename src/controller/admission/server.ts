import { readFileSync } from 'node:fs';
import type { Server } from 'node:http';
import type { Context } from '../context';
import { createTlsServer, onFileChange } from '../serving';
import { createGates } from './gates';
import { createAdmissionHandler } from './handler';
import { admitRequest } from './requests';

function readToken(file: string): string {
  const token = readFileSync(file, 'utf8').trim();
  if (!/^[\w-]{16,}$/.test(token)) throw new Error(`the token in ${file} must be 16 or more letters, digits or dashes`);
  return token;
}

/** The gates and the check of our own requests, over TLS. */
export function createAdmissionServer(tlsDir: string, tokenFile: string, context: Context): Server {
  const { log, signal } = context;
  let token = readToken(tokenFile);
  onFileChange([tokenFile], log, () => (token = readToken(tokenFile)));
  const handle = createAdmissionHandler(
    { ...createGates(context), requests: (review) => admitRequest(review, context) },
    () => token,
    context,
  );
  return createTlsServer(tlsDir, log, (request, response) => {
    // An API server keeps its connection, and would otherwise never try the other replica.
    if (signal.aborted) response.setHeader('connection', 'close');
    handle(request, response);
  });
}
