import { expect, it } from 'vitest';
import { meta } from '../../core/testing/objects';
import { Model } from '../../core/testing/model';
import { MAX_OPEN_PREVIEWS, whyNoMorePreviews } from './open-previews';

const requests = (namespace: string, count: number, dryRun = true) =>
  Array.from({ length: count }, (_, index) => ({
    metadata: meta(`${namespace}/${dryRun}-${index}`),
    spec: { dryRun },
  }));

it('refuses a preview only where the limit for its kind and namespace has been reached', async () => {
  const { management } = new Model();
  const stored = [...requests('full', MAX_OPEN_PREVIEWS), ...requests('busy', MAX_OPEN_PREVIEWS - 1)];
  for (const one of [...stored, ...requests('busy', 5, false)]) management.guestMaintenances.set(one);
  const client = {
    list: async (_, { namespace }) => (namespace === 'busy' ? requests('busy', MAX_OPEN_PREVIEWS) : []),
  };
  const ask = (kind: string, name: string) => whyNoMorePreviews({ kind, metadata: meta(name) }, { management, client });

  expect(await ask('GuestMaintenance', 'full/one')).toMatch(
    /already 200 dry runs of kind GuestMaintenance in namespace full/,
  );
  expect(await ask('GuestMaintenance', 'busy/one')).toBeUndefined();
  expect(await ask('HostMaintenance', 'one')).toBeUndefined();
  expect(await ask('NodePoolMove', 'full/one')).toBeUndefined();
  expect(await ask('NodePoolMove', 'busy/one')).toMatch(/already 200/);
});
