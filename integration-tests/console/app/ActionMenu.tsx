import type { Action, ExtensionHook, ResourceActionProvider } from '@openshift-console/dynamic-plugin-sdk';
import { isResourceActionProvider } from '@openshift-console/dynamic-plugin-sdk/lib/extensions/actions';
import { useResolvedExtensions } from '@openshift/dynamic-plugin-sdk';
import { Dropdown, DropdownItem, DropdownList, MenuToggle } from '@patternfly/react-core';
import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import type { KubeObject } from '../../../src/api/object';
import { useAccessReview } from '../sdk';
import { referenceOf } from '../sdk/references';

function Item({ action: { label, description, cta, disabled, accessReview } }: { action: Action }): ReactNode {
  const navigate = useNavigate();
  const [allowed] = useAccessReview(accessReview ?? {}, undefined, true);
  return (
    <DropdownItem
      description={description}
      isDisabled={disabled || (accessReview && !allowed)}
      onClick={() => (typeof cta === 'function' ? cta() : void navigate(cta.href))}
    >
      {label}
    </DropdownItem>
  );
}

function Items({ useActions, object }: { useActions: ExtensionHook<Action[]>; object: KubeObject }): ReactNode {
  const [actions] = useActions(object);
  return actions.map((action) => <Item key={action.id} action={action} />);
}

/** Shows only the plugin's actions. As in the real console, a provider first runs when the menu opens. */
export function ActionMenu({ reference, object }: { reference: string; object: KubeObject }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const [extensions] = useResolvedExtensions<ResourceActionProvider>(isResourceActionProvider);
  const providers = extensions.filter(({ properties }) => referenceOf(properties.model) === reference);
  if (providers.length === 0) return null;
  return (
    <Dropdown
      isOpen={isOpen}
      onOpenChange={setOpen}
      onSelect={() => setOpen(false)}
      popperProps={{ position: 'end' }}
      toggle={(ref) => (
        <MenuToggle
          ref={ref}
          aria-label={`Actions for ${object.metadata.name}`}
          isExpanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          Actions
        </MenuToggle>
      )}
    >
      <DropdownList>
        {providers.map(({ uid, properties }) => (
          <Items key={uid} useActions={properties.provider} object={object} />
        ))}
      </DropdownList>
    </Dropdown>
  );
}
