import { Button, Checkbox, ExpandableSection, FormGroup, Stack } from '@patternfly/react-core';
import { type ReactNode, useState } from 'react';
import { conditionOf } from '../../../api/object';
import { NodePoolMoves } from '../../../api/ours/pools';
import type { HostedCluster } from '../../../api/upstream/hypershift';
import { parseTimeSpan } from '../../../core/objects/input';
import { useDryRun } from '../../shared/cluster/useDryRun';
import { create, draftOf, suggestName } from '../../shared/cluster/write';
import { ControllerAlert } from '../../shared/ControllerAlert';
import { type Choice, SelectField, TextField } from '../../shared/forms/fields';
import { type DialogProps, FormDialog } from '../../shared/forms/FormDialog';
import { Preview } from '../../shared/forms/Preview';
import { YamlPreview } from '../../shared/forms/YamlPreview';
import { useT } from '../../shared/i18n';
import { useId } from '../../shared/useId';
import { CountField } from '../CountField';
import { desiredNodesOf, type Pool } from '../pools';
import { ServerChoice } from '../ServerChoice';
import { formatNodes, providerLabel } from '../text/labels';
import { useTenantPools } from '../useTenantPools';
import { ADDED_NODES, initialForm, leavingRangeOf, type MoveForm, specOf, withSource } from './form';
import { MoveFindings } from './MoveFindings';
import { canTakePartInMove, faultsOf, rightsOverMove } from './moves';
import { CapacityComparison, Departures, HeldBackPods } from './tables';

interface NodeChoiceProps {
  source: Pool | undefined;
  form: MoveForm;
  change: (changes: Partial<MoveForm>) => void;
}

function NodeChoice({ source, form: { sourceNodes, nodes }, change }: NodeChoiceProps): ReactNode {
  const t = useT();
  const id = useId();
  const names = (source?.report?.nodes ?? []).flatMap(({ name, state }) => (name && state !== 'Deleting' ? name : []));
  const toggle = (name: string, isChosen: boolean): void => {
    const next = isChosen ? [...sourceNodes, name] : sourceNodes.filter((other) => other !== name);
    change({ sourceNodes: next, nodes: next.length > Number(nodes) ? String(next.length) : nodes });
  };
  return (
    <FormGroup role="group" fieldId={id} label={t('Nodes that must leave')} isStack>
      {[...new Set([...names, ...sourceNodes])].map((name) => (
        <Checkbox
          key={name}
          id={`${id}-${name}`}
          label={name}
          isChecked={sourceNodes.includes(name)}
          onChange={(_event, isChosen) => toggle(name, isChosen)}
        />
      ))}
    </FormGroup>
  );
}

export default function MoveDialog(props: DialogProps & { tenant: HostedCluster; from?: string }): ReactNode {
  const t = useT();
  const id = useId();
  const { namespace } = props.tenant.metadata;
  const pools = useTenantPools(props.tenant).pools.filter(canTakePartInMove);
  const [name] = useState(() => suggestName('move'));
  const [edited, setForm] = useState<MoveForm>();
  const form = edited ?? initialForm(pools, props.from);
  const change = (changes: Partial<MoveForm>): void => setForm({ ...form, ...changes });

  const source = pools.find((pool) => pool.name === form.from);
  const spec = specOf(form, source);
  const dryRun = useDryRun(NodePoolMoves, spec, namespace);
  // The first status may come before the controller has reached the tenant, and say nothing.
  const { departures, blockers, capacity, cannotFollow } = dryRun.plan?.status ?? {};
  const isKnown = (departures ?? blockers?.[0]) && conditionOf(dryRun.plan, 'Blocked')?.status !== 'Unknown';
  const plan = isKnown ? dryRun.plan : undefined;
  const status = plan?.status ?? {};
  const draft = spec && draftOf(NodePoolMoves, { namespace, name }, spec);

  const choiceOf = (pool: Pool): Choice<string> => {
    const facts = [pool.provider && providerLabel(t, pool.provider), formatNodes(t, desiredNodesOf(pool))];
    return { value: pool.name, label: `${pool.name} (${facts.filter(Boolean).join(', ')})` };
  };
  const addNodes = form.addNodes ?? form.nodes;
  const count = capacity?.matchingAddNodes;
  const suggestion = count !== undefined && count !== Number(addNodes) && count <= ADDED_NODES[1] && (
    <Button variant="link" isInline onClick={() => change({ addNodes: String(count) })}>
      {t('Add {{count}} to match the CPU and memory', {
        count,
        defaultValue_one: 'Add {{count}} to match the CPU and memory',
      })}
    </Button>
  );
  return (
    <FormDialog
      size="medium"
      title={t('Move capacity')}
      description={
        form.keepsNodes
          ? t(
              "The target grows first. Once it is ready, the source's nodes are drained one at a time, and stay until you release them.",
            )
          : t("The target grows first. Once it is ready, the source's nodes are drained and removed one at a time.")
      }
      access={rightsOverMove('create', { namespace }, form)}
      submitLabel={t('Start move')}
      canSubmit={draft !== undefined && (plan ? faultsOf(plan).length === 0 : dryRun.error !== undefined)}
      onSubmit={async () => draft && create(NodePoolMoves, draft)}
      closeOverlay={props.closeOverlay}
    >
      <ControllerAlert />
      <div className="guest-drain-pools__sizes">
        <Stack hasGutter>
          <SelectField
            label={t('Source')}
            value={form.from}
            choices={pools.map((pool) => ({ ...choiceOf(pool), isDisabled: desiredNodesOf(pool) === 0 }))}
            onChange={(from) => setForm(withSource(form, from))}
          />
          <CountField
            label={t('Nodes to remove')}
            range={leavingRangeOf(form, source)}
            value={form.nodes}
            onChange={(nodes) => change({ nodes })}
          />
        </Stack>
        <Stack hasGutter>
          <SelectField
            label={t('Target')}
            value={form.to}
            choices={pools.filter((pool) => pool !== source).map(choiceOf)}
            onChange={(to) => change({ to })}
          />
          <CountField
            label={t('Nodes to add')}
            range={ADDED_NODES}
            value={addNodes}
            onChange={(typed) => change({ addNodes: typed })}
            help={suggestion}
          />
        </Stack>
      </div>
      <Checkbox
        id={`${id}-keep`}
        label={t('Keep the drained nodes until I release them')}
        description={t('They stay in the source, cordoned. To go back, cancel the move, which uncordons them.')}
        isChecked={form.keepsNodes}
        onChange={(_event, keepsNodes) => change({ keepsNodes })}
      />
      {spec && (
        <Preview plan={plan} error={dryRun.error}>
          <MoveFindings status={status} />
          <div className="guest-drain-pools__details guest-drain-pools__floating">
            <CapacityComparison status={status} />
            <ServerChoice servers={status.servers} />
            <Departures status={status} />
            <HeldBackPods status={status} />
          </div>
        </Preview>
      )}
      {(form.allowStrandedPods || cannotFollow?.some(({ stranded }) => stranded)) && (
        <Checkbox
          id={id}
          label={t('Move even if pods are stranded')}
          description={t('Stranded pods stay Pending until the tenant has a node that suits them.')}
          isChecked={form.allowStrandedPods}
          onChange={(_event, allowStrandedPods) => change({ allowStrandedPods })}
        />
      )}
      <ExpandableSection toggleText={t('More options and YAML')}>
        <Stack hasGutter>
          <NodeChoice source={source} form={form} change={change} />
          <TextField
            label={t('Time to wait for the target')}
            value={form.targetTimeout}
            onChange={(targetTimeout) => change({ targetTimeout })}
            help={t(
              'After this the move fails and leaves the source untouched. Pauses do not count, and 0 is no limit.',
            )}
            error={
              parseTimeSpan(form.targetTimeout) ? undefined : t('Enter a duration with units, such as 90s or 1h30m.')
            }
          />
          {draft && <YamlPreview objects={[draft]} />}
        </Stack>
      </ExpandableSection>
    </FormDialog>
  );
}
