// One pairing code for as long as it is good, and then what became of it.

import { CircleCheck, CircleOff } from "lucide-react";
import { useEffect, useState } from "react";
import { Button } from "../../design/Button";
import { toastError } from "../../design/toast";
import { call } from "../../hub/client";
import type { DeviceView, Pairing } from "../../hub/generated";
import { useHub } from "../../hub/store";
import styles from "./phone.module.css";
import { QrPicture } from "./QrPicture";
import { ROLES } from "./roles";

export interface Invited {
  pairing: Pairing;
  /** The devices that were paired before it. */
  earlier: DeviceView[];
}

const SECOND_MS = 1000;

export function Invitation({ pairing, earlier }: Invited) {
  const fate = useFate(pairing, earlier);
  const seconds = useSecondsUntil(pairing.expires_at);
  const isOpen = fate === undefined && seconds > 0;
  return (
    <div>
      {isOpen && <Code pairing={pairing} seconds={seconds} />}
      <div role="status">{!isOpen && <Ending fate={fate} />}</div>
    </div>
  );
}

function Code({ pairing, seconds }: { pairing: Pairing; seconds: number }) {
  const { qr, url, code, role, fingerprint } = pairing;
  return (
    <div className={styles.invitation}>
      <QrPicture rows={qr} />
      <div className={styles.terms}>
        <p>
          Scan this with the phone’s camera, or open <code>{new URL(url).origin}</code> there and
          type the code.
        </p>
        <div>
          <p className={styles.code}>{code}</p>
          <p>
            It pairs one device, with the role {ROLES[role].label}, and expires in{" "}
            <span role="timer">
              {Math.floor(seconds / 60)}:{String(seconds % 60).padStart(2, "0")}
            </span>
            .
          </p>
        </div>
        {fingerprint !== null && (
          <div>
            <p>The phone will warn of the generated certificate. Go on only if its SHA-256 is</p>
            <p className={styles.fingerprint}>{fingerprint}</p>
          </div>
        )}
        <div>
          <Button
            size="small"
            onPress={() => void call({ person: "cancel_pairing" }).catch(toastError)}
          >
            Cancel code
          </Button>
        </div>
      </div>
    </div>
  );
}

type Fate = DeviceView | "cancelled" | "outdated" | undefined;

const ENDINGS = {
  cancelled: "The code is cancelled.",
  outdated: "The code is out of date.",
  expired: "The code has expired.",
};

function Ending({ fate }: { fate: Fate }) {
  if (typeof fate === "object") {
    return (
      <p className={styles.ending} data-paired>
        <CircleCheck size={14} />
        <span>
          <bdi>{fate.name}</bdi> has paired.
        </span>
      </p>
    );
  }
  return (
    <p className={styles.ending}>
      <CircleOff size={14} />
      {ENDINGS[fate ?? "expired"]} Pair gives a new one.
    </p>
  );
}

/** A code is no use once it is replaced or cancelled, or its hub has stopped, or serves devices elsewhere or not at all. */
function useFate({ url, expires_at }: Pairing, earlier: DeviceView[]): Fate {
  const [fate, setFate] = useState<Fate>();
  useEffect(() => {
    if (fate) return;
    return useHub.subscribe(({ connection, workspace: { phone } }, before) => {
      const device = phone.devices.find(({ id }) => !earlier.some((it) => it.id === id));
      const hasMoved = phone.url !== before.workspace.phone.url && !url.startsWith(`${phone.url}/`);
      const hasEnded = before.workspace.phone.code_expires_at === expires_at;
      const isLater = Date.parse(phone.code_expires_at ?? "") > Date.parse(expires_at);
      if (device) setFate(device);
      else if (phone.code_expires_at !== expires_at && (hasEnded || isLater))
        setFate(phone.code_expires_at === null && !hasMoved ? "cancelled" : "outdated");
      else if (hasMoved || connection !== "online") setFate("outdated");
    });
  }, [url, expires_at, earlier, fate]);
  return fate;
}

function useSecondsUntil(moment: string): number {
  const [now, setNow] = useState(Date.now);
  const seconds = Math.ceil((Date.parse(moment) - now) / SECOND_MS);
  const isAhead = seconds > 0;
  useEffect(() => {
    if (!isAhead) return;
    const clock = setInterval(() => setNow(Date.now()), SECOND_MS);
    return () => clearInterval(clock);
  }, [isAhead]);
  return seconds;
}
