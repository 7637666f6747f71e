import { ClipboardCopyButton, CodeBlock, CodeBlockAction, CodeBlockCode } from '@patternfly/react-core';
import { type ReactNode, useState } from 'react';
import { stringify } from 'yaml';
import { useT } from '../i18n';
import { useId } from '../useId';

export function YamlPreview({ objects }: { objects: object[] }): ReactNode {
  const t = useT();
  const id = useId();
  const [result, setResult] = useState<string>();
  // kubectl reads YAML 1.1, where an unquoted "no" or "on" is a boolean.
  const yaml = objects
    .map((object) => stringify(object, { version: '1.1', aliasDuplicateObjects: false }))
    .join('---\n');
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(yaml);
      setResult(t('Copied'));
    } catch {
      setResult(t('The browser refused. Select the text and copy it.'));
    }
  };
  const actions = (
    <CodeBlockAction>
      <ClipboardCopyButton
        id={id}
        textId=""
        variant="plain"
        aria-label={t('Copy YAML')}
        onClick={() => void copy()}
        onTooltipHidden={() => setResult(undefined)}
      >
        {result ?? t('Copy YAML')}
      </ClipboardCopyButton>
    </CodeBlockAction>
  );
  return (
    <CodeBlock actions={actions}>
      <CodeBlockCode>{yaml}</CodeBlockCode>
    </CodeBlock>
  );
}
