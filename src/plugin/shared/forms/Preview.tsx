import { Flex, HelperText, HelperTextItem, Skeleton, Stack, Title } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import type { DryRun } from '../cluster/useDryRun';
import { useT } from '../i18n';
import { InlineAlert } from '../InlineAlert';
import { formatDuration, useNow } from '../time';

interface Planned {
  status?: { phase?: string; observedAt?: string };
}

/** The controller checks a plan every 30 seconds, unless it covers many large tenants. */
const STALE_MS = 75_000;

function Age({ observedAt }: { observedAt: string }): ReactNode {
  const t = useT();
  const ms = useNow() - Date.parse(observedAt);
  const age = formatDuration(t, ms);
  return (
    <HelperText>
      {ms < STALE_MS ? (
        <HelperTextItem>{t('Live preview, checked {{age}} ago', { age })}</HelperTextItem>
      ) : (
        <HelperTextItem variant="warning">
          {t('Last checked {{age}} ago, so this may be out of date.', { age })}
        </HelperTextItem>
      )}
    </HelperText>
  );
}

/** Frames a dry run's plan: how old it is, or why there is none. */
export function Preview({ plan, error, children }: DryRun<Planned> & { children: ReactNode }): ReactNode {
  const t = useT();
  const observedAt = plan?.status?.observedAt;
  return (
    <Stack hasGutter component="section">
      <Flex justifyContent={{ default: 'justifyContentSpaceBetween' }} alignItems={{ default: 'alignItemsBaseline' }}>
        <Title headingLevel="h2" size="md">
          {t('What will happen')}
        </Title>
        {observedAt && <Age observedAt={observedAt} />}
      </Flex>
      {error && (
        <InlineAlert variant="warning" title={t('The preview is not available')}>
          {error}
        </InlineAlert>
      )}
      {plan ? children : !error && <Skeleton height="7rem" screenreaderText={t('Loading')} />}
    </Stack>
  );
}
