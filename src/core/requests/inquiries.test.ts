import { expect, it } from 'vitest';
import { conditionOf } from '../../api/object';
import { planHost } from '../hosts/plan';
import { planRollout } from '../rollouts/plan';
import { meta, settings } from '../testing/objects';
import { Site } from '../testing/site';
import { answeredAtOnce } from './inquiries';

const PREVIEWS = {
  host: (_site, ...inputs) =>
    planHost({ metadata: meta('look'), spec: { nodeName: 'host-1', dryRun: true } }, ...inputs),
  rollout: (site, ...inputs) => planRollout(site.rollOut({ dryRun: true }).request(), ...inputs),
};

it.each(Object.entries(PREVIEWS))("a %s's preview gives no all-clear while any one answer is missing", (_, preview) => {
  const site = new Site(['ab', 'ab', 'a']);
  function verdictWithout(missing: number) {
    let asked = 0;
    const inquiries = Object.fromEntries(
      Object.entries(answeredAtOnce(site.withTenant)).map(([way, ask]) => [
        way,
        (...args) => (asked++ === missing ? undefined : ask(...args)),
      ]),
    );
    const snapshot = { management: site.management, settings, now: site.now };
    const plan = preview(site, snapshot, { inquiries, attempts: new Map() });
    return { asked, verdict: conditionOf(plan, 'Blocked')?.status };
  }

  const { asked, verdict } = verdictWithout(-1);
  expect([verdict, asked > 3]).toEqual(['False', true]);
  for (let missing = 0; missing < asked; missing++) expect(verdictWithout(missing).verdict).toBe('Unknown');
});
