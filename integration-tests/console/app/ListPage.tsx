import { Alert } from '@patternfly/react-core';
import { Table, Tbody, Td, Th, Thead, Tr } from '@patternfly/react-table';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { DocumentTitle, ListPageBody, ListPageHeader, ResourceLink, useK8sWatchResource } from '../sdk';
import { parseReference, referenceOf } from '../sdk/references';
import { ActionMenu } from './ActionMenu';
import { type Listed, Status } from './Status';

export function ListPage(): ReactNode {
  const { plural = '' } = useParams();
  const groupVersionKind = parseReference(plural);
  const [objects, , error] = useK8sWatchResource<Listed[]>({ groupVersionKind, isList: true });
  const title = `${groupVersionKind.kind}s`;
  return (
    <>
      <DocumentTitle>{title}</DocumentTitle>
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
                  <Td>
                    <ResourceLink groupVersionKind={groupVersionKind} name={name} namespace={namespace} />
                  </Td>
                  <Td>{namespace ?? '-'}</Td>
                  <Td>
                    <Status object={object} />
                  </Td>
                  <Td modifier="fitContent" hasAction>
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
