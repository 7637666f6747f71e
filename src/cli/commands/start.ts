import type { KubeObject, Resource } from '../../api/object';
import { withoutManagedFields } from '../../core/records/export';
import type { Request } from '../../core/requests/plan';
import { EXIT, type ExitCode } from '../errors';
import { exitCodeOfPlan, showPlan } from '../preview';
import type { Session } from '../session';
import type { Screen } from '../terminal';

/** The flags of the commands that start work. */
export interface StartOptions {
  reason?: string;
  notBefore?: string;
  dryRun?: boolean;
  follow: boolean;
  timeout?: number;
}

export interface Start<T extends Request> {
  resource: Resource<T>;
  plan: T;
  screen: Screen;
  question: string;
  /** Makes the real request. */
  create(): Promise<T>;
  follow(request: T): Promise<ExitCode>;
}

export const emitRequest = ({ terminal }: Session, { apiVersion, kind }: Resource, request: KubeObject): void =>
  terminal.emit({ apiVersion, kind, ...withoutManagedFields(request) });

/** Shows the plan, asks, starts the work and follows it. */
export async function start<T extends Request>(
  session: Session,
  work: Start<T>,
  options: StartOptions,
): Promise<ExitCode> {
  const { resource, plan } = work;
  showPlan(session, plan, work.screen);
  if (options.dryRun) {
    emitRequest(session, resource, plan);
    return exitCodeOfPlan(plan);
  }

  await session.confirm(work.question);
  const request = await work.create();
  session.terminal.show(`Started ${resource.kind} ${request.metadata.name}.`);
  if (options.follow) return work.follow(request);
  emitRequest(session, resource, request);
  return EXIT.ok;
}
