/** The lab's chart values: both directions of mixed pools are on. */
export const LAB_VALUES = {
  controller: { shutdownDelay: '1s' },
  pools: {
    virtualMachines: { enabled: true, namespaces: ['pool-vms'], agentNamespaces: ['inventory'] },
    bareMetal: {
      enabled: true,
      agentNamespaces: ['inventory'],
      providerImage: 'registry.example/cluster-api-provider-agent:lab',
    },
  },
};
