/** As people order names: host-2 comes before host-10. */
export const compareNames = new Intl.Collator(undefined, { numeric: true }).compare;
