// The question before a host is removed. Force is offered only once the hub has refused without it.

import { useState } from "react";

import { FormDialog } from "../../design/Dialog";
import { Switch } from "../../design/Switch";
import { isRefusal } from "../../hub/client";
import { callOnce } from "../../hub/once";

export function RemoveHost({ name, onClose }: { name: string; onClose: () => void }) {
  const [wasRefused, setRefused] = useState(false);
  const [force, setForce] = useState(false);

  async function remove() {
    try {
      await callOnce({ person: { remove_host: { name, force } } });
    } catch (error) {
      if (isRefusal(error, "wrong_state")) setRefused(true);
      throw error;
    }
  }

  return (
    <FormDialog
      title={`Remove ${name}?`}
      submitLabel="Remove"
      isDestructive
      onSubmit={remove}
      onClose={onClose}
    >
      <p>Tieline forgets this host and its projects. Their folders are not touched.</p>
      {/* A switch and not a second button, so that a double click cannot force. */}
      {wasRefused && (
        <Switch
          isSelected={force}
          description="Its open terminals are given up, and may run on there."
          onChange={setForce}
        >
          Force
        </Switch>
      )}
    </FormDialog>
  );
}
