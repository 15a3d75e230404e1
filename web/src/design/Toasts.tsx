import { CircleAlert, Info, X } from "lucide-react";
import { IconButton } from "./IconButton";
import { Advice } from "./Advice";
import { dismissToast, useToasts } from "./toast";
import styles from "./Toasts.module.css";

export function Toasts() {
  return (
    <div className={styles.toasts}>
      {useToasts().map((toast) => (
        <div key={toast.title} className={styles.toast} role="alert">
          {toast.isNews ? <Info size={15} color="var(--accent-text)" /> : <CircleAlert size={15} />}
          <div>
            <p>
              <Advice>{toast.title}</Advice>
            </p>
            {toast.detail && (
              <p className={styles.detail}>
                <Advice onFollow={() => dismissToast(toast)}>{toast.detail}</Advice>
              </p>
            )}
          </div>
          <IconButton label="Dismiss" icon={X} onPress={() => dismissToast(toast)} />
        </div>
      ))}
    </div>
  );
}
