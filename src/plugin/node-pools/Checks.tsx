import { type AlertProps, ExpandableSection, HelperText, HelperTextItem, Stack } from '@patternfly/react-core';
import { OutlinedQuestionCircleIcon } from '@patternfly/react-icons';
import type { ReactNode } from 'react';
import type { CheckResult } from '../../api/ours/pool-reasons';
import type { Check } from '../../api/ours/pools';
import { type Translate, useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';
import { checkText } from './text/checks';

export const withResult = (checks: Check[] | undefined, ...results: CheckResult[]): Check[] =>
  results.flatMap((wanted) => (checks ?? []).filter(({ result }) => result === wanted));

/** A check from a newer controller keeps its own English words. */
function titleOf(t: Translate, { id, result, detail = '', message }: Check): string {
  const text = checkText(t, id);
  if (!text) return message;
  if (result === 'Pass') return text.passed;
  if (result === 'Unknown' && detail) return t('Not checked: {{check}} ({{detail}})', { check: text.passed, detail });
  return text.problem(detail);
}

function lookOf(t: Translate, { result }: Check): Partial<AlertProps> {
  if (result === 'Block') return { variant: 'danger', variantLabel: t('Needs action') };
  if (result === 'Warn') return { variant: 'warning', isPlain: true };
  return { variant: 'info', variantLabel: t('Unknown'), isPlain: true, customIcon: <OutlinedQuestionCircleIcon /> };
}

/** What did not pass, worst first and each with its remedy. What passed is folded away. */
export function Checks({ checks }: { checks: Check[] }): ReactNode {
  const t = useT();
  const passed = withResult(checks, 'Pass');
  if (checks.length === 0) return null;
  return (
    <Stack hasGutter className="pf-v6-u-h-auto">
      {withResult(checks, 'Block', 'Warn', 'Unknown').map((check) => (
        <InlineAlert key={check.id} title={titleOf(t, check)} {...lookOf(t, check)}>
          {checkText(t, check.id)?.remedy ?? check.remedy}
        </InlineAlert>
      ))}
      {passed.length > 0 && (
        <ExpandableSection
          isIndented
          toggleText={t('{{count}} checks passed', {
            count: passed.length,
            defaultValue_one: '{{count}} check passed',
          })}
        >
          <HelperText>
            {passed.map((check) => (
              <HelperTextItem key={check.id} variant="success" screenReaderText={t('Passed')}>
                {titleOf(t, check)}
              </HelperTextItem>
            ))}
          </HelperText>
        </ExpandableSection>
      )}
    </Stack>
  );
}
