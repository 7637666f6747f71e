// What the API servers of the lab held while the controller of commit 67b5c41 was at work. Our own objects and the
// holds are whole. Of the others, only what a planner reads is kept.

import { readFileSync } from 'node:fs';
import type { KubeObject } from '../../api/object';

export interface Captured {
  moments: string[];
  /** "management", or a tenant's name. */
  cluster: string;
  object: KubeObject;
}

const [times, ...rest] = readFileSync(new URL('captured.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

/** By name, when each moment was. */
export const MOMENTS: Record<string, string> = times;
export const CAPTURED: Captured[] = rest;

export const capturedAt = (moment: string) => CAPTURED.filter(({ moments }) => moments.includes(moment));

export const isOurs = ({ object }: Captured) => object.apiVersion?.startsWith('guestdrain.io/');
