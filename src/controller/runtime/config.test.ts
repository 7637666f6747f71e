import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { parseConfig } from './config';

describe('the configuration', () => {
  it("has the chart's defaults", () => {
    const values = parse(readFileSync('charts/guest-drain/values.yaml', 'utf8'));
    const { policyDefaults, drainTaints, retention, medik8s, pools, controller } = values;
    const { shutdownDelay, leaseDuration } = controller;
    const chart = { policyDefaults, drainTaints, retention, medik8s, pools, shutdownDelay, leaseDuration };
    expect(parseConfig('')).toEqual(parseConfig(stringify(chart)));
  });

  it('takes values as people type them, and keeps the defaults beside them', () => {
    expect(parseConfig('{retention: {records: 1H 30m}, policyDefaults: {drain: {timeout: 90s}}}')).toMatchObject({
      retention: { records: 5_400_000, previews: 3_600_000 },
      policyDefaults: { drain: { timeout: '90s', onTimeout: 'Wait' } },
    });
  });

  it.each([
    ['leaseDuration: 1s', 'leaseDuration: must be at least 3s'],
    ['leaseDuration: 15', 'leaseDuration: must be a duration with units'],
    ['retention: {records: soon}', 'retention.records: must be a duration with units'],
    ['policyDefaults: {maxUnavailable: 0}', 'policyDefaults.maxUnavailable: must be a count of at least 1'],
    ['policyDefaults: {drain: {onTimeout: Never}}', /policyDefaults.drain.onTimeout: .*Wait.*Force/],
    ['drainTaint: []', /top level: .*"drainTaint"/],
  ])('refuses "%s" and names the field', (text, problem) => {
    expect(() => parseConfig(text)).toThrow(problem);
  });
});
