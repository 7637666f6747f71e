// Each line of the fixture is a site as the planners of commit 67b5c41 left it, in the model of that commit.

import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { hasCondition } from '../api/object';
import { Model } from './testing/model';
import { patched } from './testing/objects';

const SITES = readFileSync(new URL('testing/stored-drains.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

function restore(site) {
  const model = new Model();
  model.now = site.now;
  for (const cluster of ['management', 'tenant']) {
    for (const store of model[cluster].all.filter((one) => one.list)) {
      for (const object of store.list()) store.delete(object);
      for (const object of site[cluster][store.resource.plural] ?? []) store.set(object);
    }
  }
  return model;
}

/** Cordons, labels, annotations and run strategies that a request has yet to give back. */
function leftovers({ management, tenant }: Model) {
  const objects = [management.nodes, management.machines, management.vms, tenant.nodes].flatMap((one) => one.list());
  return JSON.stringify(objects).match(/guestdrain\.io|medik8s|remediation|scale-down|unschedulable|Manual|Halted/g);
}

describe('what an earlier release stored', () => {
  it.each(SITES.filter(({ story }) => story !== 'stop'))("carries on a host's drain: $story, $phase", (site) => {
    const model = restore(site);
    const [before] = site.management.guestmaintenances;
    model.run();

    const host = model.management.hostMaintenances.get({ name: 'host-1' })!;
    expect(hasCondition(host, 'SafeToPowerOff')).toBe(true);
    expect(host.status).toMatchObject({
      startedAt: site.management.hostmaintenances[0].status.startedAt,
      guests: [{ virtualMachine: 'w1', phase: 'Succeeded' }],
    });
    const { treatment, phaseTimes, fromHost } = before.status;
    expect(model.management.guestMaintenances.list().map(({ status }) => status)).toMatchObject([
      { phase: 'Succeeded', treatment, phaseTimes, fromHost },
    ]);
    expect(site.moves + model.ledger.length).toBe(1);
    expect(model.ledger.filter(({ event, disrupted }) => event === 'stopped' && disrupted.length > 0)).toEqual([]);

    model.endHost('host-1');
    model.run(3);
    expect(leftovers(model)).toBeNull();
  });

  it('keeps a VM stopped, and brings it back when its request is ended', () => {
    const model = restore(SITES.find(({ story }) => story === 'stop'));
    model.run();
    expect([model.maintenance('stop').status?.phase, model.vmi('w1')]).toEqual(['Held', undefined]);

    model.management.guestMaintenances.set(patched(model.maintenance('stop'), { spec: { ended: true } }));
    model.run();
    expect(model.maintenance('stop').status?.phase).toBe('Succeeded');
    expect(model.vmi('w1')).toBeDefined();
    expect(leftovers(model)).toBeNull();
  });
});
