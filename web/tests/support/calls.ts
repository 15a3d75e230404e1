/** Getting between the page and the hub's answers. */

import type { Locator, Page, Route } from "playwright-core";

/** What the browser notes while the hub is away. Which error depends on how far a request had got. */
export const HUB_AWAY = /WebSocket|net::ERR_/;

/** Lets a test hold back, lose or repeat the page's calls of one verb, until it calls what is returned. */
export async function intercept(page: Page, verb: string, handle: (route: Route) => unknown) {
  await page.route("**/api/call", (route, request): unknown =>
    request.postData()?.includes(`"${verb}"`) ? handle(route) : route.fallback(),
  );
  return () => page.unroute("**/api/call");
}

/** For a loading state, which passes too quickly to be seen. Holds `verb` back until `sign` is on show. */
export async function showsWhileWaiting(verb: string, sign: Locator, act: () => Promise<unknown>) {
  const seen = sign.waitFor();
  await intercept(sign.page(), verb, (route) => seen.then(() => route.fallback()));
  await Promise.all([act(), seen]);
  await sign.waitFor({ state: "detached" });
}
