import {
  Button,
  Flex,
  FlexItem,
  HelperText,
  HelperTextItem,
  Spinner,
  useWizardContext,
  WizardFooterWrapper,
} from '@patternfly/react-core';
import type { ReactNode } from 'react';
import type { Write } from '../../shared/cluster/useWrite';
import { WriteError } from '../../shared/forms/WriteError';
import { useT } from '../../shared/i18n';
import { Checks, withResult } from '../Checks';
import { PreflightError } from './PreflightError';
import type { Preflight } from './usePreflight';

function Verdict({ checks, error }: Preflight): ReactNode {
  const t = useT();
  if (error) return <HelperTextItem variant="warning">{t('The preflight is not available')}</HelperTextItem>;
  if (!checks) {
    return <HelperTextItem icon={<Spinner size="sm" aria-hidden />}>{t('Running the preflight')}</HelperTextItem>;
  }
  if (withResult(checks, 'Block').length > 0) {
    return <HelperTextItem variant="error">{t('The preflight blocks this pool')}</HelperTextItem>;
  }
  const count = withResult(checks, 'Warn').length;
  if (count === 0) return <HelperTextItem variant="success">{t('The preflight passed')}</HelperTextItem>;
  return (
    <HelperTextItem variant="warning">
      {t('The preflight passed with {{count}} warnings', {
        count,
        defaultValue_one: 'The preflight passed with {{count}} warning',
      })}
    </HelperTextItem>
  );
}

interface Props {
  /** Undefined while the form is too incomplete to check. */
  preflight?: Preflight;
  write: Write;
  onCreate?: () => void;
}

export function Footer({ preflight, write: { busy, error }, onCreate }: Props): ReactNode {
  const t = useT();
  const { steps, activeStep, goToNextStep, goToPrevStep, close } = useWizardContext();
  // Indexes start at 1.
  const next = steps[activeStep.index];
  // Here it cannot scroll out of sight. The last step lists them all.
  const [block] = withResult(preflight?.checks, 'Block');
  return (
    <WizardFooterWrapper>
      <Flex alignItems={{ default: 'alignItemsCenter' }} gap={{ default: 'gapMd' }} grow={{ default: 'grow' }}>
        <WriteError error={error} />
        {next && preflight?.error && <PreflightError error={preflight.error} />}
        {next && block && (
          <div className="pf-v6-u-w-100">
            <Checks checks={[block]} />
          </div>
        )}
        <Button variant="secondary" isDisabled={activeStep.index === 1 || busy} onClick={() => void goToPrevStep()}>
          {t('Back')}
        </Button>
        {next ? (
          <Button key="next" isDisabled={next.isDisabled} onClick={() => void goToNextStep()}>
            {t('Next')}
          </Button>
        ) : (
          <Button isDisabled={!onCreate} isLoading={busy} spinnerAriaValueText={t('Loading')} onClick={onCreate}>
            {t('Create')}
          </Button>
        )}
        <Button variant="link" isDisabled={busy} onClick={close}>
          {t('Cancel')}
        </Button>
        <FlexItem align={{ default: 'alignRight' }}>
          <HelperText isLiveRegion>{preflight && <Verdict {...preflight} />}</HelperText>
        </FlexItem>
      </Flex>
    </WizardFooterWrapper>
  );
}
