import { Label, LabelGroup, Skeleton, Title } from '@patternfly/react-core';
import { PlusIcon } from '@patternfly/react-icons';
import type { ReactNode } from 'react';
import type { Agent } from '../../../api/upstream/agents';
import {
  capacityOfAgent,
  freeAgents,
  gpusOf,
  serverNameOf as nameOf,
  serverSelector,
} from '../../../core/pools/agents';
import { groupBy } from '../../../core/objects/group-by';
import { TextField } from '../../shared/forms/fields';
import { formatLabels, parseLabels } from '../../shared/forms/labels';
import { useT } from '../../shared/i18n';
import { InlineAlert } from '../../shared/InlineAlert';
import { PagedTable } from '../../shared/PagedTable';
import { formatAmount } from '../text/labels';
import { NamespaceField } from './NamespaceField';
import { whyUnlisted } from './Picker';
import { bind, type StepProps } from './steps';

const MAX_SUGGESTIONS = 8;

/** The labels that tell these servers apart, the commonest first. */
function narrowingLabels(servers: Agent[]): string[] {
  const labels = servers.flatMap(({ metadata }) =>
    Object.entries(metadata.labels ?? {}).map(([key, value]) => formatLabels({ [key]: value })),
  );
  return groupBy(labels, String)
    .filter(([, holders]) => holders.length < servers.length)
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MAX_SUGGESTIONS)
    .map(([label]) => label);
}

function FreeServers({ servers }: { servers: Agent[] }): ReactNode {
  const t = useT();
  const count = servers.length;
  const title = t('{{count}} free servers match', { count, defaultValue_one: '{{count}} free server matches' });
  const amount = (server: Agent, resource: 'cpu' | 'memory'): number => capacityOfAgent(server)?.[resource] ?? 0;
  const describeGpus = (server: Agent): string =>
    groupBy(gpusOf(server), String)
      .map(([model, all]) => `${all.length} × ${model}`)
      .join(', ');
  return (
    <div>
      <Title headingLevel="h2" size="md" aria-live="polite">
        {title}
      </Title>
      <PagedTable
        label={t('Free servers')}
        rows={servers}
        keyOf={({ metadata }) => metadata.uid}
        empty={t('A server is free when its Agent is approved, connected, valid and in no pool.')}
        columns={[
          { title: t('Server'), cell: nameOf, sortBy: nameOf },
          { title: t('Model'), cell: ({ status }) => status?.inventory?.systemVendor?.productName ?? '-' },
          { title: t('CPU'), cell: (server) => formatAmount(t, 'cpu', amount(server, 'cpu')) },
          { title: t('Memory'), cell: (server) => formatAmount(t, 'memory', amount(server, 'memory')) },
          { title: t('GPU'), cell: (server) => describeGpus(server) || '-', sortBy: (server) => gpusOf(server).length },
        ]}
      />
    </div>
  );
}

export function ServersStep(props: StepProps): ReactNode {
  const { form, change, inventory } = props;
  const t = useT();
  const matchLabels = parseLabels(form.selector);
  const servers = freeAgents(inventory.agents.data, serverSelector({ matchLabels })).sort((a, b) =>
    nameOf(a).localeCompare(nameOf(b), 'en', { numeric: true }),
  );
  const suggestions = matchLabels ? narrowingLabels(servers) : [];
  const reason = whyUnlisted(t, inventory.agents);
  return (
    <>
      <NamespaceField {...props} label={t('Agent namespace')} help={t("Where the servers' Agents are.")} />
      <TextField
        label={t('Server selector')}
        {...bind(t, props, 'selector')}
        help={t('The pool takes any free server whose Agent has these labels, given as key=value.')}
      />
      {suggestions.length > 0 && (
        <LabelGroup aria-label={t('Labels to narrow by')} numLabels={MAX_SUGGESTIONS}>
          {suggestions.map((label) => (
            <Label
              key={label}
              variant="outline"
              icon={<PlusIcon />}
              onClick={() => change({ selector: formatLabels({ ...matchLabels, ...parseLabels(label) }) })}
            >
              {label}
            </Label>
          ))}
        </LabelGroup>
      )}
      {reason && <InlineAlert isPlain variant="info" title={reason} />}
      {inventory.agents.state === 'loading' ? (
        <Skeleton height="7rem" screenreaderText={t('Loading')} />
      ) : (
        !reason && matchLabels && <FreeServers servers={servers} />
      )}
    </>
  );
}
