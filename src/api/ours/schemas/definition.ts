import { z } from 'zod';
import { API_VERSION, GROUP } from '../labels';
import { resource, type Resource } from '../../object';

export interface Column {
  name: string;
  jsonPath: string;
  type?: 'string' | 'integer' | 'boolean' | 'date';
  /** 1 shows the column only under `-o wide`. */
  priority?: 1;
}

/** Each file beside this one that describes a kind exports one of these as `definition`. */
export interface Definition {
  resource: Resource;
  scope: 'Cluster' | 'Namespaced';
  shortName: string;
  description: string;
  spec: z.ZodType;
  status: z.ZodType;
  columns: Column[];
  selectableFields?: string[];
}

/** The resources that programs use take their types from these schemas, so a schema cannot import its own. */
export const ourKind = (kind: string, plural?: string): Resource => resource(API_VERSION, kind, plural);

/** CEL rules for `.meta()`. zod's own refinements never reach the API server. */
export const rules = (...list: [rule: string, message: string][]): Record<string, unknown> => ({
  'x-kubernetes-validations': list.map(([rule, message]) => ({ rule, message })),
});

export const immutable = (field: string): [string, string] => ['self == oldSelf', `${field} cannot be changed`];

export function toCustomResourceDefinition(definition: Definition): object {
  const { resource, scope, shortName, description, spec, status, columns, selectableFields } = definition;
  const root = z.object({ spec, status: status.optional() }).describe(description);
  const age: Column = { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    // The objects are users' records, and deleting a definition deletes them.
    metadata: { name: `${resource.plural}.${GROUP}`, annotations: { 'helm.sh/resource-policy': 'keep' } },
    spec: {
      group: GROUP,
      scope,
      names: { kind: resource.kind, plural: resource.plural, shortNames: [shortName], categories: ['guestdrain'] },
      versions: [
        {
          name: 'v1alpha1',
          served: true,
          storage: true,
          subresources: { status: {} },
          selectableFields: selectableFields?.map((jsonPath) => ({ jsonPath })),
          additionalPrinterColumns: [...columns, age].map((column) => ({ type: 'string', ...column })),
          schema: { openAPIV3Schema: z.toJSONSchema(root, { target: 'openapi-3.0', io: 'input', override }) },
        },
      ],
    },
  };
}

function override({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  // Kubernetes accepts no union but this one, which it spells its own way.
  if (jsonSchema['x-kubernetes-int-or-string']) delete jsonSchema.anyOf;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
}
