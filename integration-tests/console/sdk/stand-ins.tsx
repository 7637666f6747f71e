import type {
  HorizontalNavProps,
  K8sResourceCommon,
  ListPageHeaderProps,
  ResourceIconProps,
  ResourceLinkProps,
  TimestampProps,
} from '@openshift-console/dynamic-plugin-sdk';
import { useK8sWatchResource } from '@openshift-console/dynamic-plugin-sdk/lib/utils/k8s/hooks/useK8sWatchResource';
import { Content, Flex, FlexItem, List, ListItem, PageSection, TextInput, Title } from '@patternfly/react-core';
import { type ComponentType, type PropsWithChildren, type ReactNode, useEffect } from 'react';
import { useTranslation } from 'react-i18next';
import { Link, useLocation, useParams, useSearchParams } from 'react-router';
import { stringify } from 'yaml';
import type { Event } from '../../../src/api/upstream/kubernetes';
import { pathOf } from './references';

const ALL_NAMESPACES = '#ALL_NS#';

export function ResourceIcon({ groupVersionKind }: ResourceIconProps): ReactNode {
  const initials = groupVersionKind?.kind.replace(/[^A-Z]/g, '');
  return <span className="dev-kind" data-initials={initials} aria-hidden />;
}

export function ResourceLink(props: ResourceLinkProps): ReactNode {
  const { groupVersionKind, name = '', namespace, displayName = name, linkTo = true, className = '' } = props;
  return (
    <span className={`dev-resource ${className}`}>
      <ResourceIcon groupVersionKind={groupVersionKind} />
      {linkTo && groupVersionKind ? (
        <Link to={pathOf(groupVersionKind, name, namespace)}>{displayName}</Link>
      ) : (
        displayName
      )}
    </span>
  );
}

export function Timestamp({ timestamp }: TimestampProps): ReactNode {
  const { i18n } = useTranslation();
  if (!timestamp) return '-';
  return new Date(timestamp).toLocaleString(i18n.language, { dateStyle: 'medium', timeStyle: 'short' });
}

export function DocumentTitle({ children }: { children: string }): ReactNode {
  useEffect(() => void (document.title = `${children} · Development console`), [children]);
  return null;
}

export function ListPageHeader({ title, helpText, children }: ListPageHeaderProps): ReactNode {
  return (
    <PageSection>
      <Flex>
        <FlexItem grow={{ default: 'grow' }}>
          <Title headingLevel="h1">{title}</Title>
        </FlexItem>
        {children}
      </Flex>
      {helpText && <Content>{helpText}</Content>}
    </PageSection>
  );
}

export const ListPageBody = ({ children }: PropsWithChildren): ReactNode => <PageSection>{children}</PageSection>;

export function HorizontalNav({ pages, resource }: HorizontalNavProps): ReactNode {
  const { '*': href = '' } = useParams();
  const base = useLocation().pathname.replace(new RegExp(`/?${href}$`), '');
  const current = pages.find((page) => page.href === href) ?? pages[0];
  const Page = current?.component as ComponentType<{ obj?: K8sResourceCommon }> | undefined;
  return (
    <>
      <nav className="dev-tabs" aria-label="Tabs">
        {pages.map((page) => (
          <Link key={page.href} to={`${base}/${page.href}`} aria-current={page === current && 'page'}>
            {page.name}
          </Link>
        ))}
      </nav>
      {Page && <Page obj={resource} />}
    </>
  );
}

export function useActiveNamespace(): [string, (namespace: string) => void] {
  const [query, setQuery] = useSearchParams();
  return [query.get('project') || ALL_NAMESPACES, (project) => setQuery({ project })];
}

export function NamespaceBar(): ReactNode {
  const [, setNamespace] = useActiveNamespace();
  return (
    <PageSection>
      <TextInput
        aria-label="Project"
        placeholder="Type a project and press Enter"
        onKeyDown={({ key, currentTarget }) => key === 'Enter' && setNamespace(currentTarget.value.trim())}
      />
    </PageSection>
  );
}

/** Read-only here. */
export function ResourceYAMLEditor({ initialResource }: { initialResource: unknown }): ReactNode {
  return (
    <PageSection>
      <pre className="dev-yaml">{stringify(initialResource)}</pre>
    </PageSection>
  );
}

export function ResourceEventStream({ resource }: { resource: K8sResourceCommon }): ReactNode {
  const [events] = useK8sWatchResource<Event[]>({
    groupVersionKind: { version: 'v1', kind: 'Event' },
    isList: true,
    namespace: resource.metadata?.namespace,
    fieldSelector: `involvedObject.uid=${resource.metadata?.uid}`,
  });
  return (
    <PageSection>
      <List>
        {events.map(({ metadata, reason, message }) => (
          <ListItem key={metadata.uid}>
            {reason}: {message}
          </ListItem>
        ))}
      </List>
    </PageSection>
  );
}
