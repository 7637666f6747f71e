import { button, checkAccessibility, dialog, field, openActionsOf, press, row, visit } from '../support/console';
import { apply, blockDrainOf, grant, kubectl, resetLab, waitFor } from '../support/lab';

const FORMULA = '=SUM(1,2) <b>bold</b>';

const request = (tenant, virtualMachineName, action, reason) => ({
  apiVersion: 'guestdrain.io/v1alpha1',
  kind: 'GuestMaintenance',
  metadata: { namespace: `clusters-${tenant}`, name: virtualMachineName },
  spec: { virtualMachineName, action, reason },
});

const targets = (expected) =>
  cy
    .get('tbody tr td:first-child')
    .should((cells) => expect([...cells].map((cell) => cell.textContent)).to.eql(expected));

before(() => {
  resetLab();
  blockDrainOf('worker-a1');
  apply('management', request('tenant-a', 'worker-a1', 'Auto', 'Stuck'));
  apply(
    'management',
    request('tenant-b', 'worker-b2', 'DrainOnly', FORMULA),
    request('tenant-b', 'gone', 'Auto', 'Typo'),
  );
  waitFor('management', '-n clusters-tenant-b --for=jsonpath={.status.phase}=Held guestmaintenance/worker-b2');
});

it('lists blocked maintenance first, filters, sorts, downloads and opens a record', () => {
  visit('/guest-drain');
  row('worker-a1').should('contain', 'Needs action');
  targets(['worker-a1', 'worker-b2', 'gone']);
  row('worker-b2').should('contain', FORMULA);
  checkAccessibility();

  press('Host or VM');
  targets(['gone', 'worker-a1', 'worker-b2']);
  cy.contains('button', 'Active').click();
  cy.get('[placeholder^="Filter by"]').type('TENANT-B');
  targets(['worker-b2']);

  press('Download');
  press('CSV');
  cy.readFile('downloads/guest-drain.csv').should('contain', `"'${FORMULA}"`).and('not.contain', 'worker-a1');

  row('worker-b2').contains('a', 'Details').click();
  cy.get('[aria-label="Held: In progress"]');
  checkAccessibility();
  press('Download');
  press('JSON');
  cy.readFile('downloads/worker-b2.json').its('spec.reason').should('equal', FORMULA);
});

it("edits a tenant's policy, taking durations as people type them", () => {
  const storedPolicy = () =>
    kubectl('management', 'get maintenancepolicy -n clusters tenant-b -o jsonpath={.spec}').then(JSON.parse);
  const edit = () => row('tenant-b').within(() => press('Edit policy'));
  visit('/guest-drain/tenants');
  row('tenant-b').should('contain', 'Protected').and('contain', 'Defaults');
  checkAccessibility();

  edit();
  field('Unavailable nodes').type('50 %');
  field('Drain timeout').type('90');
  dialog().should('contain', 'Enter a duration with units');
  button('Save').should('be.disabled');
  checkAccessibility();
  field('Drain timeout').type(' Min');
  press('Save');
  row('tenant-b').should('contain', '50%').and('contain', '90m');
  storedPolicy().should('eql', { maxUnavailable: '50%', drain: { timeout: '90m' } });

  edit();
  field('Unavailable nodes').clear();
  field('Protection').select('Off');
  press('Save');
  row('tenant-b').should('contain', 'Not protected');
  storedPolicy().should('eql', { protection: 'Disabled', drain: { timeout: '90m' } });
});

it('adds up what an observed tenant has lost, and says when it cannot be drained', () => {
  const setPolicy = (spec) =>
    apply('management', {
      apiVersion: 'guestdrain.io/v1alpha1',
      kind: 'MaintenancePolicy',
      metadata: { namespace: 'clusters', name: 'tenant-b' },
      spec,
    });
  setPolicy({ protection: 'Observe' });
  waitFor('management', '-n clusters --for=condition=Reachable maintenancepolicy/tenant-b');
  kubectl('management', 'delete vmi -n clusters-tenant-b worker-b1 --wait=false');
  visit('/guest-drain');
  cy.contains(/Observed in the last week: 1 restart hit [1-9]\d* pods/);

  kubectl('management', 'annotate hostedcluster -n clusters tenant-b lab.guestdrain.io/api=cut');
  setPolicy({ protection: 'Observe', maxUnavailable: 2 });
  waitFor('management', '-n clusters --for=condition=Reachable=false maintenancepolicy/tenant-b');
  cy.contains('1 tenant cannot be drained');
  checkAccessibility();

  cy.contains('button', 'Observed').click();
  targets(['worker-b1']);
  row('worker-b1').contains('a', 'Details').click();
  cy.contains('The VM was restarted');
  cy.contains('code', 'shop/web-');
  checkAccessibility();

  visit('/guest-drain/tenants');
  row('tenant-b').should('contain', 'Only observed').and('contain', 'Cannot be drained');
  row('tenant-a').should('not.contain', 'Cannot be drained');

  cy.contains('a', /^Maintenance$/).click();
  cy.viewport(400, 800);
  cy.contains('button', 'Observed').should(([last]) => expect(last.getBoundingClientRect().right).to.be.below(400));
});

it("shows a tenant's owner only that tenant, in Japanese too", () => {
  grant('owner', 'guest-drain-viewer', 'clusters-tenant-a');
  cy.viewport(1280, 800);
  visit('/guest-drain', { user: 'owner', language: 'ja' });
  cy.contains('この翻訳は言語モデルによるもの');
  cy.contains('プロジェクトを選択してください');
  cy.get('[aria-label=Project]').type('clusters-tenant-a{enter}');
  targets(['worker-a1']);
  row('worker-a1').should('contain', 'Disruption Budget がこの退避を許可することはありません');
  cy.get('table').should(([table]) => expect(table.offsetWidth).to.be.at.most(table.parentElement.clientWidth));
});

it('loads at most 60 KB of gzipped code and English before one of our views is opened', () => {
  visit('/k8s/cluster/nodes', { language: 'ja' });
  row('host-1').should('contain', 'メンテナンスに対応が必要');
  openActionsOf('host-2');
  button('ゲストドレインでメンテナンス');
  cy.window().then(({ performance }) => {
    const urls = performance.getEntriesByType('resource').map(({ name }) => name);
    const files = urls.flatMap((url) => /\/api\/plugins\/guest-drain\/([^?]+)/.exec(url)?.[1] ?? []);
    expect(files).to.include('plugin-entry.js');
    const code = files.filter((file) => !file.startsWith('locales/'));
    // The real console fetches English in every language.
    cy.task('gzippedSize', [...code, 'locales/en/plugin__guest-drain.json']).should('be.at.most', 60_000);
  });
});
