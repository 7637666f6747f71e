import { Checkbox, FormGroup, Radio } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import type { Node } from '../../../api/upstream/kubernetes';
import type { Watch } from '../../shared/cluster/watch';
import { TextField } from '../../shared/forms/fields';
import { useT } from '../../shared/i18n';
import { Loaded } from '../../shared/Loaded';
import { compareNames } from '../../shared/order';
import { useId } from '../../shared/useId';
import { type FormProps, HOSTNAME_LABEL, type RolloutForm, selectorOf, toggled } from './form';
import '../rollouts.css';

export function HostChoice({ form, onChange, hosts }: FormProps & { hosts: Watch<Node[]> }): ReactNode {
  const t = useT();
  const id = useId();
  const scopes: [RolloutForm['scope'], string][] = [
    ['all', t('Every host')],
    ['labels', t('Hosts with labels')],
    ['chosen', t('Chosen hosts')],
  ];
  const isWrong = !selectorOf(form, hosts.data);
  return (
    <>
      <FormGroup role="radiogroup" isInline fieldId={id} label={t('Hosts')}>
        {scopes.map(([scope, label]) => (
          <Radio
            key={scope}
            id={`${id}-${scope}`}
            name={id}
            label={label}
            isChecked={form.scope === scope}
            onChange={() => onChange({ scope })}
          />
        ))}
      </FormGroup>
      {form.scope === 'labels' && (
        <TextField
          label={t('Labels')}
          isRequired
          placeholder="rack=r1"
          value={form.labels}
          onChange={(labels) => onChange({ labels })}
          error={form.labels && isWrong ? t('Enter labels as key=value, separated by commas.') : undefined}
        />
      )}
      {form.scope === 'chosen' && (
        <Loaded watches={[hosts]}>
          <div className="guest-drain-rollout__choices" role="group" aria-label={t('Chosen hosts')}>
            {hosts.data
              .map(({ metadata }) => metadata)
              .sort((a, b) => compareNames(a.name, b.name))
              .map(({ name, labels }) => (
                <Checkbox
                  key={name}
                  id={`${id}-host-${name}`}
                  label={name}
                  isChecked={form.chosen.includes(name)}
                  isDisabled={!labels?.[HOSTNAME_LABEL]}
                  onChange={() => onChange({ chosen: toggled(form.chosen, name) })}
                />
              ))}
          </div>
        </Loaded>
      )}
    </>
  );
}
