// Under the map: what its arrows mean, and its zoom.

import { useReactFlow } from "@xyflow/react";
import { LayoutGrid, Link2, Maximize, Minus, Plus } from "lucide-react";
import { IconButton } from "../design/IconButton";
import { LOOKS } from "./looks";
import styles from "./TeamMap.module.css";

interface Props {
  onZoom: () => void;
  onFit: () => void;
  /** Absent while there is nothing to undo. */
  onTidy?: () => void;
}

export function Footer({ onZoom, onFit, onTidy }: Props) {
  const { zoomIn, zoomOut } = useReactFlow();
  const zoom = (step: () => Promise<boolean>) => () => {
    onZoom();
    void step();
  };

  return (
    <div className={styles.footer}>
      <ul aria-label="Legend">
        {Object.entries(LOOKS).map(([look, { label, icon: Icon }]) => (
          <li key={look} data-look={look}>
            <Icon size={12} /> {label}
          </li>
        ))}
        <li>Numbers are messages in the last hour</li>
      </ul>
      <p>
        Drag <Link2 size={13} role="img" aria-label="the link sign" /> from one card to another to
        link them
      </p>
      <IconButton data-repeats label="Zoom out" icon={Minus} onPress={zoom(zoomOut)} />
      <IconButton data-repeats label="Zoom in" icon={Plus} onPress={zoom(zoomIn)} />
      <IconButton label="Fit to the window" icon={Maximize} onPress={onFit} />
      <IconButton
        label="Lay out automatically"
        icon={LayoutGrid}
        isDisabled={!onTidy}
        onPress={onTidy}
      />
    </div>
  );
}
