import { Deployments } from '../../../src/api/upstream/kubernetes';
import { deployment } from '../../lab/fixture/workloads';
import {
  button,
  checkAccessibility,
  chooseAction,
  dialog,
  field,
  openActionsOf,
  press,
  row,
  section,
  submitWithReason,
  visit,
} from '../support/console';
import { grant, apply, kubectl, ledger, resetLab, waitFor } from '../support/lab';

const NODES = '/k8s/cluster/nodes';

beforeEach(resetLab);

it('previews a host, and leaves nothing behind when the dialog is closed', () => {
  const { kind, apiVersion } = Deployments;
  const [, tied] = deployment({ name: 'tied', spec: { nodeSelector: { 'kubernetes.io/hostname': 'worker-a1' } } });
  apply('tenant-a', { kind, apiVersion, ...tied });
  waitFor('tenant-a', '--for=condition=Available deployment/tied');
  visit(NODES);
  cy.contains('This is not the OpenShift console');
  chooseAction('host-1', 'Maintain with guest drain');
  dialog().within(() => {
    cy.get('[aria-label=tenant-a]').should('contain', 'worker-a1').and('contain', 'Restart').and('contain', 'Calico');
    cy.get('[aria-label=tenant-b]').should('contain', 'worker-b1').and('contain', 'Live migrate');
    cy.contains('Live preview, checked');
    cy.get('.guest-drain-findings')
      .first()
      .should('contain', 'Down until their guest is back')
      .and('contain', 'default/tied');
    cy.get('[aria-label=tenant-a]').should(([plan]) =>
      expect(plan.scrollHeight, 'its unclipped height').to.equal(plan.clientHeight),
    );
    button('Start maintenance').should('be.disabled');
    field('Reason').type('no');
    press('More options and YAML');
    cy.get('pre').should('contain', 'nodeName: host-1').and('contain', 'reason: "no"');
  });
  checkAccessibility();
  field('Reason').type('{esc}');
  dialog().should('not.exist');
  waitFor('management', '--for=delete hostmaintenances --all');
  kubectl('management', 'get node host-1 -o jsonpath={.spec.unschedulable}').should('equal', '');
});

it('maintains host-1 with no disrupted pod, and gives everything back at the end', () => {
  visit(NODES);
  chooseAction('host-1', 'Maintain with guest drain');
  submitWithReason('Firmware, CHG-1042', 'Start maintenance');

  cy.location('pathname').should('equal', `${NODES}/host-1/guest-drain`);
  cy.get('[role=status]').should('contain', 'Safe to power off').and('contain', 'Guests recovered');
  row('worker-a1').should('contain', 'Succeeded').and('contain', 'Restart');
  row('worker-b1').should('contain', 'Succeeded').and('contain', 'Live migrate');
  cy.get('[role=img][aria-label*=Draining]').should('have.length', 2);
  checkAccessibility();
  ledger()
    .then((entries) => entries.map(({ vm, event, disrupted }) => [vm, event, ...disrupted].join(' ')))
    .should('have.members', ['worker-a1 stopped', 'worker-b1 migrated']);

  cy.contains('nav a', 'Nodes').click();
  row('host-1').contains('button', 'Safe to power off').click();
  cy.contains('[role=dialog]', 'Firmware, CHG-1042').find('[aria-label=Close]').click();
  cy.get('[role=dialog]').should('not.exist');
  chooseAction('host-1', 'End maintenance');
  dialog().within(() => press('End maintenance'));
  row('host-1').should('not.contain', 'scheduling disabled').and('not.contain', 'maintenance');

  row('host-1').contains('a', 'host-1').click();
  cy.contains('[aria-label=Tabs] a', 'Guest drain').click();
  cy.contains('This host is not under maintenance');
  section('History').should('contain', 'Ended by');
  for (const cluster of ['management', 'tenant-a', 'tenant-b'] as const) {
    kubectl(cluster, 'get nodes -o json').should('not.match', /"unschedulable"|"guestdrain\.io\//);
  }
});

it('lets a read-only user watch, and change nothing', () => {
  const rules = [
    {
      apiGroups: ['', 'hypershift.openshift.io'],
      resources: ['nodes', 'hostedclusters'],
      verbs: ['get', 'list', 'watch'],
    },
  ];
  apply(
    'management',
    { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name: 'onlooker' }, rules },
    {
      apiVersion: 'guestdrain.io/v1alpha1',
      kind: 'HostMaintenance',
      metadata: { name: 'fans' },
      spec: { nodeName: 'host-1', reason: 'New fans' },
    },
  );
  grant('reader', 'onlooker');
  grant('reader', 'guest-drain-viewer');

  visit(`${NODES}/host-1/guest-drain`, { user: 'reader' });
  cy.contains('New fans');
  const expectRefusal = (label, permission) => {
    // The tooltip is there only once the server has said no.
    cy.wrap(null).should(() => {
      Cypress.$(`button:contains(${label})`)[0]?.dispatchEvent(new Event('mouseenter'));
      expect(Cypress.$('[role=tooltip]').text()).to.contain(permission);
    });
    button(label).should('have.attr', 'aria-disabled', 'true');
  };
  expectRefusal('End maintenance', '"patch" on hostmaintenances');

  cy.contains('nav a', 'Nodes').click();
  openActionsOf('host-2');
  cy.contains('button', 'Maintain with guest drain')
    .should('contain', '"create" on hostmaintenances')
    .and('be.disabled');

  visit('/guest-drain/tenants', { user: 'reader' });
  row('tenant-a').should('contain', 'Unknown');
  expectRefusal('Edit policy', '"create" on maintenancepolicies');
});
