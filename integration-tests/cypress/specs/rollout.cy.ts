import { button, checkAccessibility, dialog, press, row, section, submitWithReason, visit } from '../support/console';
import { kubectl, ledger, resetLab } from '../support/lab';

beforeEach(resetLab);

const turn = (host: string) => cy.contains('[aria-label=Hosts] tbody tr', host);

function confirm(label: string, host: string) {
  cy.get(`[aria-label="${label}: ${host}"]`).should('not.have.attr', 'aria-disabled', 'true').click();
  dialog().within(() => press(label));
  dialog().should('not.exist');
}

it('takes a rollout from its preview to its receipts', () => {
  visit('/guest-drain');
  press('Maintain hosts in turn');
  dialog().should('contain', 'Nothing is in the way').and('contain', 'tenant-a').and('contain', 'host-3');
  checkAccessibility();
  submitWithReason('Firmware, CHG-1042', 'Start rollout');

  turn('host-1').should('contain', 'Safe to power off');
  checkAccessibility();
  press('Pause');
  button('Resume');
  confirm('Skip', 'host-3');
  confirm('Done', 'host-1');
  section('Rollout').should('contain', 'Hosts done: 1 of 3');

  cy.contains('nav a', 'Nodes').click();
  row('host-2').should('contain', 'Waits in a rollout');
  row('host-3').should('not.contain', 'rollout');
  cy.go('back');
  press('Resume');
  turn('host-2').should('not.contain', 'Waiting');
  press('End rollout');
  dialog().within(() => press('End rollout'));
  section('Rollout').should('contain', 'Cancelled');

  press('Download all');
  press('CSV');
  kubectl('management', 'get hostrollouts -o jsonpath={.items[?(@.spec.ended)].metadata.name}').then((name) =>
    cy.readFile(`downloads/${name}-receipts.csv`).should('contain', '"worker-a1","Restart","host-1"'),
  );
  ledger().should((entries) => expect(entries.flatMap(({ disrupted }) => disrupted)).to.deep.equal([]));
  kubectl('management', 'get nodes -o json').should('not.match', /"unschedulable"|guestdrain\.io\//);
});
