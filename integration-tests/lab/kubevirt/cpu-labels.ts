type Labels = Record<string, string>;

const HOST_MODEL = 'host-model-cpu.node.kubevirt.io/';
const REQUIRED_FEATURE = 'host-model-required-features.node.kubevirt.io/';
const MIGRATABLE_MODEL = 'cpu-model-migration.node.kubevirt.io/';
const FEATURE = 'cpu-feature.node.kubevirt.io/';
const VENDOR = 'cpu-vendor.node.kubevirt.io/';

/** A few of those that virt-handler puts on a host. */
export const CPU_LABELS: Labels = {
  [`${HOST_MODEL}Icelake-Server`]: 'true',
  [`${MIGRATABLE_MODEL}Icelake-Server`]: 'true',
  [`${REQUIRED_FEATURE}vmx`]: 'true',
  [`${FEATURE}vmx`]: 'true',
  [`${VENDOR}Intel`]: 'true',
};

const renamed = (labels: Labels, from: string, to = from): Labels =>
  Object.fromEntries(
    Object.entries(labels).flatMap(([key, value]) => (key.startsWith(from) ? [[key.replace(from, to), value]] : [])),
  );

/** What a migration's target must offer: the CPU of the host on which the VM booted, and the present host's vendor. */
export function cpuSelector(model = 'host-model', sourceSelector: Labels = {}, hostLabels: Labels = {}): Labels {
  const vendor = renamed(hostLabels, VENDOR);
  if (model !== 'host-model') return vendor;
  const inherited = { ...renamed(sourceSelector, MIGRATABLE_MODEL), ...renamed(sourceSelector, FEATURE) };
  const own = {
    ...renamed(hostLabels, HOST_MODEL, MIGRATABLE_MODEL),
    ...renamed(hostLabels, REQUIRED_FEATURE, FEATURE),
  };
  return { ...(Object.keys(inherited).length > 0 ? inherited : own), ...vendor };
}
