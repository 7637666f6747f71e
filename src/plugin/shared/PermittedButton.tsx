import { Button, type ButtonProps, Tooltip } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { type Access, describeLack, type Rights, usePermissions } from './cluster/permissions';
import { useT } from './i18n';

type Props = Omit<ButtonProps, 'ref'> & { access: Access | Rights };

/** Stays visible and focusable without a permission, and names the one to ask for. */
export function PermittedButton({ access, ...props }: Props): ReactNode {
  const t = useT();
  const { isAllowed, lack } = usePermissions(Array.isArray(access) ? access : [access]);
  const button = <Button {...props} isAriaDisabled={!isAllowed || props.isAriaDisabled} />;
  return lack ? <Tooltip content={describeLack(t, lack)}>{button}</Tooltip> : button;
}
