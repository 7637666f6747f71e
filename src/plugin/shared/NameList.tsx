import { List, ListItem } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { AndMore } from './AndMore';

export function NameList({ names, total }: { names: string[]; total?: number }): ReactNode {
  if (names.length === 0) return null;
  return (
    <>
      <List isPlain>
        {names.map((name) => (
          <ListItem key={name}>
            <code>{name}</code>
          </ListItem>
        ))}
      </List>
      <AndMore total={total} listed={names.length} />
    </>
  );
}
