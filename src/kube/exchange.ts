import type { IncomingHttpHeaders } from 'node:http';

export interface Question {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  body?: string;
  signal: AbortSignal;
}

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  body: AsyncIterable<Buffer>;
}
