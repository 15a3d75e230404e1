// The form for a new host, which the hub keeps only once it has reached it.

import { useState } from "react";

import { FormDialog } from "../../design/Dialog";
import { TextField } from "../../design/TextField";
import { call } from "../../hub/client";

export function AddHost({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState("");
  const [target, setTarget] = useState("");
  const [program, setProgram] = useState("");
  const host = { name: name.trim(), target: target.trim(), program: program.trim() || null };
  return (
    <FormDialog
      title="Add a host"
      submitLabel="Add"
      progress="Connecting…"
      onSubmit={() => call({ person: { add_host: host } })}
      onClose={onClose}
    >
      <TextField label="Name" placeholder="devbox" autoFocus value={name} onChange={setName} />
      <TextField
        label="SSH target"
        placeholder="user@machine, or a Host of your SSH config"
        value={target}
        onChange={setTarget}
      />
      <TextField
        label="Path of tieline there (optional)"
        placeholder="Looked for on PATH, in ~/.local/bin and in ~/.cargo/bin"
        value={program}
        onChange={setProgram}
      />
    </FormDialog>
  );
}
