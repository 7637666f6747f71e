import { Radio, Stack } from '@patternfly/react-core';
import { type ReactNode, useState } from 'react';
import type { HostedCluster } from '../../../api/upstream/hypershift';
import { nodeChecks, readinessChecks, versionIn } from '../../../core/pools/preflight';
import { TextField } from '../../shared/forms/fields';
import { type DialogProps, FormDialog } from '../../shared/forms/FormDialog';
import { useT } from '../../shared/i18n';
import { InlineAlert } from '../../shared/InlineAlert';
import { useId } from '../../shared/useId';
import { Checks, withResult } from '../Checks';
import { parseImage } from '../input';
import type { CreatedPool } from '../pools';
import { usePoolSubject } from './usePoolSubject';

function isOlder(release: string | undefined, running: string | undefined): boolean {
  const [wanted, present] = [versionIn(release), versionIn(running)];
  return (wanted?.map((part, index) => part - (present?.[index] ?? 0)).find(Boolean) ?? 0) < 0;
}

export function UpgradeDialog(props: DialogProps & { pool: CreatedPool; tenant: HostedCluster }): ReactNode {
  const { tenant, closeOverlay } = props;
  const { subject, pool } = usePoolSubject(tenant, props.pool);
  const t = useT();
  const id = useId();
  const { spec, status } = pool.nodePool;
  const { version, image: controlPlaneImage = tenant.spec.release?.image } = tenant.status?.version?.desired ?? {};
  const [isCustom, setCustom] = useState(false);
  const [typed, setTyped] = useState('');

  const image = isCustom ? parseImage(typed) : controlPlaneImage;
  const isCurrent = image === spec.release?.image;
  const checks = withResult(
    [
      ...readinessChecks(tenant, Date.now()).filter((check) => check.id === 'TenantSettled'),
      ...(isCustom ? nodeChecks({ releaseImage: image }, tenant) : []),
    ],
    'Block',
    'Warn',
    'Unknown',
  );
  return (
    <FormDialog
      title={t('Upgrade {{name}}', { name: pool.name })}
      description={
        spec.management?.upgradeType === 'InPlace'
          ? t('Each node in turn is drained, updated and restarted.')
          : t('Each node in turn is drained and replaced by a new one.')
      }
      submitLabel={t('Upgrade')}
      canSubmit={image !== undefined && !isCurrent && withResult(checks, 'Block').length === 0}
      subject={subject}
      onSubmit={() => subject.patch([{ op: 'add', path: '/spec/release/image', value: image }])}
      closeOverlay={closeOverlay}
    >
      {status?.version && <p>{t('Current version: {{version}}', { version: status.version })}</p>}
      <Stack hasGutter role="radiogroup" aria-label={t('Release')} className="pf-v6-u-h-auto">
        <Radio
          id={`${id}-same`}
          name={id}
          label={
            version ? t("The control plane's release, {{version}}", { version }) : t("The control plane's release")
          }
          description={<span className="pf-v6-u-text-break-word">{controlPlaneImage}</span>}
          isChecked={!isCustom}
          onChange={() => setCustom(false)}
        />
        <Radio
          id={`${id}-other`}
          name={id}
          label={t('Another release')}
          isChecked={isCustom}
          onChange={() => setCustom(true)}
        />
      </Stack>
      {isCustom && (
        <TextField
          isRequired
          label={t('Release image')}
          value={typed}
          onChange={setTyped}
          error={
            typed.trim() && !image
              ? t(
                  'Enter a registry, a repository and a tag or digest, as in registry.example/ocp-release:4.22.3-multi.',
                )
              : undefined
          }
        />
      )}
      {isCurrent && (
        <InlineAlert variant="info" title={t('The pool already has this release')}>
          {t('A pool cannot be newer than its control plane, so upgrade the HostedCluster first.')}
        </InlineAlert>
      )}
      {!isCurrent && isOlder(isCustom ? image : version, status?.version) && (
        <InlineAlert variant="warning" title={t('This release is older than the current one')}>
          {t('OpenShift does not support downgrades, and HyperShift may reject this one.')}
        </InlineAlert>
      )}
      <Checks checks={checks} />
    </FormDialog>
  );
}
