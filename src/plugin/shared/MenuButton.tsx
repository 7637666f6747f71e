import { Dropdown, DropdownList, MenuToggle, type MenuToggleProps } from '@patternfly/react-core';
import { type ReactNode, useState } from 'react';

interface Props extends Pick<MenuToggleProps, 'variant' | 'size' | 'icon' | 'isDisabled' | 'aria-label'> {
  label?: string;
  /** The menu's items. */
  children: ReactNode;
}

export function MenuButton({ label, children, ...toggle }: Props): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <Dropdown
      isOpen={isOpen}
      onOpenChange={setOpen}
      onSelect={() => setOpen(false)}
      shouldFocusToggleOnSelect
      // Without a width of its own, the menu is squeezed into that of a table's cell.
      popperProps={{ position: 'end', appendTo: 'inline', width: 'max-content' }}
      toggle={(ref) => (
        <MenuToggle ref={ref} isExpanded={isOpen} onClick={() => setOpen(!isOpen)} {...toggle}>
          {label}
        </MenuToggle>
      )}
    >
      <DropdownList>{children}</DropdownList>
    </Dropdown>
  );
}
