// Roles: names such as `review` that stand for an agent and a model.

import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { Button } from "../../design/Button";
import { FormDialog } from "../../design/Dialog";
import { IconButton } from "../../design/IconButton";
import { Select } from "../../design/Select";
import { TextField } from "../../design/TextField";
import { useIsOnline, useWorkspace } from "../../hub/store";
import { ModelField } from "../fields/ModelField";
import { Row } from "../fields/Row";
import { useSettingText } from "../fields/useSettingText";
import { Blank, Card, Part } from "../Section";
import { rolesIn, set, type Role } from "../values";

export function Roles() {
  const roles = rolesIn(useWorkspace((workspace) => workspace.settings));
  const [isAdding, setAdding] = useState(false);
  return (
    <Part
      title="Roles"
      description="An agent that delegates chooses a kind or a role, and nothing else."
      action={
        <Button
          size="small"
          icon={Plus}
          isDisabled={!useIsOnline()}
          onPress={() => setAdding(true)}
        >
          Add role
        </Button>
      }
    >
      <Card>
        {roles.map((role) => (
          <RoleRow key={role.name} role={role} />
        ))}
        {roles.length === 0 && (
          <Blank>
            No roles yet. A role such as <code>review</code> stands for an agent and a model.
          </Blank>
        )}
      </Card>
      {isAdding && <AddRole roles={roles} onClose={() => setAdding(false)} />}
    </Part>
  );
}

function RoleRow({ role: { name, agent } }: { role: Role }) {
  const isOnline = useIsOnline();
  const { error, choose } = useSettingText(`roles.${name}.agent`);
  const model = useSettingText(`roles.${name}.model`);
  const takesModel = useWorkspace(({ agents }) =>
    agents.some(({ kind, takes_model }) => kind === agent && takes_model),
  );
  return (
    <Row label={<bdi>{name}</bdi>} error={error ?? model.error}>
      <Select
        label={`Agent for ${name}`}
        isLabelHidden
        isDisabled={!isOnline}
        options={useKinds()}
        value={agent}
        onChange={(kind) => {
          // One agent's model means nothing to another.
          if (model.text !== "") model.choose("");
          choose(kind);
        }}
      />
      {takesModel && (
        <ModelField
          key={agent}
          setting={`roles.${name}.model`}
          agent={agent}
          label={`Model for ${name}`}
          placeholder="Its default model"
        />
      )}
      <IconButton
        label={`Remove ${name}`}
        icon={Trash2}
        isDisabled={!isOnline}
        onPress={() => choose("")}
      />
    </Row>
  );
}

function AddRole({ roles, onClose }: { roles: Role[]; onClose: () => void }) {
  const kinds = useKinds();
  const [typed, setTyped] = useState("");
  const [agent, setAgent] = useState(kinds[0]?.id ?? "");
  const name = typed.trim();
  const replaced = roles.find((role) => role.name === name);

  async function save() {
    if (replaced && replaced.agent !== agent) await set(`roles.${name}.model`, "");
    await set(`roles.${name}.agent`, agent);
  }

  return (
    <FormDialog
      title="Add a role"
      submitLabel={replaced ? "Replace" : "Add"}
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label="Name" placeholder="review" autoFocus value={typed} onChange={setTyped} />
      <Select label="Agent" options={kinds} value={agent} onChange={setAgent} />
    </FormDialog>
  );
}

/** The installed ones first. */
function useKinds() {
  return useWorkspace((workspace) => workspace.agents)
    .toSorted((a, b) => Number(b.installed) - Number(a.installed))
    .map(({ kind, name, installed }) => ({
      id: kind,
      label: installed ? name : `${name} (not installed)`,
    }));
}
