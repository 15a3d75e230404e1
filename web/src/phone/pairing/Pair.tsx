// The form that pairs this device, with a code from the address or one that is typed.

import { useState, type SyntheticEvent } from "react";
import { Button } from "../../design/Button";
import { Advice } from "../../design/Advice";
import { TextField } from "../../design/TextField";
import { explain } from "../../hub/client";
import { useConnection } from "../../hub/store";
import styles from "./Pair.module.css";
import { pair, usePairing } from "./pairing";

export function Pair() {
  const { device, invitation } = usePairing();
  const isSignedOut = useConnection() === "signed_out";
  const [code, setCode] = useState(invitation ?? "");
  const [name, setName] = useState(device?.name ?? likelyName());
  const [isPending, setPending] = useState(false);
  const [problem, setProblem] = useState<string>();

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (isPending) return;
    setProblem(undefined);
    setPending(true);
    pair({ code, name }).catch((error: unknown) => {
      setProblem(explain(error));
      setPending(false);
    });
  }

  return (
    <main className={styles.page}>
      <form className={styles.form} onSubmit={submit}>
        <img src="/icon.svg" alt="Tieline" width={48} height={48} />
        <h1>{device && isSignedOut ? "This device is no longer paired" : "Pair this device"}</h1>
        <p>
          {invitation === null ? (
            <>
              Run <code>tieline pair</code> on the computer, or open Settings → Phone there, and
              type the code.
            </>
          ) : (
            "The computer lists it under this name, and can revoke it at any time."
          )}
        </p>
        <TextField
          label="Code"
          className={styles.code}
          placeholder="XXXX-XXXX-XXXX"
          autoComplete="one-time-code"
          autoCorrect="off"
          value={code}
          onChange={setCode}
        />
        <TextField label="Name of this device" value={name} onChange={setName} />
        {problem && (
          <p role="alert" className={styles.problem}>
            <Advice>{problem}</Advice>
          </p>
        )}
        <Button type="submit" variant="primary" isDisabled={code.trim() === ""}>
          {isPending ? "Pairing…" : "Pair"}
        </Button>
        {device && !isSignedOut && (
          <Button onPress={() => usePairing.setState({ invitation: null })}>
            Keep the present pairing
          </Button>
        )}
        {"standalone" in navigator && !navigator.standalone && (
          <p className={styles.hint}>
            For notifications on an iPhone or iPad, first choose Share → Add to Home Screen, and
            type the code in that app.
          </p>
        )}
      </form>
    </main>
  );
}

function likelyName(): string {
  return /iPhone|iPad|Android/.exec(navigator.userAgent)?.[0] ?? "Phone";
}
