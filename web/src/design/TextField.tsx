import type { LucideIcon } from "lucide-react";
import type { Ref } from "react";
import {
  TextField as AriaTextField,
  FieldError,
  Input,
  Label,
  type TextFieldProps,
} from "react-aria-components";
import { classes } from "./classes";
import styles from "./Field.module.css";
import { Advice } from "./Advice";

interface Props extends Omit<TextFieldProps, "className" | "children"> {
  label: string;
  isLabelHidden?: boolean;
  placeholder?: string;
  icon?: LucideIcon;
  error?: string;
  className?: string;
  ref?: Ref<HTMLInputElement>;
}

export function TextField(props: Props) {
  const { label, isLabelHidden, placeholder, icon: Icon, error, className, ref, ...rest } = props;
  return (
    <AriaTextField
      autoComplete="off"
      spellCheck="false"
      validationBehavior="aria"
      {...rest}
      className={classes(styles.field, className)}
      aria-label={isLabelHidden ? label : undefined}
      isInvalid={error !== undefined}
    >
      {!isLabelHidden && <Label className={styles.label}>{label}</Label>}
      <div className={styles.box}>
        {Icon && <Icon size={14} />}
        <Input ref={ref} className={classes(styles.value)} placeholder={placeholder} />
      </div>
      <FieldError className={classes(styles.error)}>
        <Advice>{error ?? ""}</Advice>
      </FieldError>
    </AriaTextField>
  );
}
