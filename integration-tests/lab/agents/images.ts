import { randomBytes } from 'node:crypto';
import { type InfraEnv, InfraEnvs } from '../../../src/api/upstream/agents';
import { ConfigMaps, Secrets } from '../../../src/api/upstream/kubernetes';
import { type Condition, type KubeObject, resource } from '../../../src/api/object';
import type { Cluster } from '../cluster';
import { condition, withConditions } from '../conditions';

export interface VolumeSpec {
  source?: { http?: { url: string; certConfigMap?: string } };
  storage?: { resources?: { requests?: { storage?: string } } };
}

interface DataVolume extends KubeObject {
  spec: VolumeSpec;
  status?: { phase?: string; conditions?: Condition[] };
}

const DataVolumes = resource<DataVolume>('cdi.kubevirt.io/v1beta1', 'DataVolume');
const RETRY_MS = 1_000;

/** Nothing serves these addresses, and nothing in the lab fetches them. */
const IMAGE_SERVICE = 'https://assisted-image-service.lab.invalid';

export const infraEnvServing = (management: Cluster, url: string | undefined): InfraEnv | undefined =>
  management
    .cache(InfraEnvs)
    .list()
    .find(({ status }) => url !== undefined && status?.isoDownloadURL === url);

/** assisted-service's half: an image for each InfraEnv whose pull secret exists. */
export function startImageService(management: Cluster): void {
  management.control('infraenvs', InfraEnvs, async (infraEnv) => {
    if (infraEnv.status?.isoDownloadURL) return;
    const { namespace } = infraEnv.metadata;
    const { name = '' } = infraEnv.spec.pullSecretRef;
    const found = name !== '' && (await management.client.find(Secrets, { namespace, name })) !== undefined;
    const created = found
      ? condition('ImageCreated', true, 'ImageCreated', 'The image is ready')
      : condition('ImageCreated', false, 'ImageCreationError', `pull secret ${namespace}/${name} was not found`);
    const isoDownloadURL = `${IMAGE_SERVICE}/byapikey/eyJ${randomBytes(24).toString('hex')}/4.22/x86_64/full.iso`;
    const conditions = withConditions(infraEnv, [created]);
    await management.setStatus(InfraEnvs, infraEnv, { conditions, ...(found && { isoDownloadURL }) });
    return found ? undefined : RETRY_MS;
  });
}

/** CDI. Like the real one, it quotes the whole address when an import fails. */
export function startImporter(management: Cluster): void {
  async function failureOf({ metadata, spec }: DataVolume): Promise<string | undefined> {
    const { url, certConfigMap: name } = spec.source?.http ?? {};
    if (!url?.startsWith(IMAGE_SERVICE)) return undefined;
    if (!infraEnvServing(management, url)) return `Get "${url}": 401 Unauthorized`;
    const trusted = name && (await management.client.find(ConfigMaps, { namespace: metadata.namespace, name }));
    return trusted ? undefined : `Get "${url}": x509: certificate signed by unknown authority`;
  }

  management.control('cdi', DataVolumes, async (volume) => {
    if (volume.status?.phase === 'Succeeded') return;
    const failure = await failureOf(volume);
    const conditions = withConditions(volume, [condition('Running', false, failure ? 'Error' : 'Completed', failure)]);
    await management.setStatus(DataVolumes, volume, { phase: failure ? 'ImportInProgress' : 'Succeeded', conditions });
    return failure ? RETRY_MS : undefined;
  });
}
