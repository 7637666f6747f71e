/** The people of the management cluster. Each has a kubeconfig, and the development console can act as any. */
export const USERS = {
  admin: 'Administrator',
  'tenant-a-owner': 'Owner of tenant-a',
  auditor: 'Read-only user',
};

export type User = keyof typeof USERS;
