// Each line of the fixture is a move as the planner of commit 67b5c41 left it, with its pools and nodes.

import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { MoveSite } from '../testing/move-site';

const SITES = readFileSync(new URL('../testing/stored-moves.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

it.each(SITES)('a move that an earlier release stored carries on from $moment', (stored) => {
  const site = Object.assign(new MoveSite(), stored);
  const { startedAt } = stored.move.status;
  expect(site.settle()).toMatchObject({ phase: 'Succeeded', startedAt });
  expect([site.source, site.target].map(({ nodePool }) => nodePool.spec.replicas)).toEqual([1, 3]);
  expect(site.removed).toEqual(site.move.status.departures.map(({ machine }) => machine));
  expect(JSON.stringify([site.source, site.target, site.nodes])).not.toMatch(/guestdrain\.io|unschedulable/);
});
