import { Bullseye, Spinner } from '@patternfly/react-core';
import { ExclamationCircleIcon, LockIcon, PluggedIcon } from '@patternfly/react-icons';
import type { ReactNode } from 'react';
import { GROUP } from '../../api/ours/labels';
import type { Watch } from './cluster/watch';
import { messageOf } from './cluster/write';
import { useT } from './i18n';
import { InlineAlert } from './InlineAlert';
import { Notice } from './Notice';

/** Shows its children once every watch has data. Until then it says what is wrong, and what to do. */
export function Loaded({ watches, children }: { watches: Watch<unknown>[]; children: ReactNode }): ReactNode {
  const t = useT();
  const find = (state: Watch<unknown>['state']): Watch<unknown> | undefined => watches.find((it) => it.state === state);

  const broken = find('notInstalled') ?? find('forbidden') ?? find('failed');
  if (broken) return <Unavailable watch={broken} />;
  if (find('loading')) {
    return (
      <Bullseye className="pf-v6-u-p-xl">
        <Spinner size="lg" aria-label={t('Loading')} aria-valuetext={t('Loading')} />
      </Bullseye>
    );
  }
  return (
    <>
      {find('stale') && (
        <InlineAlert variant="warning" className="pf-v6-u-mb-md" title={t('This may be out of date')}>
          {t('The connection to the cluster was lost. It is retried every 15 seconds; reload the page if this stays.')}
        </InlineAlert>
      )}
      {children}
    </>
  );
}

function Unavailable({ watch: { state, resource, error } }: { watch: Watch<unknown> }): ReactNode {
  const t = useT();
  const { kind, plural, apiVersion } = resource;
  if (state === 'notInstalled') {
    return (
      <Notice icon={PluggedIcon} title={t('This cluster has no {{kind}} API', { kind })}>
        {apiVersion.startsWith(GROUP)
          ? t('Install or upgrade the guest-drain Helm chart, then reload this page.')
          : t('Install the operator that provides {{apiVersion}}, then reload this page.', { apiVersion })}
      </Notice>
    );
  }
  if (state === 'forbidden') {
    return (
      <Notice icon={LockIcon} title={t('Restricted access')}>
        {t('Ask a cluster administrator for permission to list and watch {{plural}}.', { plural })}
      </Notice>
    );
  }
  return (
    <Notice icon={ExclamationCircleIcon} title={t('Could not load {{plural}}', { plural })}>
      <p>{messageOf(error)}</p>
      <p>{t('This is retried every 15 seconds.')}</p>
    </Notice>
  );
}
