import { List, ListItem } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { useT } from '../shared/i18n';

/** A status lists only the first few of many, so `total` may be more than there are names. */
export function NameList({ names, total = 0 }: { names: string[]; total?: number }): ReactNode {
  const t = useT();
  const count = total - names.length;
  if (names.length === 0) return null;
  return (
    <List isPlain>
      {names.map((name) => (
        <ListItem key={name}>
          <code>{name}</code>
        </ListItem>
      ))}
      {count > 0 && <ListItem>{t('and {{count}} more', { count, defaultValue_one: 'and {{count}} more' })}</ListItem>}
    </List>
  );
}
