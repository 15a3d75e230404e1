/** Runs once before the browser tests, and gets a browser if there is none. */

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

import { findChromium } from "./chromium";

export function setup(): void {
  if (findChromium() !== undefined) return;
  // A bare container lacks the libraries that Playwright's build needs. Debian's package brings them.
  if (process.getuid?.() === 0 && isDebian()) {
    run("apt-get", "update");
    run("apt-get", "install", "--yes", "--no-install-recommends", "chromium", "fonts-dejavu-core");
  } else {
    run("npm", "exec", "--no", "--", "playwright-core", "install", "--no-shell", "chromium");
  }
}

function isDebian(): boolean {
  return (
    existsSync("/etc/os-release") && /^ID=debian$/m.test(readFileSync("/etc/os-release", "utf8"))
  );
}

function run(program: string, ...args: string[]): void {
  execFileSync(program, args, {
    stdio: "inherit",
    env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
  });
}
