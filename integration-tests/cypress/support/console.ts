import type { AxeResults } from 'axe-core';

interface Preferences {
  user?: string;
  language?: 'en' | 'ja';
}

export function visit(path: string, { user = '', language = 'en' }: Preferences = {}) {
  cy.setCookie('impersonate', user);
  cy.visit(path, { onBeforeLoad: ({ localStorage }) => localStorage.setItem('language', language) });
}

/** Not by role: a popover has the same one, and lingers while it fades. */
export const dialog = () => cy.get('.pf-v6-c-modal-box');
export const row = (text: string) => cy.contains('tbody tr', text);
export const section = (title: string) => cy.contains('h2', new RegExp(`^${title}$`)).closest('section');

/** Matches the whole label. Inside `dialog().within`, only the dialog's buttons count. */
export const button = (label: string) => cy.contains('button', new RegExp(`^\\s*${label}\\s*$`));

export const field = (label: string) =>
  cy.contains('label', label).then((found) => cy.get(`[id="${found.attr('for')}"]`));

/** Waits for the permission check, until which a button ignores clicks. */
export const press = (label: string) =>
  button(label).should('be.enabled').and('not.have.attr', 'aria-disabled', 'true').click();

export const openActionsOf = (name: string) => cy.get(`[aria-label="Actions for ${name}"]`).click();

export function chooseAction(name: string, action: string) {
  openActionsOf(name);
  press(action);
}

export function submitWithReason(reason: string, label: string) {
  dialog().within(() => {
    field('Reason').type(reason, { delay: 0 });
    press(label);
  });
  dialog().should('not.exist');
}

/** Runs axe on the page as it stands, in the light theme and in the dark. */
export function checkAccessibility() {
  cy.task<string>('axeSource', undefined, { log: false }).then((source) =>
    cy.window().then(async (window) => {
      const { head, documentElement } = window.document;
      if (!('axe' in window)) window.eval(source);
      // Colours are measured at once, so they must not fade.
      head.insertAdjacentHTML(
        'beforeend',
        '<style>*, ::before, ::after { transition: none !important; animation: none !important }</style>',
      );
      for (const theme of ['dark', 'light']) {
        documentElement.classList.toggle('pf-v6-theme-dark', theme === 'dark');
        const { violations, passes }: AxeResults = await window.eval('axe.run()');
        const faults = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
        expect(passes.length, 'rules that axe applied').to.be.above(10);
        expect(faults.join('\n'), `axe violations in the ${theme} theme`).to.equal('');
      }
    }),
  );
}
