// What the chart installs. Its names are fixed, since a cluster has one installation.

export const DEFAULT_NAMESPACE = 'guest-drain';
export const CONTROLLER = 'guest-drain-controller';
/** Deleting this MutatingWebhookConfiguration is the off switch. */
export const GATES = { name: 'guest-drain-gates' };
export const REQUESTS_WEBHOOK = { name: 'guest-drain-requests' };
export const CONSOLE_PLUGIN = { name: 'guest-drain' };
/** An older console cannot load the plugin. */
export const OLDEST_CONSOLE = '4.20';

// Everyone may read these two, in the namespace that the ConsolePlugin's service names.
export const LEADER_LEASE = 'guest-drain';
/** Its key `policyDefaults` holds the chart's policy defaults as JSON. */
export const SETTINGS_CONFIG_MAP = 'guest-drain-settings';
