import { expect, test } from 'vitest';
import { claimedStanding } from './stages';
import { agent, machine } from './testing/objects';

const step = (type, status, message = undefined) => ({ type, status, message });
const deleting = (reason, message = undefined) => ({ type: 'Deleting', status: 'True', reason, message });

test.each([
  ['v1beta1', 'Draining', undefined, []],
  ['v1beta1', 'Draining', 'a budget', [step('DrainingSucceeded', 'False', 'a budget')]],
  [
    'v1beta1',
    'Draining',
    'a disk',
    [step('DrainingSucceeded', 'True'), step('VolumeDetachSucceeded', 'False', 'a disk')],
  ],
  ['v1beta1', 'Releasing', undefined, [step('PreTerminateDeleteHookSucceeded', 'False')]],
  ['v1beta1', 'Releasing', undefined, [step('PreTerminateDeleteHookSucceeded', 'True')]],
  ['v1beta2', 'Draining', undefined, [{ type: 'Deleting', status: 'False', reason: 'NotDeleting' }]],
  ['v1beta2', 'Draining', 'a budget', [deleting('DrainingNode', 'a budget')]],
  ['v1beta2', 'Draining', 'a disk', [deleting('WaitingForVolumeDetach', 'a disk')]],
  ['v1beta2', 'Releasing', undefined, [deleting('WaitingForPreTerminateHook', 'hooks')]],
  ['v1beta2', 'Releasing', undefined, [deleting('WaitingForInfrastructureDeletion')]],
  ['v1beta2', 'Releasing', undefined, [deleting('DeletingNode')]],
])('a %s Machine that is being deleted is %s, held by %s: %j', (_version, stage, cause, conditions) => {
  const leaving = machine('m1', 'agent://a1', 'server-1');
  leaving.metadata.deletionTimestamp = '2026-03-01T12:00:00Z';
  leaving.status.conditions = conditions;
  const standing = claimedStanding(leaving, agent('a1', {}, 'm1'), undefined);
  expect([standing.stage, standing.suspicion[1]]).toEqual([stage, cause]);
});
