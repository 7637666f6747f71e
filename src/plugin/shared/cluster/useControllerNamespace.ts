import { CONSOLE_PLUGIN } from '../../../api/ours/installation';
import { ConsolePlugins } from '../../../api/upstream/openshift';
import { useObject } from './watch';

/** Where the chart was installed. */
export const useControllerNamespace = (isWanted = true): string | undefined =>
  useObject(ConsolePlugins, isWanted ? CONSOLE_PLUGIN : undefined).data?.spec.backend?.service?.namespace;
