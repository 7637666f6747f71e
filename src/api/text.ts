/** At most `limit` UTF-16 units, and never half a character: an API server stores that as another, or refuses it. */
export const cut = (text: string, limit: number): string => text.slice(0, limit).replace(/\p{Surrogate}/gu, '');
