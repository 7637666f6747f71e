// The two paths are the real console's.
export const API_PATH = '/api/kubernetes';
export const PLUGIN_PATH = '/api/plugins/guest-drain';

/** Names the user to impersonate. A cookie, because a WebSocket cannot send headers. */
export const USER_COOKIE = 'impersonate';
