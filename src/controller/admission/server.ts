import { readFileSync } from 'node:fs';
import type { RequestListener, Server } from 'node:http';
import { WEBHOOK_TOKEN } from '../runtime/config';
import type { Context } from '../runtime/context';
import { createTlsServer, onFileChange } from '../runtime/serving';
import { watchTlsProfile } from '../runtime/tls-profile';
import { recordDeletion } from './deletions';
import { createGates } from './gates';
import { createAdmissionHandler } from './handler';
import { admitRequest } from './requests';

function readToken(file: string): string {
  const token = readFileSync(file, 'utf8').trim();
  if (!WEBHOOK_TOKEN.test(token)) throw new Error(`the token in ${file} must be 16 or more letters, digits or dashes`);
  return token;
}

/** The gates and the check of our own requests, over TLS. */
export async function createAdmissionServer(tlsDir: string, tokenFile: string, context: Context): Promise<Server> {
  const { client, log, signal } = context;
  let token = readToken(tokenFile);
  onFileChange([tokenFile], log, () => (token = readToken(tokenFile)));
  const handle = createAdmissionHandler(
    {
      ...createGates(context),
      requests: (review) => admitRequest(review, context),
      deletions: (review) => recordDeletion(review, context),
    },
    () => token,
    context,
  );
  const listener: RequestListener = (request, response) => {
    // An API server keeps its connection, and would otherwise never try the other replica.
    if (signal.aborted) response.setHeader('connection', 'close');
    handle(request, response);
  };
  return createTlsServer(tlsDir, log, listener, await watchTlsProfile(client, log));
}
