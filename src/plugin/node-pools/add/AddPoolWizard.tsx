import { Form, Modal, Wizard, WizardHeader, WizardStep } from '@patternfly/react-core';
import { type PropsWithChildren, type ReactNode, useState } from 'react';
import type { HostedCluster } from '../../../api/upstream/hypershift';
import { useWrite } from '../../shared/cluster/useWrite';
import { create } from '../../shared/cluster/write';
import { ControllerAlert } from '../../shared/ControllerAlert';
import type { DialogProps } from '../../shared/forms/FormDialog';
import { useCloseOnNavigation } from '../../shared/forms/useCloseOnNavigation';
import { useT } from '../../shared/i18n';
import { useId } from '../../shared/useId';
import { withResult } from '../Checks';
import { parsePoolName } from '../input';
import { nativeProviderOf } from '../pools';
import { useTenantPools } from '../useTenantPools';
import { Footer } from './Footer';
import { initialForm, isValid, type PoolForm, settingsOf, STEP_FIELDS } from './form';
import { GeneralStep, isNameTaken } from './GeneralStep';
import { manifestOf, resourceFor } from './manifest';
import { NodesStep } from './NodesStep';
import { ReviewStep } from './ReviewStep';
import { ServersStep } from './ServersStep';
import type { StepProps } from './steps';
import { useInventory } from './useInventory';
import { usePreflight } from './usePreflight';
import { VirtualMachinesStep } from './VirtualMachinesStep';

const StepForm = ({ children }: PropsWithChildren): ReactNode => (
  <Form onSubmit={(event) => event.preventDefault()}>{children}</Form>
);

export default function AddPoolWizard({ tenant, closeOverlay }: DialogProps & { tenant: HostedCluster }): ReactNode {
  const t = useT();
  const id = useId();
  const state = useTenantPools(tenant);
  const [edited, setForm] = useState<PoolForm>();
  const form = edited ?? initialForm(state, nativeProviderOf(tenant) ?? 'KubeVirt');
  const inventory = useInventory(tenant, form);
  // The preflight does not wait for a name, so that a provider that cannot work says so as soon as it is chosen.
  const settings = settingsOf({ ...form, name: parsePoolName(form.name) ?? 'unnamed' });
  const preflight = usePreflight(state, settings, inventory);
  const write = useWrite(closeOverlay);
  useCloseOnNavigation(closeOverlay);

  const step: StepProps = { state, inventory, form, change: (changes) => setForm({ ...form, ...changes }) };
  const isDone = (name: keyof typeof STEP_FIELDS): boolean => STEP_FIELDS[name].every((field) => isValid(form, field));
  // The watch may show the new pool before the request has returned.
  const isNamed = isDone('general') && (write.busy || !isNameTaken(state, form));
  const blocks = withResult(preflight.checks, 'Block');
  const canCreate = isNamed && (preflight.checks ? blocks.length === 0 : preflight.error !== undefined);
  const onCreate =
    settings && canCreate
      ? () => write.run(() => create(resourceFor(settings), manifestOf(tenant, settings)))
      : undefined;
  // Closing in mid-request would hide its failure.
  const close = (): void => (write.busy ? undefined : closeOverlay());

  return (
    <Modal isOpen variant="large" position="top" aria-labelledby={id} onEscapePress={close}>
      <Wizard
        height="50rem"
        navAriaLabel={t('Steps')}
        shouldFocusContent
        onClose={close}
        header={
          <WizardHeader
            titleId={id}
            title={t('Add a NodePool to {{tenant}}', { tenant: tenant.metadata.name })}
            closeButtonAriaLabel={t('Close')}
            onClose={close}
          />
        }
        footer={
          <Footer
            preflight={settings && (isNamed || blocks.length > 0) ? preflight : undefined}
            write={write}
            onCreate={onCreate}
          />
        }
      >
        <WizardStep id={`${id}-general`} name={t('General')}>
          <StepForm>
            <GeneralStep {...step} />
          </StepForm>
        </WizardStep>
        <WizardStep id={`${id}-machines`} name={t('Machines')} isDisabled={!isNamed}>
          <StepForm>
            {form.provider === 'KubeVirt' ? <VirtualMachinesStep {...step} /> : <ServersStep {...step} />}
          </StepForm>
        </WizardStep>
        <WizardStep id={`${id}-nodes`} name={t('Node settings')} isDisabled={!isNamed || !isDone('machines')}>
          <StepForm>
            <NodesStep {...step} />
          </StepForm>
        </WizardStep>
        <WizardStep id={`${id}-review`} name={t('Review')} isDisabled={!isNamed || !settings}>
          <StepForm>
            {form.isHybrid && <ControllerAlert />}
            {settings && <ReviewStep tenant={tenant} settings={settings} preflight={preflight} />}
          </StepForm>
        </WizardStep>
      </Wizard>
    </Modal>
  );
}
