import { Alert, type AlertProps } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { useT } from './i18n';
import { labels } from './vocabulary';

/** What a screen reader says before the title. PatternFly's own words for it are always English. */
const variantLabel = labels<NonNullable<AlertProps['variant']>>((t) => ({
  danger: t('Error:'),
  warning: t('Warning:'),
  success: t('Success:'),
  info: t('Note:'),
  custom: t('Note:'),
}));

/** Its title is no heading, so it fits at any depth of a page. */
export function InlineAlert({ variant = 'info', ...props }: AlertProps): ReactNode {
  return <Alert isInline component="p" variant={variant} variantLabel={variantLabel(useT(), variant)} {...props} />;
}
