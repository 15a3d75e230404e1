import { useEffect, useState, type ReactNode, type SyntheticEvent } from "react";
import { Dialog as AriaDialog, Heading, Modal, ModalOverlay } from "react-aria-components";
import { explain } from "../hub/client";
import { Advice } from "./Advice";
import { Button } from "./Button";
import { classes } from "./classes";
import { isSecondClick } from "./clicks";
import styles from "./Dialog.module.css";

export function Overlay({ onClose, children }: { onClose: () => void; children: ReactNode }) {
  // Back leaves the place that it was about.
  useEffect(() => {
    addEventListener("popstate", onClose);
    return () => removeEventListener("popstate", onClose);
  }, [onClose]);

  return (
    <ModalOverlay
      className={classes(styles.scrim)}
      data-modal
      isOpen
      isDismissable
      shouldCloseOnInteractOutside={() => !isSecondClick()}
      onOpenChange={onClose}
    >
      <Modal className={classes(styles.modal)}>{children}</Modal>
    </ModalOverlay>
  );
}

interface Props {
  title: string;
  submitLabel: string;
  /** Says what goes on after submitting, where that takes a while. */
  progress?: string;
  /** Something is lost by submitting. */
  isDestructive?: boolean;
  /** The dialog closes when this succeeds, and shows the refusal when it does not. */
  onSubmit: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

export function FormDialog({
  title,
  submitLabel,
  progress,
  isDestructive,
  onSubmit,
  onClose,
  children,
}: Props) {
  const [isPending, setPending] = useState(false);
  const [error, setError] = useState<unknown>();

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (isPending) return;
    setError(undefined);
    setPending(true);
    onSubmit().then(onClose, (thrown: unknown) => {
      setError(thrown);
      setPending(false);
    });
  }

  return (
    <Overlay onClose={onClose}>
      <AriaDialog
        className={classes(styles.dialog)}
        role={isDestructive ? "alertdialog" : "dialog"}
      >
        <form className={styles.form} onSubmit={submit} onInput={() => setError(undefined)}>
          <Heading slot="title" className={styles.title}>
            {title}
          </Heading>
          {children}
          {error !== undefined && (
            <p role="alert" className={styles.error}>
              <Advice onFollow={onClose}>{explain(error)}</Advice>
            </p>
          )}
          <div className={styles.buttons}>
            {progress && <p role="status">{isPending && progress}</p>}
            <Button onPress={onClose}>Cancel</Button>
            <Button
              type="submit"
              variant={isDestructive ? "danger" : "primary"}
              autoFocus={isDestructive}
              aria-disabled={isPending || undefined}
            >
              {submitLabel}
            </Button>
          </div>
        </form>
      </AriaDialog>
    </Overlay>
  );
}
