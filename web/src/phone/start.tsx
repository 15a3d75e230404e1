// Starts the page of a paired device.

import type { ReactNode } from "react";
import { setCounterparts } from "../design/Advice";
import { followHub, refreshHub } from "../hub/events";
import { useHub } from "../hub/store";
import { App } from "./App";
import { COUNTERPARTS } from "./counterparts";
import "./device.css";
import { offerInstalling } from "./installing";
import { followNeeds } from "./notifications/badge";
import { followInvitations, usePairing } from "./pairing/pairing";
import { followViewport } from "./viewport";
import { onWake } from "./wake";

export function start(): ReactNode {
  document.documentElement.dataset.device = "";
  useHub.setState({ isViewOnly: usePairing.getState().device?.role !== "control" });
  setCounterparts(COUNTERPARTS);
  followInvitations();
  followViewport();
  offerInstalling();
  followNeeds();
  followHub();
  onWake(refreshHub);
  return <App />;
}
