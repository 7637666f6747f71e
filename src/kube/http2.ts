import { type ClientHttp2Session, type ClientHttp2Stream, connect, constants } from 'node:http2';
import type { Socket } from 'node:net';
import { UnsentError } from './errors';
import type { Answer, Question } from './exchange';

/** What an API server allows by default. More would wait behind watches, which do not end. */
const MAX_STREAMS = 100;
/** The default of 64 KiB would cost a large list many round trips. */
const WINDOW_BYTES = 2 ** 22;
const CUT_OFF = 'the connection ended before the answer did';

/** One HTTP/2 connection. undici's, in the versions that run on Node 20, repeats writes and never gives up on a ping. */
export class Http2Connection {
  private streams = 0;
  private maxStreams = MAX_STREAMS;
  private session: ClientHttp2Session | undefined;
  private hasFailed = false;
  private readonly opened: Promise<ClientHttp2Session>;

  constructor(
    origin: string,
    socket: Promise<Socket>,
    private readonly timeoutMs: number,
  ) {
    this.opened = socket.then((connected) => (this.session = this.open(origin, connected)));
    this.opened.catch(() => (this.hasFailed = true));
  }

  get isOver(): boolean {
    return this.hasFailed || this.session?.destroyed === true;
  }

  get hasRoom(): boolean {
    return !this.isOver && !this.session?.closed && this.streams < this.maxStreams;
  }

  /** Without an error, what is under way runs to its end. */
  close(error?: Error): void {
    this.opened.then((session) => (error ? session.destroy(error) : session.close())).catch(() => undefined);
  }

  async send({ method, path, headers, body, signal }: Question): Promise<Answer> {
    this.streams++;
    const session = await this.opened;
    const stream = session.request({ ...headers, ':method': method, ':path': path }, { endStream: !body, signal });
    if (body) stream.end(body);
    session.ref();
    stream.once('close', () => --this.streams === 0 && session.unref());
    return answerTo(stream, this.timeoutMs);
  }

  private open(origin: string, socket: Socket): ClientHttp2Session {
    const settings = { enablePush: false, initialWindowSize: WINDOW_BYTES };
    const session = connect(origin, { createConnection: () => socket, settings });
    session.setLocalWindowSize(WINDOW_BYTES);
    session.on('remoteSettings', ({ maxConcurrentStreams = MAX_STREAMS }) => {
      // With none, each request would leave a connection behind.
      this.maxStreams = Math.max(1, maxConcurrentStreams);
    });
    // Each stream gets the error too.
    session.on('error', () => undefined);
    dropWhenSilent(session, socket, this.timeoutMs);
    return session;
  }
}

/** Counts pings instead of timing one, so that a pause of our own is not taken for the server's. */
function dropWhenSilent(session: ClientHttp2Session, socket: Socket, timeoutMs: number): void {
  let unanswered = 0;
  const timer = setInterval(() => {
    if (!session.destroyed && unanswered++ < 2) return void session.ping(() => (unanswered = 0));
    clearInterval(timer);
    session.destroy(new Error('the server stopped answering'));
    // However a session ends, Node keeps its socket until the server closes that.
    socket.destroy();
  }, timeoutMs / 3).unref();
}

function answerTo(stream: ClientHttp2Stream, timeoutMs: number): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => stream.destroy(new DOMException('no answer', 'TimeoutError')), timeoutMs);
    const fail = (error: NodeJS.ErrnoException = new Error(CUT_OFF)): void => {
      clearTimeout(timer);
      const wasRefused = error.code === 'ERR_HTTP2_STREAM_ERROR' && stream.rstCode === constants.NGHTTP2_REFUSED_STREAM;
      reject(wasRefused ? new UnsentError(error.message) : error);
    };
    stream.on('error', fail).once('close', fail);
    stream.once('response', ({ ':status': status = 0, ...headers }) => {
      clearTimeout(timer);
      stream.off('close', fail);
      resolve({ status, headers, body: bodyOf(stream) });
    });
  });
}

async function* bodyOf(stream: ClientHttp2Stream): AsyncGenerator<Buffer> {
  yield* stream;
  // Node ends a cancelled stream as if it were whole.
  if (stream.rstCode) throw new Error(CUT_OFF);
}
