import { Alert } from '@patternfly/react-core';
import { Table, Tbody, Td, Th, Thead, Tr } from '@patternfly/react-table';
import type { ReactNode } from 'react';
import { useParams, useSearchParams } from 'react-router';
import { DocumentTitle, ListPageBody, ListPageHeader, NamespaceBar, ResourceLink, useK8sWatchResource } from '../sdk';
import { parseReference, referenceOf } from '../sdk/references';
import { ActionMenu } from './ActionMenu';
import { type Listed, Status } from './Status';

export function ListPage(): ReactNode {
  const { scope, plural = '' } = useParams();
  const groupVersionKind = parseReference(plural);
  const project = useSearchParams()[0].get('project') || undefined;
  const [objects, , error] = useK8sWatchResource<Listed[]>({ groupVersionKind, namespace: project, isList: true });
  const title = `${groupVersionKind.kind}s`;
  return (
    <>
      <DocumentTitle>{title}</DocumentTitle>
      {scope !== 'cluster' && <NamespaceBar />}
      <ListPageHeader title={title} />
      <ListPageBody>
        {error && <Alert isInline component="h2" variant="danger" title={(error as Error).message} />}
        <Table aria-label={title} variant="compact">
          <Thead>
            <Tr>
              <Th>Name</Th>
              <Th>Namespace</Th>
              <Th>Status</Th>
              <Th screenReaderText="Actions" />
            </Tr>
          </Thead>
          <Tbody>
            {objects.map((object) => {
              const { uid, name, namespace } = object.metadata;
              return (
                <Tr key={uid}>
                  <Td dataLabel="Name">
                    <ResourceLink groupVersionKind={groupVersionKind} name={name} namespace={namespace} />
                  </Td>
                  <Td dataLabel="Namespace">{namespace ?? '-'}</Td>
                  <Td dataLabel="Status">
                    <Status object={object} />
                  </Td>
                  <Td modifier="fitContent">
                    <ActionMenu reference={referenceOf(groupVersionKind)} object={object} />
                  </Td>
                </Tr>
              );
            })}
          </Tbody>
        </Table>
      </ListPageBody>
    </>
  );
}
