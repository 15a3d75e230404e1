import { createRoot } from "react-dom/client";
import "./design/base.css";
import { ignoreSecondClicks } from "./design/clicks";
import { followTheme } from "./design/theme";
import { isDevice } from "./hub/device";
import { adoptToken } from "./hub/token";
import { followAddress } from "./workspace/address";

if (!isDevice) adoptToken();
followAddress();
followTheme();
ignoreSecondClicks();

// Apart, so that a device on a slow network loads nothing that only the computer shows.
const layout = isDevice ? () => import("./phone/start") : () => import("./workspace/start");
const root = createRoot(document.getElementById("root") ?? document.body);
layout().then(
  ({ start }) => root.render(start()),
  () => root.render(<a href="/">The page was cut off while it loaded. Try again.</a>),
);
