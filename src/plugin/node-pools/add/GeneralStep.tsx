import { FormGroup, Label, Radio } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { type Provider, PROVIDERS } from '../../../api/ours/pool-reasons';
import { HybridNodePools } from '../../../api/ours/pools';
import { accessTo, describeLack, usePermission } from '../../shared/cluster/permissions';
import { TextField } from '../../shared/forms/fields';
import { type Translate, useT } from '../../shared/i18n';
import { useId } from '../../shared/useId';
import { CountField } from '../CountField';
import { parsePoolName } from '../input';
import { whyDetailsAreMissing } from '../MissingDetails';
import { nativeProviderOf } from '../pools';
import { providerLabel } from '../text/labels';
import type { TenantPools } from '../useTenantPools';
import { NODES, type PoolForm, withProvider } from './form';
import { bind, type StepProps } from './steps';

export const isNameTaken = ({ takenNames }: TenantPools, { name }: PoolForm): boolean =>
  takenNames.includes(parsePoolName(name) ?? '');

/** Why the provider that the tenant lacks cannot be chosen. */
function whyNotHybrid(t: Translate, state: TenantPools, isAllowed: boolean | undefined): string | undefined {
  const offer = state.report?.hybrid;
  if (!offer) return whyDetailsAreMissing(t, state) ?? t('Loading');
  const section = offer.provider === 'KubeVirt' ? 'pools.virtualMachines' : 'pools.bareMetal';
  if (!offer.enabled || offer.namespaces.length === 0) {
    return t('An administrator has to enable {{section}} in the guest-drain chart, and list its namespaces.', {
      section,
    });
  }
  return isAllowed === false ? describeLack(t, accessTo('create', HybridNodePools)) : undefined;
}

function describe(t: Translate, provider: Provider, isHybrid: boolean): string {
  if (provider === 'KubeVirt') {
    return isHybrid
      ? t('VMs on this cluster that join the tenant as Agents, on a network shared with its servers.')
      : t("KubeVirt VMs, the tenant's own platform.");
  }
  return isHybrid
    ? t("Servers from an Agent inventory, beside the tenant's VMs. HyperShift does not support this.")
    : t("Servers from the tenant's Agent inventory, its own platform.");
}

export function GeneralStep(props: StepProps): ReactNode {
  const { state, form, change } = props;
  const t = useT();
  const id = useId();
  const mayMix = usePermission(accessTo('create', HybridNodePools, state.tenant.metadata.namespace));
  const name = bind(t, props, 'name');
  return (
    <>
      <TextField
        isRequired
        autoFocus
        label={t('Name')}
        {...name}
        error={isNameTaken(state, form) ? t('A pool in this namespace already has this name.') : name.error}
      />
      <FormGroup role="radiogroup" fieldId={id} label={t('Provider')} isStack>
        {PROVIDERS.map((provider) => {
          const isHybrid = provider !== nativeProviderOf(state.tenant);
          const obstacle = isHybrid ? whyNotHybrid(t, state, mayMix) : undefined;
          return (
            <Radio
              key={provider}
              id={`${id}-${provider}`}
              name={id}
              label={
                <>
                  {providerLabel(t, provider)}{' '}
                  {isHybrid && provider === 'BareMetal' && (
                    <Label isCompact color="orange">
                      {t('Experimental')}
                    </Label>
                  )}
                </>
              }
              description={obstacle ?? describe(t, provider, isHybrid)}
              isDisabled={obstacle !== undefined}
              isChecked={form.provider === provider}
              onChange={() => change(withProvider(state, form, provider))}
            />
          );
        })}
      </FormGroup>
      <CountField
        label={t('Nodes')}
        range={NODES}
        value={form.nodes}
        onChange={(nodes) => change({ nodes })}
        help={t('You can scale the pool, or have it autoscale, once it exists.')}
      />
    </>
  );
}
