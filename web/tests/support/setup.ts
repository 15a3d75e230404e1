/** Runs once before the browser tests, and gets the programs that they need. */

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

import { findChromium, onPath } from "./chromium";

export function setup(): void {
  const hasBrowser = findChromium() !== undefined;
  // A bare container lacks the libraries that Playwright's build needs. Debian's package brings them.
  if (process.getuid?.() === 0 && isDebian()) {
    const missing = ["vim", "less"].filter((program) => onPath(program) === undefined);
    if (!hasBrowser) missing.push("chromium", "fonts-dejavu-core");
    if (missing.length === 0) return;
    run("apt-get", "update");
    run("apt-get", "install", "--yes", "--no-install-recommends", ...missing);
  } else if (!hasBrowser) {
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
