import { Button, type ButtonProps, Tooltip } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { useT } from './i18n';
import { type Access, describeLack, usePermission } from './permissions';

/** Stays visible and focusable without the permission, and names the one to ask for. */
export function PermittedButton({ access, ...props }: Omit<ButtonProps, 'ref'> & { access: Access }): ReactNode {
  const t = useT();
  const allowed = usePermission(access);
  const button = <Button {...props} isAriaDisabled={!allowed || props.isAriaDisabled} />;
  return allowed === false ? <Tooltip content={describeLack(t, access)}>{button}</Tooltip> : button;
}
