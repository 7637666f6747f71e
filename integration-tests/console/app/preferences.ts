import { USER_COOKIE } from '../paths';

export const preferences = {
  theme: localStorage.getItem('theme') ?? 'light',
  language: localStorage.getItem('language') ?? 'en',
  user: decodeURIComponent(new RegExp(`(?:^|; )${USER_COOKIE}=([^;]*)`).exec(document.cookie)?.[1] ?? ''),
};

/** Reloads, because the SDK remembers permissions and the manifest is translated once. */
export function setPreference(name: keyof typeof preferences, value: string): void {
  if (name === 'user') document.cookie = `${USER_COOKIE}=${encodeURIComponent(value)}; path=/; samesite=strict`;
  else localStorage.setItem(name, value);
  location.reload();
}
