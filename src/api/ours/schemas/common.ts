import { z } from 'zod';
import { BLOCKER_REASONS, FORCE_SOURCES, TREATMENT_REASONS, TREATMENTS, WARNING_REASONS } from '../reasons';
import { immutable, rules } from './definition';

export const time = z.string().meta({ format: 'date-time' });
export const percent = z.int().min(0).max(100);
export const observedGeneration = z.int().describe('The generation of the spec that this status describes.');

export const objectName = (field: string, ...moreRules: [rule: string, message: string][]): z.ZodString =>
  z
    .string()
    .max(253)
    .meta(
      rules(...moreRules, [
        "self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')",
        `${field} must be an object's name: lower-case letters, digits, dashes and dots, with no spaces`,
      ]),
    );

export const targetName = (field: string): z.ZodString => objectName(field, immutable(field));

export const reason = z.string().max(1024);

export const dryRun = z
  .boolean()
  .default(false)
  .meta({
    description: 'Publish the plan in the status and change nothing. Set it to false to carry the plan out.',
    ...rules(['oldSelf || !self', 'a request that has started cannot become a dry run; end it to cancel']),
  });

export const notBefore = time
  .regex(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/)
  .optional()
  .describe('The earliest time to start, with its zone, such as 2027-01-09T08:00:00Z. A dry run ignores it.');

export const ended = z
  .boolean()
  .optional()
  .describe('Set it to true to end or cancel the request as deleting would, and keep the object as a record.');

/** For the spec of every kind that has `ended`. */
export const ENDING_RULES: [rule: string, message: string][] = [
  [
    '!has(oldSelf.ended) || !oldSelf.ended || (has(self.ended) && self.ended)',
    'a request that has ended cannot be resumed; create a new one',
  ],
  ['!(has(self.ended) && self.ended && self.dryRun)', 'a dry run has nothing to end; delete it instead'],
];

export const duration = z
  .string()
  .max(32)
  .meta(
    rules([
      "self.matches('^(?i) *([0-9]{1,6}([.][0-9]+)? *[dhms] *)+$')",
      'must be a duration with units of d, h, m or s, such as 90s or 1h30m',
    ]),
  );

export const conditions = z
  .array(
    z.object({
      type: z.string().describe('The aspect that this condition reports.'),
      status: z.enum(['True', 'False', 'Unknown']).describe('Whether it holds.'),
      reason: z.string().describe('Why, as one word for programs.'),
      message: z.string().describe('Why, for people.'),
      lastTransitionTime: time.describe('When the status last changed.'),
      observedGeneration: observedGeneration.optional(),
    }),
  )
  .meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['type'] });

export const reference = z.object({
  namespace: z.string().describe("The object's namespace."),
  name: z.string().describe("The object's name."),
});

export const subject = z.object({
  kind: z.string().describe("The object's kind."),
  namespace: z.string().optional().describe("The object's namespace, if it has one."),
  name: z.string().describe("The object's name."),
  inTenant: z.boolean().optional().describe("True if it lives in the tenant's cluster, not the management cluster."),
});

export const message = z.string().describe('The same in English, for people. Never parse it.');
export const detail = z.string().optional().describe('A name, figure or foreign message that completes the reason.');

const finding = {
  message,
  detail,
  object: subject.optional().describe('What it is about.'),
  count: z.int().optional().describe('How many objects share this reason, when not all of them are listed.'),
};

export const blockers = z
  .array(
    z.object({
      reason: z.enum(BLOCKER_REASONS).describe('What is in the way.'),
      ...finding,
      tenant: reference.optional().describe("In a host's status: the HostedCluster whose guest it holds up."),
      since: time.describe('When it was first seen.'),
      selfResolving: z.boolean().describe('True if waiting can help; false if someone has to act.'),
    }),
  )
  .describe('What the work is waiting for. Those that need a person come first.');

export const warnings = z
  .array(
    z.object({
      reason: z.enum(WARNING_REASONS).describe('What to be aware of.'),
      ...finding,
      tenant: reference.optional().describe("In a host's status: the HostedCluster that its object lives in."),
    }),
  )
  .describe('Costs and risks that do not stop the work.');

export const treatment = z
  .object({
    action: z.enum(TREATMENTS).describe('What happens to the VM.'),
    reason: z.enum(TREATMENT_REASONS).describe('Why.'),
    message,
    detail,
    drainFirst: z.boolean().describe('False only for a safe migration that policy lets pass without a drain.'),
  })
  .describe('What happens to the VM, and why.');

export const forced = z.object({
  source: z
    .enum(FORCE_SOURCES)
    .describe("A person, the policy's deadline, or something that no admission webhook can hold, such as a crash."),
  by: z.string().optional().describe('The user, if one is known.'),
  reason: z.string().optional().describe('The reason that they gave.'),
  time: time.describe('When.'),
  podCount: z.int().optional().describe('How many pods were cut short. Absent if the tenant could not be asked.'),
});

export const podCounts = z
  .object({
    total: z.int().describe('Pods that had to leave.'),
    remaining: z.int().describe('Pods that have not left yet.'),
  })
  .describe('How far the drain has come.');

export const headcounts = z
  .array(
    z.object({
      id: z.string().describe("The UID prefix of the pods' controller."),
      pods: z.int().describe('How many pods it had before the drain.'),
      owner: subject.optional().describe('The controller, if it is a custom resource.'),
    }),
  )
  .describe('For displaced workloads whose spec does not say how many pods to await.');

export const summary = z.string().describe('One line on where things stand.');
export const requester = z.string().describe('The authenticated user or service account whose request caused this.');
export const endedBy = z.string().describe('Who set spec.ended.');
export const endedAt = time.describe('When the controller saw that the request was ended or deleted.');
export const observedAt = time.describe(
  'For a dry run: when the plan was last checked. That is at least every 30 seconds, or every 5 minutes if it covers many large tenants.',
);
export const expiresAt = time.describe('When the controller will delete this dry run or finished record.');

interface LabelRequirement {
  key: string;
  operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist';
  values?: string[];
}

export const labelRequirement = (maxValues: number): z.ZodType<LabelRequirement> =>
  z
    .object({
      key: z.string().max(317).describe("The label's key."),
      operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']).describe('How it is compared.'),
      values: z.array(z.string().max(63)).max(maxValues).optional().describe('The values, for In and NotIn.'),
    })
    .meta(
      rules([
        "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)",
        'In and NotIn need values; Exists and DoesNotExist take none',
      ]),
    );
