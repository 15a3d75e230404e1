// What restarts have left to mend: teams to resume, and quarantined links.

import { ChevronDown, ChevronRight, Play } from "lucide-react";
import { useState } from "react";
import { Button } from "../design/Button";
import { counted } from "../design/counted";
import { ProjectName } from "../design/HostTag";
import { keepFocus } from "../design/keepFocus";
import { useIsOnline, useIsViewOnly, useWorkspace } from "../hub/store";
import { useQuarantined } from "../messages/quarantine";
import { QuarantineList } from "../messages/QuarantineList";
import { resumeTeam } from "../workspace/lifecycle";
import styles from "./MissionControl.module.css";

export function Recovery({ folder }: { folder: string | null }) {
  const isViewOnly = useIsViewOnly();
  const projects = useWorkspace((workspace) => workspace.projects).filter(
    (project) =>
      !isViewOnly && project.can_resume && (folder === null || project.folder === folder),
  );
  const quarantined = useQuarantined(folder).length;
  const [isListed, setListed] = useState(false);
  const isOnline = useIsOnline();
  if (projects.length + quarantined === 0) return null;

  return (
    <section ref={keepFocus} className={styles.recovery} aria-label="Recovery">
      {projects.map((project) => (
        <div key={project.folder} className={styles.team}>
          <ProjectName {...project} />
          <Button
            size="small"
            icon={Play}
            aria-label={`Resume team ${project.name}`}
            isDisabled={!isOnline}
            onPress={() => resumeTeam(project)}
          >
            Resume team
          </Button>
        </div>
      ))}
      {quarantined > 0 && (
        <button
          className={styles.quarantine}
          aria-expanded={isListed}
          onClick={() => setListed(!isListed)}
        >
          {counted(quarantined, "quarantined link")}
          {isListed ? <ChevronDown size={14} /> : <ChevronRight size={14} />}
        </button>
      )}
      {isListed && <QuarantineList folder={folder} />}
    </section>
  );
}
