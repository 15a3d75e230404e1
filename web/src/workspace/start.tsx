// Starts the computer's page.

import type { ReactNode } from "react";
import { notifyOfNeeds } from "../control/notifications";
import { setCounterparts } from "../design/Advice";
import { followHub } from "../hub/events";
import { App } from "./App";
import { COUNTERPARTS } from "./counterparts";
import { holdThroughAutoLayout } from "./scene";
import { followPlace } from "./view";

export function start(): ReactNode {
  setCounterparts(COUNTERPARTS);
  followPlace();
  holdThroughAutoLayout();
  notifyOfNeeds();
  followHub();
  return <App />;
}
