// A terminal's screen at the size that it has on the computer, and the keys that answer a dialog.

import { ZoomIn, ZoomOut } from "lucide-react";
import { useCallback, useEffect, useRef, useState } from "react";
import { IconButton } from "../../design/IconButton";
import { useTheme } from "../../design/theme";
import type { TerminalView } from "../../hub/generated";
import { useIsOnline, useIsViewOnly } from "../../hub/store";
import { xtermTheme } from "../../terminal/look";
import { Mirror, type Freshness } from "../../terminal/mirror";
import { Panning } from "../../terminal/panning";
import { loadedFont } from "../../terminal/screen";
import { onWake } from "../wake";
import { KeyBar } from "./KeyBar";
import styles from "./LiveScreen.module.css";

interface Props {
  terminal: TerminalView;
  /** With undefined once it is not stale any more. */
  onStale: (since: number | undefined) => void;
}

export function LiveScreen({ terminal, onStale }: Props) {
  const { id, name } = terminal;
  const [freshness, setFreshness] = useState<Freshness>({ link: "connecting" });
  const [isOverview, setOverview] = useState(false);
  const shown = useRef<{ mirror: Mirror; panning: Panning }>(undefined);
  const isLive = useIsOnline() && freshness.link === "live";
  const isViewOnly = useIsViewOnly();
  const theme = useTheme();

  const mount = useCallback(
    (frame: HTMLDivElement) => {
      const mirror = new Mirror(id, setFreshness);
      const { xterm } = mirror;
      xterm.open(frame.querySelector("div") ?? frame);
      // With the focus, it would bring up the on-screen keyboard.
      xterm.textarea?.setAttribute("disabled", "");
      const panning = new Panning(xterm, frame);
      shown.current = { mirror, panning };
      void loadedFont().then((family) => {
        if (shown.current?.mirror === mirror) xterm.options.fontFamily = family;
      });
      mirror.connect();
      const stop = onWake(() => mirror.connect());
      return () => {
        shown.current = undefined;
        stop();
        panning.dispose();
        mirror.dispose();
      };
    },
    [id],
  );

  useEffect(() => shown.current?.panning.setOverview(isOverview), [isOverview]);

  useEffect(() => {
    if (shown.current) shown.current.mirror.xterm.options.theme = xtermTheme();
  }, [theme]);

  useEffect(() => {
    onStale(freshness.link === "stale" ? freshness.since : undefined);
    return () => onStale(undefined);
  }, [freshness, onStale]);

  const why = whyNotLive(terminal, freshness);

  function press(key: string) {
    shown.current?.mirror.press(key);
    shown.current?.panning.follow();
  }

  return (
    <>
      <div className={styles.screen} data-terminal={name} data-link={freshness.link}>
        <div
          ref={mount}
          className={styles.frame}
          role="group"
          aria-label={`Screen of ${name}`}
          tabIndex={0}
        >
          <div />
        </div>
        <p role="status" className={styles.notice}>
          {why && <span>{why}</span>}
        </p>
        <IconButton
          className={styles.zoom}
          label={isOverview ? "Enlarge the text" : "Show the whole width"}
          icon={isOverview ? ZoomIn : ZoomOut}
          onPress={() => setOverview(!isOverview)}
        />
      </div>
      {!isViewOnly && <KeyBar isDisabled={!isLive} onPress={press} />}
    </>
  );
}

/** That it is stale is for the header to say. */
function whyNotLive({ state, reason }: TerminalView, freshness: Freshness): string | undefined {
  if (freshness.link === "ended") return "The program has ended.";
  if (state === "unreachable") return reason?.text;
  return freshness.link === "connecting" ? "Connecting…" : undefined;
}
