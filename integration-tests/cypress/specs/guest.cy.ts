import {
  button,
  checkAccessibility,
  chooseAction,
  dialog,
  field,
  press,
  row,
  section,
  submitWithReason,
  visit,
} from '../support/console';
import { blockDrainOf, kubectl, ledger, resetLab } from '../support/lab';

const tabOf = (vm) => `/k8s/ns/clusters-tenant-a/kubevirt.io~v1~VirtualMachine/${vm}/guest-drain`;
const step = (label) => cy.get(`[aria-label="${label}"]`);

function maintain(action, reason) {
  dialog().within(() => field('After the drain').select(action));
  submitWithReason(reason, 'Start maintenance');
}

beforeEach(resetLab);

it('shows why a drain is blocked, and follows it to recovery once the remedy is applied', () => {
  blockDrainOf('worker-a2');
  visit('/k8s/all-namespaces/kubevirt.io~v1~VirtualMachine');
  chooseAction('worker-a2', 'Maintain with guest drain');
  dialog().should('contain', 'A disruption budget will never allow this eviction');
  maintain('Restart', 'Kernel update');

  step('Draining: Needs action');
  section('Maintenance').should('contain', 'default/till').and('contain', 'add a replica or relax the budget');
  section('Pods still on the guest').contains('tr', 'till-').should('contain', 'A disruption budget');
  checkAccessibility();

  kubectl('tenant-a', 'scale deployment/till --replicas=2');
  step('Recovered: Done');
  section('History').contains('tr', 'Kernel update').should('contain', 'Succeeded');
  section('Guest').should('contain', 'tenant-a').and('contain', 'workers-a').and('contain', 'Protected');
  checkAccessibility();
  ledger().should((entries) => expect(entries.map(({ vm, disrupted }) => [vm, disrupted])).to.eql([['worker-a2', []]]));
});

it('forces a stop, records what was lost, and starts the VM when the hold ends', () => {
  blockDrainOf('worker-a3');
  visit(tabOf('worker-a3'));
  press('Maintain with guest drain');
  maintain('Stop', 'Disk swap');

  section('Pods still on the guest').find('tbody tr').should('have.length', 1);
  press('Force');
  dialog().should('contain', '1 pod will be cut short').and('contain', 'default/till-');
  checkAccessibility();
  submitWithReason('The disk is failing', 'Force');

  step('Held: In progress');
  section('Maintenance')
    .should('contain', 'Forced by')
    .and('contain', 'The disk is failing')
    .and('contain', '1 pod was cut short');
  ledger().its('0.disrupted').should('have.length', 1).its(0).should('contain', 'default/till-');

  press('End maintenance');
  dialog().within(() => press('End maintenance'));
  section('History').contains('tr', 'Disk swap').should('contain', 'Forced by').and('not.contain', 'Succeeded');
  kubectl('tenant-a', 'get node worker-a3 --no-headers').should('match', /worker-a3 +Ready /);
});

it('shows a drain that the command line started, and cancels one of its own', () => {
  blockDrainOf('worker-a1');
  visit(tabOf('worker-a1'));
  press('Maintain with guest drain');
  maintain('Drain only', 'Second thoughts');
  step('Draining: Needs action');
  button('Force').should('not.exist');
  press('Extend deadline');
  checkAccessibility();
  dialog().within(() => press('Extend deadline'));
  section('Maintenance').should('contain', 'Extended by30m');
  press('Cancel maintenance');
  dialog().within(() => press('Cancel maintenance'));
  section('History').contains('tr', 'Second thoughts').should('contain', 'Cancelled').and('contain', 'Ended by');
  kubectl('tenant-a', 'get node worker-a1 --no-headers').should('match', /worker-a1 +Ready /);

  kubectl('management', 'taint node host-1 kubevirt.io/drain=:NoSchedule');
  section('Maintenance').should('contain', 'Drain taint').contains('a', 'host-1').click();
  row('worker-a1').should('contain', 'Needs action');
});
