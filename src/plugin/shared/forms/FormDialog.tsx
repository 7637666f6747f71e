import { Button, type ButtonProps, Form, Modal, ModalBody, ModalFooter, ModalHeader } from '@patternfly/react-core';
import type { FormEvent, ReactNode } from 'react';
import type { Rights } from '../cluster/permissions';
import type { Standing } from '../cluster/useSubject';
import { useWrite } from '../cluster/useWrite';
import { useT } from '../i18n';
import { InlineAlert } from '../InlineAlert';
import { PermittedButton } from '../PermittedButton';
import { useId } from '../useId';
import { ChangeAlert } from './ChangeAlert';
import { useCloseOnNavigation } from './useCloseOnNavigation';
import { WriteError } from './WriteError';

/** What the console's overlay launcher adds to a dialog's props. */
export interface DialogProps {
  closeOverlay: () => void;
}

export interface FormDialogProps extends DialogProps {
  title: string;
  description?: ReactNode;
  size?: 'small' | 'medium' | 'large';
  isDanger?: boolean;
  submitLabel: string;
  cancelLabel?: string;
  canSubmit?: boolean;
  /** What the dialog acts on. It cannot be submitted while that has changed unnoticed, is finished or is gone. */
  subject?: Standing;
  access?: Rights;
  /** The dialog closes when this resolves. If it rejects, the form stays as it is and shows the reason. */
  onSubmit: () => Promise<unknown>;
  children?: ReactNode;
}

export function FormDialog(props: FormDialogProps): ReactNode {
  const { title, description, size = 'small', isDanger, submitLabel, subject, closeOverlay } = props;
  const t = useT();
  const id = useId();
  const { busy, error, run } = useWrite(closeOverlay);
  useCloseOnNavigation(closeOverlay);
  // The dialog's own write changes the subject too, and the watch may hear of it first.
  const standing = busy ? undefined : subject;
  const isOver = standing?.whyOver !== undefined;
  const canSubmit = (props.canSubmit ?? true) && !isOver && !standing?.hasChanged;
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    // A date that is half typed has no value, and only the browser can tell it from none.
    if (canSubmit && event.currentTarget.reportValidity()) run(props.onSubmit);
  };
  // Closing in mid-request would hide its failure.
  const close = (): void => (busy ? undefined : closeOverlay());
  const submitButton: ButtonProps = {
    type: 'submit',
    form: id,
    variant: isDanger ? 'danger' : 'primary',
    isDisabled: !canSubmit,
    isLoading: busy,
    spinnerAriaValueText: t('Loading'),
    children: submitLabel,
  };
  return (
    <Modal isOpen variant={size} position="top" aria-labelledby={`${id}-title`} onEscapePress={close}>
      <ModalHeader
        labelId={`${id}-title`}
        title={title}
        description={isOver ? undefined : description}
        titleIconVariant={isDanger ? 'warning' : undefined}
      />
      <ModalBody tabIndex={0}>
        <Form id={id} onSubmit={submit}>
          {isOver ? <InlineAlert role="alert" title={standing.whyOver} /> : props.children}
        </Form>
      </ModalBody>
      <ModalFooter className="pf-v6-u-flex-wrap">
        {!isOver && standing?.hasChanged && <ChangeAlert onAccept={standing.accept} />}
        <WriteError error={isOver ? undefined : error} />
        {props.access ? <PermittedButton access={props.access} {...submitButton} /> : <Button {...submitButton} />}
        <Button variant="link" isDisabled={busy} onClick={close}>
          {isOver ? t('Close') : (props.cancelLabel ?? t('Cancel'))}
        </Button>
      </ModalFooter>
    </Modal>
  );
}
