import { hasCondition, isDeleting, type KubeObject, keyOf, type Resource } from '../../../../src/api/object';
import { MAINTENANCE_LABEL, SURGED_LABEL } from '../../../../src/api/ours/labels';

function summaryOf(object) {
  const { metadata, spec, status } = object;
  return [
    status?.trigger,
    status?.phase,
    status?.treatment?.action,
    status?.outcome?.reason,
    status?.nodeName ?? spec?.nodeName,
    hasCondition(object, 'Ready') && 'Ready',
    spec?.unschedulable && 'cordoned',
    spec?.ended && 'ended',
    metadata.labels?.[MAINTENANCE_LABEL],
    metadata.labels?.[SURGED_LABEL] && 'surged',
    isDeleting(object) && 'deleting',
    ...(status?.blockers ?? []).map(({ reason, object }) => `${reason}(${object?.name ?? ''})`),
  ]
    .filter(Boolean)
    .join(' ');
}

/** What happened in a round, in order, for whoever has to explain its failure. */
export class Diary {
  readonly lines: string[] = [];
  private readonly latest = new Map<string, string>();

  note(text: string) {
    this.lines.push(`${new Date().toISOString()} ${text}`);
  }

  follow(cluster: string, { kind }: Resource, object: KubeObject, deleted: boolean) {
    const summary = deleted ? 'gone' : summaryOf(object);
    if (this.latest.get(object.metadata.uid) === summary) return;
    this.latest.set(object.metadata.uid, summary);
    this.note(`${cluster} ${kind} ${keyOf(object.metadata)}: ${summary}`);
  }
}
