// The person's changes to a link.

import { call } from "../hub/client";
import type { Command, LinkView, Mode, Permission } from "../hub/generated";
import { inTurn } from "../hub/inTurn";
import { askConsent } from "./consent";
import { acceptsLosses } from "./losses";

export function setMode(link: LinkView, mode: Mode): void {
  inTurn(() => call({ person: { connect: { ...endsOf(link), mode, permissions: null } } }));
}

export function grant(link: LinkView, permission: Permission): void {
  inTurn(async () => {
    const consent = { ...endsOf(link), permissions: [permission] };
    const terms = await call({ person: { consent } });
    if (terms.length > 0 && !(await askConsent(terms))) return;
    await call({ person: { permit: { ...endsOf(link), permission, granted: true } } });
  });
}

export function revoke(link: LinkView, permission: Permission): void {
  narrow({ person: { permit: { ...endsOf(link), permission, granted: false } } });
}

export function unlink(link: LinkView): void {
  narrow({ person: { disconnect: endsOf(link) } });
}

function narrow(command: Command) {
  inTurn(async () => (await acceptsLosses(command)) && call(command));
}

function endsOf(link: LinkView) {
  return { from: link.from_id, to: link.to_id };
}
