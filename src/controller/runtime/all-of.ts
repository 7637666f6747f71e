/** Like `Promise.all`, but one failure does not leave the other work running unseen. */
export async function allOf<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
