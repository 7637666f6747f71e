import { HttpError } from '@openshift-console/dynamic-plugin-sdk/lib/utils/error/http-error';

export async function coFetch(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  if (response.ok) return response;
  const status = (await response.json().catch(() => ({}))) as { message?: string };
  throw new HttpError(status.message ?? response.statusText, response.status, response, status);
}

export const coFetchText = async (url: string): Promise<string> => (await coFetch(url)).text();

const requestJson = async (url: string, method = 'GET', init?: RequestInit): Promise<unknown> =>
  (await coFetch(url, { ...init, method })).json();

const sender =
  (method: string, type = 'application/json') =>
  (url: string, body: unknown, init?: RequestInit): Promise<unknown> =>
    requestJson(url, method, { ...init, headers: { 'content-type': type }, body: JSON.stringify(body ?? undefined) });

export const coFetchJSON = Object.assign(requestJson, {
  post: sender('POST'),
  put: sender('PUT'),
  patch: sender('PATCH', 'application/json-patch+json'),
  delete: sender('DELETE'),
});
