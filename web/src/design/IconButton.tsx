import type { LucideIcon } from "lucide-react";
import { Button, Tooltip, TooltipTrigger, type ButtonProps } from "react-aria-components";
import styles from "./Button.module.css";
import { classes } from "./classes";
import { Kbd } from "./Kbd";

/** Long enough that a pointer on its way elsewhere shows nothing. */
const TOOLTIP_DELAY_MS = 500;

interface Props extends Omit<ButtonProps, "className" | "children"> {
  label: string;
  icon: LucideIcon;
  /** Shown in the tooltip. */
  keys?: string;
  variant?: "ghost" | "primary";
  className?: string;
}

export function IconButton({
  label,
  icon: Icon,
  keys,
  variant = "ghost",
  className,
  ...rest
}: Props) {
  return (
    <TooltipTrigger delay={TOOLTIP_DELAY_MS} closeDelay={0}>
      <Button
        {...rest}
        aria-label={label}
        className={classes(styles.button, styles[variant], styles.icon, className)}
      >
        <Icon size={15} strokeWidth={1.75} />
      </Button>
      <Tooltip className={classes(styles.tooltip)} offset={6}>
        {label}
        {keys && <Kbd>{keys}</Kbd>}
      </Tooltip>
    </TooltipTrigger>
  );
}
