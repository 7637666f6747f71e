import {
  DocumentTitle,
  HorizontalNav,
  type NavPage,
  ResourceEventStream,
  ResourceIcon,
  ResourceYAMLEditor,
} from '@openshift-console/dynamic-plugin-sdk';
import { Breadcrumb, BreadcrumbItem, Flex, PageBreadcrumb, PageSection, Title } from '@patternfly/react-core';
import { SearchIcon } from '@patternfly/react-icons';
import { type ComponentType, type ReactNode, Suspense, useMemo } from 'react';
import type { KubeObject, Resource } from '../../api/object';
import { groupVersionKindOf } from './cluster/models';
import { useObject } from './cluster/watch';
import { useT } from './i18n';
import { Loaded } from './Loaded';
import { Notice } from './Notice';
import { Link, useParams } from './router';

interface Props<T extends KubeObject> {
  resource: Resource<T>;
  /** The list that this object belongs to. */
  parentPath: string;
  details: ComponentType<{ obj: T }>;
  /** Why the object may be gone. */
  whenMissing: string;
}

const Yaml = ({ obj }: { obj: KubeObject }): ReactNode => (
  <Suspense fallback={null}>
    <ResourceYAMLEditor initialResource={obj} />
  </Suspense>
);

const Events = ({ obj }: { obj: KubeObject }): ReactNode => <ResourceEventStream resource={obj} />;

/** The details page of one of our kinds, for the object that the address names. */
export function ObjectPage<T extends KubeObject>({ resource, parentPath, details, whenMissing }: Props<T>): ReactNode {
  const t = useT();
  const { ns: namespace, name = '' } = useParams();
  const watch = useObject(resource, { namespace, name });
  const pages = useMemo(
    () =>
      [
        { href: '', name: t('Details'), component: details },
        { href: 'yaml', name: t('YAML'), component: Yaml },
        { href: 'events', name: t('Events'), component: Events },
      ] as NavPage[],
    [t, details],
  );
  return (
    <>
      <DocumentTitle>{name}</DocumentTitle>
      <PageBreadcrumb>
        <Breadcrumb>
          <BreadcrumbItem>
            <Link to={parentPath}>{t('Guest drain')}</Link>
          </BreadcrumbItem>
          <BreadcrumbItem isActive>{t('{{kind}} details', { kind: resource.kind })}</BreadcrumbItem>
        </Breadcrumb>
      </PageBreadcrumb>
      <PageSection>
        <Title headingLevel="h1">
          <Flex component="span" alignItems={{ default: 'alignItemsCenter' }} gap={{ default: 'gapXs' }}>
            <ResourceIcon groupVersionKind={groupVersionKindOf(resource)} className="co-m-resource-icon--lg" />
            {name}
          </Flex>
        </Title>
      </PageSection>
      <Loaded watches={[watch]}>
        {watch.data ? (
          <HorizontalNav resource={watch.data} pages={pages} />
        ) : (
          <Notice icon={SearchIcon} title={t('Not found')}>
            {whenMissing}
          </Notice>
        )}
      </Loaded>
    </>
  );
}
