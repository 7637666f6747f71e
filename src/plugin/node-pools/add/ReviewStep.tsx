import { ExpandableSection, Skeleton, Title } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import type { HostedCluster } from '../../../api/upstream/hypershift';
import { Facts } from '../../shared/Facts';
import { formatLabels } from '../../shared/forms/labels';
import { YamlPreview } from '../../shared/forms/YamlPreview';
import { useT } from '../../shared/i18n';
import { Checks } from '../Checks';
import { formatTaint } from '../input';
import { ServerChoice } from '../ServerChoice';
import { providerLabel } from '../text/labels';
import type { Settings } from './form';
import { manifestOf } from './manifest';
import { PreflightError } from './PreflightError';
import type { Preflight } from './usePreflight';

interface Props {
  tenant: HostedCluster;
  settings: Settings;
  preflight: Preflight;
}

export function ReviewStep({ tenant, settings, preflight: { checks, servers, error } }: Props): ReactNode {
  const t = useT();
  const { provider, cores, memory, diskSize, storageClass, network } = settings;
  const selector = formatLabels(settings.selector);
  const machines: [string, ReactNode][] =
    provider === 'KubeVirt'
      ? [
          [
            t('Node size'),
            t('{{count}} cores, {{memory}} memory, {{diskSize}} disk', {
              count: cores,
              memory,
              diskSize,
              defaultValue_one: '{{count}} core, {{memory}} memory, {{diskSize}} disk',
            }),
          ],
          [t('Network'), network || t('Pod network')],
          [t('Storage class'), storageClass || t("The cluster's default")],
          [t('Host selector'), selector],
        ]
      : [
          [t('Agent namespace'), settings.namespace],
          [t('Server selector'), selector || t('Any free server')],
        ];
  return (
    <>
      <Facts
        facts={[
          [t('Name'), settings.name],
          [t('Provider'), providerLabel(t, provider)],
          [t('Nodes'), settings.nodes],
          ...machines,
          [t('Labels'), formatLabels(settings.nodeLabels)],
          [t('Taints'), settings.taints.map(formatTaint).join(', ')],
          [t('Release image'), settings.releaseImage],
        ]}
      />
      <ServerChoice servers={servers} />
      <ExpandableSection toggleText={t('YAML for Git')}>
        <YamlPreview objects={[manifestOf(tenant, settings)]} />
      </ExpandableSection>
      <Title headingLevel="h2" size="md">
        {t('Preflight')}
      </Title>
      {error && <PreflightError error={error} />}
      {checks ? <Checks checks={checks} /> : !error && <Skeleton height="7rem" screenreaderText={t('Loading')} />}
    </>
  );
}
