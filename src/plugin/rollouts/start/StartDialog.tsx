import { type ReactNode, useState } from 'react';
import { HostRollouts, type RolloutSpec } from '../../../api/ours/rollouts';
import { Nodes } from '../../../api/upstream/kubernetes';
import { parseCountOrPercentage, parseLength } from '../../../core/objects/input';
import { EndWhenField } from '../../maintenance/EndWhenField';
import { MaintainDialog } from '../../maintenance/MaintainDialog';
import { useDryRun } from '../../shared/cluster/useDryRun';
import { useList } from '../../shared/cluster/watch';
import { TextField } from '../../shared/forms/fields';
import type { DialogProps } from '../../shared/forms/FormDialog';
import { Preview } from '../../shared/forms/Preview';
import { useT } from '../../shared/i18n';
import { InlineAlert } from '../../shared/InlineAlert';
import { RolloutPlan } from '../RolloutPlan';
import { rightsTo } from '../rollouts';
import { type FormProps, newForm, specOf } from './form';
import { HostChoice } from './HostChoice';
import { WindowFields } from './WindowFields';

function RolloutPreview({ spec }: { spec: Partial<RolloutSpec> }): ReactNode {
  const { plan, error } = useDryRun(HostRollouts, spec);
  return (
    <Preview plan={plan} error={error}>
      {plan && <RolloutPlan rollout={plan} />}
    </Preview>
  );
}

/** `host` is ticked to begin with. Without one, the rollout is of every host. */
export default function StartDialog({ host, closeOverlay }: DialogProps & { host?: string }): ReactNode {
  const t = useT();
  const hosts = useList(Nodes);
  const [form, setForm] = useState(() => newForm(host));
  const onChange: FormProps['onChange'] = (change) => setForm({ ...form, ...change });
  const spec = specOf(form, hosts.data);
  return (
    <MaintainDialog
      resource={HostRollouts}
      target={{ name: 'rollout' }}
      spec={spec ?? {}}
      access={rightsTo('create')}
      title={t('Maintain hosts in turn')}
      description={t('Each host is emptied and handed over to you. The next starts when that one is back.')}
      submitLabel={t('Start rollout')}
      canStart={spec !== undefined}
      closeOverlay={closeOverlay}
      leadingFields={<HostChoice form={form} onChange={onChange} hosts={hosts} />}
      fields={
        <>
          <TextField
            label={t('Hosts out at once')}
            value={form.maxConcurrent}
            onChange={(maxConcurrent) => onChange({ maxConcurrent })}
            help={t('Hosts that are down or closed for another reason count too.')}
            error={
              parseCountOrPercentage(form.maxConcurrent)
                ? undefined
                : t('Enter a count of at least 1, or a percentage from 1% to 100%.')
            }
          />
          <EndWhenField
            label={t("Each host's maintenance ends")}
            value={form.endWhen}
            onChange={(endWhen) => onChange({ endWhen })}
          />
        </>
      }
      moreFields={
        <TextField
          label={t('Put a blocked host last after')}
          placeholder={t('Never')}
          value={form.skipBlockedAfter}
          onChange={(skipBlockedAfter) => onChange({ skipBlockedAfter })}
          error={
            !form.skipBlockedAfter.trim() || parseLength(form.skipBlockedAfter)
              ? undefined
              : t('Enter a duration with units, such as 90s or 1h30m.')
          }
        />
      }
    >
      {(notBefore) => (
        <>
          <WindowFields form={form} onChange={onChange} />
          {spec ? (
            <RolloutPreview spec={{ ...spec, notBefore }} />
          ) : (
            <InlineAlert title={t('Choose hosts, and correct any field in red, to see what will happen')} />
          )}
        </>
      )}
    </MaintainDialog>
  );
}
