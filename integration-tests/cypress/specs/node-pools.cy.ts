import {
  button,
  checkAccessibility,
  chooseAction,
  dialog,
  field,
  openActionsOf,
  press,
  section,
  visit,
} from '../support/console';
import { apply, grant, kubectl, ledger, resetLab } from '../support/lab';

const tabOf = (tenant: string) => `/k8s/ns/clusters/hypershift.openshift.io~v1beta1~HostedCluster/${tenant}/node-pools`;
const pool = (name: string) => cy.get(`[aria-label="Actions for ${name}"]`).closest('tbody');
const fill = (label: string, text: string) => field(label).type(`{selectAll}${text}`, { delay: 0 });
const inDialog = (steps: () => void) => dialog().within(steps);

/** Closing a dialog only starts the deletion of its dry run, so this looks until it has gone. */
function expectOnly(kind: string, count: number, attempts = 200) {
  kubectl('management', `get ${kind} -n clusters -o jsonpath={.items[*].spec.dryRun}`).then((flags) => {
    const expected = Array(count).fill('false').join(' ');
    if (flags !== expected && attempts > 0) return expectOnly(kind, count, attempts - 1);
    expect(flags, `spec.dryRun of each ${kind}`).to.equal(expected);
  });
}

before(resetLab);

it('adds VMs to a tenant of servers, moves capacity to them, scales and deletes them', () => {
  visit(tabOf('tenant-c'));
  pool('metal').should('contain', 'Bare metal').and('contain', '2 of 2 ready');
  press('Add NodePool');
  inDialog(() => {
    fill('Name', 'VMs');
    field('Virtual machines').check();
    press('Next');
    field('Network').select('pool-vms/machine-net');
    fill('Memory', '4 gb');
    cy.contains('The VMs are too small for a worker: Memory');
  });
  checkAccessibility();
  inDialog(() => {
    fill('Memory', '8 GiB');
    press('Next');
    press('Next');
    cy.contains('The preflight passed');
    press('YAML for Git');
    cy.get('pre').should('contain', 'kind: HybridNodePool').and('contain', 'memory: 8Gi');
  });
  checkAccessibility();
  inDialog(() => press('Create'));
  pool('vms').should('contain', 'Virtual machines').and('contain', '1 of 1 ready');
  expectOnly('hybridnodepools', 1);

  chooseAction('metal', 'Move capacity');
  inDialog(() => cy.contains('The tenant ends up with less capacity'));
  checkAccessibility();
  inDialog(() => press('Start move'));
  section('Finished moves').should('contain', 'Succeeded');
  pool('metal').should('contain', '1 of 1 ready');
  pool('vms').should('contain', '2 of 2 ready').find('button').first().click();
  pool('vms').should('contain', 'host-');
  expectOnly('nodepoolmoves', 1);
  checkAccessibility();

  chooseAction('vms', 'Scale');
  inDialog(() => {
    fill('Nodes', '1');
    cy.contains('1 node will be drained and removed');
    press('Save');
  });
  pool('vms').should('contain', '1 of 1 ready');

  chooseAction('vms', 'Delete NodePool');
  inDialog(() => {
    button('Delete').should('be.disabled');
    fill('To confirm', 'vms');
    press('Delete');
  });
  cy.get('[aria-label="Actions for vms"]').should('not.exist');
  kubectl('management', 'get virtualmachines -n pool-vms -o name').should('equal', '');
  ledger().should((entries) => expect(entries.flatMap(({ disrupted }) => disrupted)).to.eql([]));
});

it('tells a tenant on the pod network why it cannot take servers, and adds a native pool instead', () => {
  visit(tabOf('tenant-a'));
  press('Add NodePool');
  inDialog(() => {
    fill('Name', 'extra');
    field('Bare metal').check();
    cy.contains('Servers cannot reach the VMs of workers-a');
    press('Next');
    cy.contains('tr', 'gpu-1').should('contain', '2 × ');
  });
  checkAccessibility();
  inDialog(() => press('Cancel'));
  expectOnly('hybridnodepools', 0);

  press('Add NodePool');
  inDialog(() => {
    fill('Name', 'extra');
    for (const label of ['Next', 'Next', 'Next', 'Create']) press(label);
  });
  pool('extra').should('contain', '1 of 1 ready');
  chooseAction('extra', 'Set autoscaling');
  inDialog(() => press('Save'));
  pool('extra').should('contain', '1 to 2');
});

it('shows someone who can only read the namespace the nodes and a stuck pool, and lets them change nothing', () => {
  apply(
    'management',
    {
      apiVersion: 'hypershift.openshift.io/v1beta1',
      kind: 'NodePool',
      metadata: { namespace: 'clusters', name: 'by-hand' },
      spec: {
        clusterName: 'tenant-b',
        replicas: 1,
        release: { image: 'registry.example/release:4.22.0' },
        management: { upgradeType: 'InPlace' },
        platform: { type: 'Agent' },
      },
    },
    {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRole',
      metadata: { name: 'tenant-reader' },
      rules: [{ apiGroups: ['hypershift.openshift.io'], resources: ['*'], verbs: ['get', 'list', 'watch'] }],
    },
  );
  for (const role of ['tenant-reader', 'guest-drain-viewer']) grant('reader', role, 'clusters');
  visit(tabOf('tenant-b'), { user: 'reader' });
  pool('by-hand').should('contain', 'Stuck').and('contain', "Its platform is Agent and the tenant's is KubeVirt");
  pool('workers-b').find('button').first().click();
  pool('workers-b').should('contain', 'worker-b2').and('contain', 'host-2');

  button('Add NodePool').should('have.attr', 'aria-disabled', 'true');
  openActionsOf('workers-b');
  cy.get('[role=menuitem][aria-disabled=true]').should('have.length', 5);
  cy.get('[role=menu] .pf-v6-c-menu__item-text').should((labels) =>
    expect(
      [...labels].filter((label) => label.scrollWidth > label.clientWidth),
      'cut-off labels',
    ).to.eql([]),
  );
  checkAccessibility();
  button('Delete NodePool').trigger('mouseenter');
  cy.contains('[role=tooltip]', 'You need the permission "delete" on nodepools.');
});
