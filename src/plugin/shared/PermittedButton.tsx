import { Button, type ButtonProps, Tooltip } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { type Access, type Rights, usePermissions } from './cluster/permissions';

type Props = Omit<ButtonProps, 'ref'> & { access: Access | Rights };

/** Stays visible and focusable without a permission, and names the one to ask for. */
export function PermittedButton({ access, ...props }: Props): ReactNode {
  const { isAllowed, whyNot } = usePermissions(access);
  const button = <Button {...props} isAriaDisabled={!isAllowed || props.isAriaDisabled} />;
  return whyNot ? <Tooltip content={whyNot}>{button}</Tooltip> : button;
}
