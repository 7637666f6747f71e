import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { Secrets } from '../../../src/api/upstream/kubernetes';
import { VirtualMachines } from '../../../src/api/upstream/kubevirt';
import { useLab } from '../support';
import { requestNames, scratchFolder } from './support';

const lab = useLab({ plain: true });
const run = (...args: string[]) => lab.management.guestDrain(args).done;

async function troublesOf(...args: string[]) {
  const { code, stdout } = await run('check', '-o', 'json', ...args);
  const troubles = JSON.parse(stdout).findings.filter(({ verdict }) => !['OK', 'Note'].includes(verdict));
  expect(code).toBe(troubles.length > 0 ? 1 : 0);
  return troubles;
}

it('check passes a healthy site, names each trouble with its remedy, and leaves nothing behind', async () => {
  expect(await troublesOf()).toEqual([]);
  expect(await troublesOf('--as=nobody')).toContainEqual(
    expect.objectContaining({ check: 'replicas', verdict: 'Unknown' }),
  );

  await lab.worker('a2').blockDrain();
  await lab.management.kubectl('delete', 'mutatingwebhookconfiguration', 'guest-drain-gates');
  await expect
    .poll(() => lab.management.kubectl('get', 'ns', 'clusters-tenant-a', '-o', 'yaml'))
    .toContain('gates-removed');

  expect(await troublesOf('tenant-a')).toMatchObject([
    { subject: 'install', check: 'gates', remedy: expect.stringContaining('helm upgrade') },
    { subject: 'clusters/tenant-a', check: 'protected', verdict: 'Trouble' },
    {
      check: 'drains',
      message: expect.stringContaining('worker-a2'),
      remedy: expect.stringContaining('stubborn-worker-a2'),
    },
  ]);
  expect(await requestNames(lab)).toEqual([]);
});

it('gather writes an archive that holds no Secret, kubeconfig or token', async () => {
  const { management } = lab;
  const a1 = lab.worker('a1');
  const token = (await management.kubectl('create', 'token', '-n', 'guest-drain', 'guest-drain-plugin')).trim();
  const template = { spec: { volumes: [{ name: 'init', cloudInitNoCloud: { userData: 'ignition-bootstrap-data' } }] } };
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': 'ignition-bootstrap-data' };
  await management.patch(VirtualMachines, lab.worker('a3').ref, { metadata: { annotations }, spec: { template } });
  await (await a1.maintain({ dryRun: true, reason: `CHG-1042, pasted ${token}` })).reaches('Planned');

  const file = join(scratchFolder(), 'support.tar.gz');
  expect((await run('gather', file)).code).toBe(0);
  const text = execFileSync('tar', ['-xzOf', file], { encoding: 'utf8' });

  for (const useful of ['CHG-1042, pasted REDACTED', 'worker-a3', 'host-1', 'eviction.guestdrain.io', 'policyDefaults'])
    expect(text).toContain(useful);
  const ofSecrets = (await management.list(Secrets)).flatMap(({ data = {} }) => Object.values(data));
  const own = parse(readFileSync(lab.file.management, 'utf8')).users[0].user.token;
  const encoded = [...ofSecrets, btoa(own)].filter((value) => value.length > 20);
  expect(encoded.length).toBeGreaterThan(8);
  const credentials = [token, 'ignition-bootstrap-data', ...encoded, ...encoded.map(atob), 'BEGIN ', 'current-context'];
  expect(credentials.filter((one) => text.includes(one))).toEqual([]);
  expect(await run('gather', file)).toMatchObject({ code: 1, output: expect.stringContaining('already exists') });
});

it("follows kubectl's conventions, and gives each common failure one line", async () => {
  const { management } = lab;
  const folder = scratchFolder();
  const config = parse(readFileSync(lab.file.management, 'utf8'));
  const variant = (name: string, change: (copy) => unknown) => {
    const copy = structuredClone(config);
    change(copy);
    writeFileSync(join(folder, name), stringify(copy));
    return join(folder, name);
  };

  const apiVersion = 'client.authentication.k8s.io/v1';
  const credential = { apiVersion, kind: 'ExecCredential', status: { token: config.users[0].user.token } };
  const exec = {
    apiVersion,
    command: 'sh',
    args: ['-c', 'test -n "$KUBERNETES_EXEC_INFO" && printf %s "$0"', JSON.stringify(credential)],
  };
  const withExec = variant('exec', (copy) => (copy.users[0].user = { exec }));
  const env = {
    KUBECONFIG: [lab.file.guests['tenant-a'], join(folder, 'missing'), withExec, lab.file.management].join(delimiter),
  };
  expect(await management.guestDrain(['status', '--context', 'management', '-A'], { env }).done).toMatchObject({
    code: 0,
    output: 'No maintenance is under way.\n',
  });

  // Nothing listens on the discard port of the loopback address.
  const dead = variant('dead', (copy) => (copy.clusters[0].cluster.server = 'https://127.0.0.1:9'));
  const failures = {
    'guest-drain is not installed': ['status', '--kubeconfig', lab.file.guests['tenant-a']],
    'Cannot reach https://127.0.0.1:9': ['status', '--kubeconfig', dead],
    'Ask for the ClusterRole guest-drain-viewer': ['report', '--as', 'nobody', '--as-group', 'visitors'],
    'There is no HostedCluster in namespace default': ['check', '-n', 'default'],
    'There is no host named host-9': ['host', 'host-9', '--yes'],
    'There is no VM named worker-z9': ['vm', 'worker-z9', '--yes'],
    'No maintenance is on record for "host-2"': ['end', 'host-2'],
    '"no-such-program" is no program': ['rollout', '--yes', '--', 'no-such-program'],
  };
  for (const [cause, args] of Object.entries(failures)) {
    const { code, output } = await run(...args);
    expect(output.split('\n'), cause).toEqual([expect.stringContaining(cause), '']);
    expect(code, cause).toBe(1);
  }
  expect(await requestNames(lab)).toEqual([]);

  const PATH = [dirname(lab.file.cli), dirname(process.execPath), process.env.PATH].join(delimiter);
  const complete = (...words: string[]) =>
    execFileSync(lab.file.kubectl, ['__complete', 'guest-drain', ...words], {
      env: { ...process.env, PATH, KUBECONFIG: lab.file.management },
      encoding: 'utf8',
      stdio: 'pipe',
    });
  expect(complete('host', '')).toBe('host-1\nhost-2\nhost-3\n:4\n');
  expect(complete('vm', '-n', 'clusters-tenant-b', '--action', 'R')).toBe('Restart\n:4\n');
  expect(complete('ro')).toMatch(/^rollout\t/);
});
