import { StringDecoder } from 'node:string_decoder';

/** A server has sent more than we take. Asking again soon would only download it again. */
export class LimitError extends Error {}

export class TooLargeError extends LimitError {
  constructor(limit: number) {
    super(`the message is larger than the limit of ${limit} bytes`);
  }
}

export async function readText(stream: AsyncIterable<Buffer>, limit: number): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > limit) throw new TooLargeError(limit);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

export async function* readLines(stream: AsyncIterable<Buffer>, limit: number): AsyncGenerator<string> {
  const decoder = new StringDecoder();
  let unfinished = '';
  for await (const chunk of stream) {
    const [first = '', ...rest] = decoder.write(chunk).split('\n');
    const lines = [unfinished + first, ...rest];
    unfinished = lines.pop() ?? '';
    if (unfinished.length > limit) throw new TooLargeError(limit);
    yield* lines.filter(Boolean);
  }
}
