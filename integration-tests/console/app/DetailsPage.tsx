import type { K8sGroupVersionKind } from '@openshift-console/dynamic-plugin-sdk';
import { isHorizontalNavTab } from '@openshift-console/dynamic-plugin-sdk/lib/extensions/horizontal-nav-tabs';
import { isResourceDetailsPage } from '@openshift-console/dynamic-plugin-sdk/lib/extensions/pages';
import { useExtensions } from '@openshift/dynamic-plugin-sdk';
import { Alert } from '@patternfly/react-core';
import { createElement, type ReactNode } from 'react';
import { useParams } from 'react-router';
import { DocumentTitle, HorizontalNav, ListPageHeader, ResourceYAMLEditor, useK8sWatchResource } from '../sdk';
import { parseReference, referenceOf } from '../sdk/references';
import { ActionMenu } from './ActionMenu';
import { componentOf } from './code-refs';
import { type Listed, Status } from './Status';

interface Target {
  groupVersionKind: K8sGroupVersionKind;
  name: string;
  namespace?: string;
}

const YamlTab = ({ obj }: { obj?: object }): ReactNode => <ResourceYAMLEditor initialResource={obj} />;

const isFor = (target: Target, model: Partial<K8sGroupVersionKind>): boolean =>
  referenceOf(model) === referenceOf(target.groupVersionKind);

function GenericDetails(target: Target): ReactNode {
  const [object, loaded, error] = useK8sWatchResource<Listed>(target);
  const tabs = useExtensions(isHorizontalNavTab)
    .filter(({ properties }) => isFor(target, properties.model))
    .map(({ properties }) => ({ ...properties.page, component: componentOf(properties.component) }));
  if (error) return <Alert isInline variant="danger" title={(error as Error).message} />;
  if (!loaded) return null;
  return (
    <>
      <DocumentTitle>{target.name}</DocumentTitle>
      <ListPageHeader title={target.name}>
        <div>
          <Status object={object} />
        </div>
        <ActionMenu reference={referenceOf(target.groupVersionKind)} object={object} />
      </ListPageHeader>
      <HorizontalNav resource={object} pages={[{ href: '', name: 'YAML', component: YamlTab }, ...tabs]} />
    </>
  );
}

export function DetailsPage(): ReactNode {
  const { ns: namespace, plural = '', name = '' } = useParams();
  const target = { groupVersionKind: parseReference(plural), name, namespace };
  const own = useExtensions(isResourceDetailsPage).find(({ properties }) => isFor(target, properties.model));
  return own ? createElement(componentOf(own.properties.component), target) : <GenericDetails {...target} />;
}
