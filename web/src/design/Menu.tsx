import type { ReactNode } from "react";
import { Menu as AriaMenu, MenuItem, MenuTrigger, Popover } from "react-aria-components";
import { classes } from "./classes";
import styles from "./Menu.module.css";

/** Something that the person can do, from a menu or from the command palette. */
export interface Action {
  id: string;
  label: string;
  icon: ReactNode;
  detail?: ReactNode;
  run: () => void;
}

/** The child is the button that opens it. */
export function Menu({ actions, children }: { actions: Action[]; children: ReactNode }) {
  return (
    <MenuTrigger>
      {children}
      <Popover className={classes(styles.popover)} placement="bottom start" offset={4}>
        <AriaMenu className={classes(styles.menu)}>
          {actions.map((action) => (
            <MenuItem
              key={action.id}
              id={action.id}
              className={classes(styles.item)}
              textValue={action.label}
              onAction={action.run}
            >
              {action.icon}
              <span className={styles.label}>{action.label}</span>
              {action.detail}
            </MenuItem>
          ))}
        </AriaMenu>
      </Popover>
    </MenuTrigger>
  );
}
