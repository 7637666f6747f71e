import { Title } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import type { ServerChoice as Choice } from '../../api/ours/pools';
import { AndMore } from '../shared/AndMore';
import { useT } from '../shared/i18n';

/** The servers that a dry run would take. */
export function ServerChoice({ servers }: { servers: Choice | undefined }): ReactNode {
  const t = useT();
  if (!servers?.free) return null;
  const { needed, free, names } = servers;
  return (
    <div>
      <Title headingLevel="h3" size="md">
        {free > needed ? t('It takes any {{needed}} of these servers', { needed }) : t('It takes these servers')}
      </Title>
      <p>{names.join(', ')}</p>
      <AndMore total={free} listed={names.length} />
    </div>
  );
}
