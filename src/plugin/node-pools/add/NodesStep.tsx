import type { ReactNode } from 'react';
import { TextField } from '../../shared/forms/fields';
import { useT } from '../../shared/i18n';
import { bind, type StepProps } from './steps';

export function NodesStep(props: StepProps): ReactNode {
  const { form, state } = props;
  const t = useT();
  return (
    <>
      <TextField
        label={t('Labels')}
        {...bind(t, props, 'nodeLabels')}
        help={t('Put on each node. Give them as key=value, with commas between them.')}
      />
      <TextField
        label={t('Taints')}
        {...bind(t, props, 'taints')}
        help={
          form.isHybrid && form.provider === 'BareMetal'
            ? t('The default taint keeps routers on VMs. Pods must tolerate it to run on the servers.')
            : t('Put on each node. Give them as key=value:effect, with commas between them.')
        }
      />
      <TextField
        label={t('Release image')}
        {...bind(t, props, 'releaseImage')}
        placeholder={state.tenant.spec.release?.image}
        help={t("If empty, the control plane's release.")}
      />
    </>
  );
}
