import type { Patch } from '@openshift-console/dynamic-plugin-sdk';
import { FormGroup, Radio } from '@patternfly/react-core';
import { type ReactNode, useState } from 'react';
import { NodePools } from '../../../api/upstream/hypershift';
import { parseCount, type Range } from '../../../core/objects/input';
import { patch } from '../../shared/cluster/write';
import { type DialogProps, FormDialog } from '../../shared/forms/FormDialog';
import { useT } from '../../shared/i18n';
import { InlineAlert } from '../../shared/InlineAlert';
import { useId } from '../../shared/useId';
import { CountField } from '../CountField';
import { type CreatedPool, desiredNodesOf } from '../pools';

const REPLICAS: Range = [0, 2000];
/** HyperShift cannot autoscale these platforms from zero. */
const BOUNDS: Range = [1, 2000];

/** The two fields exclude each other. Adding the other one first makes its removal valid whether or not it is set. */
const switchTo = (field: string, value: unknown, other: string): Patch[] => [
  { op: 'add', path: `/spec/${field}`, value },
  { op: 'add', path: `/spec/${other}`, value: 0 },
  { op: 'remove', path: `/spec/${other}` },
];

export function ScaleDialog(props: DialogProps & { pool: CreatedPool; autoscale: boolean }): ReactNode {
  const { pool, closeOverlay } = props;
  const t = useT();
  const id = useId();
  const current = desiredNodesOf(pool);
  const bounds = pool.nodePool.spec.autoScaling ?? { min: Math.max(1, current), max: Math.max(1, current) + 1 };
  const [autoscale, setAutoscale] = useState(props.autoscale);
  const [typedReplicas, setReplicas] = useState(String(current));
  const [typedMin, setMin] = useState(String(bounds.min));
  const [typedMax, setMax] = useState(String(bounds.max));

  const replicas = parseCount(typedReplicas, REPLICAS);
  const [min = NaN, max = NaN] = [typedMin, typedMax].map((text) => parseCount(text, BOUNDS));
  const count = current - (autoscale ? max : (replicas ?? current));
  const operations = autoscale
    ? switchTo('autoScaling', { min, max }, 'replicas')
    : switchTo('replicas', replicas, 'autoScaling');
  return (
    <FormDialog
      title={t('Scale {{name}}', { name: pool.name })}
      submitLabel={t('Save')}
      canSubmit={autoscale ? min <= max : replicas !== undefined}
      onSubmit={() => patch(NodePools, pool.nodePool, operations)}
      closeOverlay={closeOverlay}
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
    </FormDialog>
  );
}
