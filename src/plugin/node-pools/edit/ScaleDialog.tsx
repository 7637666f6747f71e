import type { Patch } from '@openshift-console/dynamic-plugin-sdk';
import { FormGroup, Radio } from '@patternfly/react-core';
import { type ReactNode, useState } from 'react';
import type { HostedCluster } from '../../../api/upstream/hypershift';
import { parseCount, type Range } from '../../../core/objects/input';
import { supplyCheck } from '../../../core/pools/preflight-servers';
import { type DialogProps, FormDialog } from '../../shared/forms/FormDialog';
import { useT } from '../../shared/i18n';
import { InlineAlert } from '../../shared/InlineAlert';
import { useId } from '../../shared/useId';
import { Checks, withResult } from '../Checks';
import { CountField } from '../CountField';
import { type CreatedPool, desiredNodesOf, joinedNodesOf, serversNeededFor } from '../pools';
import { formatNodes } from '../text/labels';
import { EmptyingWarnings } from './EmptyingWarnings';
import { usePoolSubject } from './usePoolSubject';

const REPLICAS: Range = [0, 2000];
/** HyperShift cannot autoscale these platforms from zero. */
const BOUNDS: Range = [1, 2000];

/** The two fields exclude each other. Adding the other one first makes its removal valid whether or not it is set. */
const switchTo = (field: string, value: unknown, other: string): Patch[] => [
  { op: 'add', path: `/spec/${field}`, value },
  { op: 'add', path: `/spec/${other}`, value: 0 },
  { op: 'remove', path: `/spec/${other}` },
];

export function ScaleDialog(
  props: DialogProps & { tenant: HostedCluster; pool: CreatedPool; autoscale: boolean },
): ReactNode {
  const { subject, pool, state } = usePoolSubject(props.tenant, props.pool);
  const t = useT();
  const id = useId();
  const current = desiredNodesOf(pool);
  const bounds = pool.nodePool.spec.autoScaling ?? { min: Math.max(1, current), max: Math.max(1, current) + 1 };
  const [autoscale, setAutoscale] = useState(props.autoscale);
  // Each field follows the pool until someone types in it.
  const [typedReplicas = String(current), setReplicas] = useState<string>();
  const [typedMin = String(bounds.min), setMin] = useState<string>();
  const [typedMax = String(bounds.max), setMax] = useState<string>();

  const replicas = parseCount(typedReplicas, REPLICAS);
  const [min = NaN, max = NaN] = [typedMin, typedMax].map((text) => parseCount(text, BOUNDS));
  const most = autoscale ? max : (replicas ?? NaN);
  // Cluster API first removes the Machines that never joined.
  const count = joinedNodesOf(pool) - most;
  const free = pool.report?.freeServers;
  const supply = free === undefined ? [] : [supplyCheck(free, serversNeededFor(pool, most))];
  const operations = autoscale
    ? switchTo('autoScaling', { min, max }, 'replicas')
    : switchTo('replicas', replicas, 'autoScaling');
  return (
    <FormDialog
      title={t('Scale {{name}}', { name: pool.name })}
      description={t('It is now set to {{nodes}}.', { nodes: formatNodes(t, current) })}
      submitLabel={t('Save')}
      canSubmit={autoscale ? min <= max : replicas !== undefined}
      subject={subject}
      onSubmit={() => subject.patch(operations)}
      closeOverlay={props.closeOverlay}
    >
      <FormGroup role="radiogroup" fieldId={id} label={t('Scaling mode')} isInline>
        <Radio
          id={`${id}-fixed`}
          name={id}
          label={t('Fixed number of nodes')}
          isChecked={!autoscale}
          onChange={() => setAutoscale(false)}
        />
        <Radio
          id={`${id}-auto`}
          name={id}
          label={t('Autoscaling')}
          isChecked={autoscale}
          onChange={() => setAutoscale(true)}
        />
      </FormGroup>
      {autoscale ? (
        <div className="guest-drain-pools__sizes">
          <CountField label={t('Minimum nodes')} range={BOUNDS} value={typedMin} onChange={setMin} />
          <CountField
            label={t('Maximum nodes')}
            range={BOUNDS}
            value={typedMax}
            onChange={setMax}
            error={max < min ? t('The maximum cannot be below the minimum.') : undefined}
          />
        </div>
      ) : (
        <CountField
          label={t('Nodes')}
          range={REPLICAS}
          value={typedReplicas}
          onChange={setReplicas}
          help={pool.nodePool.spec.autoScaling && t('Saving turns autoscaling off.')}
        />
      )}
      {count > 0 && (
        <InlineAlert
          variant="warning"
          title={t('{{count}} nodes will be drained and removed', {
            count,
            defaultValue_one: '{{count}} node will be drained and removed',
          })}
        >
          {t('The evicted pods need room elsewhere in the tenant. To make that room first, move capacity instead.')}
        </InlineAlert>
      )}
      {most === 0 && <EmptyingWarnings pool={pool} pools={state.pools} />}
      <Checks checks={withResult(supply, 'Warn')} />
    </FormDialog>
  );
}
