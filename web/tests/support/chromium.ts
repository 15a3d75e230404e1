/** Finds and starts the browser. */

import { existsSync } from "node:fs";
import path from "node:path";

import { type Browser, chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** Each new window would draw its address bar's popups ahead, for most of a second of CPU. */
const POPUPS = ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup"];

/** Those that Playwright turns off, since a second list takes the place of its own. */
const PLAYWRIGHTS =
  `AimEnabled AvoidCorsURLLoaderRestartOnRedirect AvoidUnnecessaryBeforeUnloadCheckSync
  DestroyProfileOnBrowserClose HttpsFirstBalancedModeAutoEnable HttpsUpgrades LensOverlay MediaRouter
  NetworkTimeServiceQuerying OptimizationHints PaintHolding PreconnectToSearch
  SuppressFullscreenFromUnfocusedView ThirdPartyStoragePartitioning`.split(/\s+/);

export function onPath(name: string): string | undefined {
  const folders = process.env.PATH?.split(path.delimiter) ?? [];
  return folders.map((folder) => path.join(folder, name)).find(existsSync);
}

/** The one that `TIELINE_CHROMIUM` names, or one on `PATH`, or Playwright's own. */
export function findChromium(): string | undefined {
  const installed = NAMES.map(onPath).find((found) => found !== undefined);
  return process.env.TIELINE_CHROMIUM ?? installed ?? [chromium.executablePath()].find(existsSync);
}

export function launchChromium(...flags: string[]): Promise<Browser> {
  const executablePath = findChromium();
  if (executablePath === undefined) {
    throw new Error("There is no Chromium. Run `cargo xtask test`, or set TIELINE_CHROMIUM.");
  }
  const features = `--disable-features=${[...POPUPS, ...PLAYWRIGHTS].join()}`;
  // With a GPU the terminals are drawn on a canvas, where no test can read them.
  return chromium.launch({ executablePath, args: ["--disable-gpu", features, ...flags] });
}
