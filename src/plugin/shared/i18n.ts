import type { TFunction } from 'i18next';
import { useTranslation } from 'react-i18next';

export type Translate = TFunction;

const NAMESPACE = 'plugin__guest-drain';

/** Name the result `t`, and give it literal text: that is what `npm run i18n` looks for. */
export const useT = (): Translate => useTranslation(NAMESPACE).t;

export const useLanguage = (): string => useTranslation(NAMESPACE).i18n.language;
