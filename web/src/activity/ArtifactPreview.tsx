// A shared file. Only what the hub found to be pixels is shown as an image; the rest is text at most.

import { Download, File, FileDiff, FileImage, FileText } from "lucide-react";
import { useCallback, useState } from "react";
import { Button } from "../design/Button";
import { IconButton } from "../design/IconButton";
import { toastError } from "../design/toast";
import { fetchBlob } from "../hub/client";
import type { Form, MessageView } from "../hub/generated";
import { useIsOnline } from "../hub/store";
import styles from "./ArtifactPreview.module.css";
import { excerptOf, readDiff, type Excerpt } from "./excerpt";
import { saveAs } from "./save";

const ICONS = { text: FileText, diff: FileDiff, image: FileImage, binary: File };

export function ArtifactPreview({ message: { id, artifact } }: { message: MessageView }) {
  const [content, setContent] = useState<Blob | Excerpt | "loading" | null>(null);
  const isOnline = useIsOnline();
  if (!artifact) return null;
  const { name, size, form, left_out } = artifact;
  const Icon = ICONS[form.kind];
  const read = () => fetchBlob(`/api/artifacts/${id}`);

  function toggle() {
    if (content === "loading") return;
    setContent(content ? null : "loading");
    if (content) return;
    read()
      .then((file) => contentOf(file, form))
      .then(setContent, (error: unknown) => {
        setContent(null);
        toastError(error);
      });
  }

  return (
    <figure className={styles.artifact}>
      <figcaption>
        <Icon size={14} />
        <span className={styles.name} title={name}>
          {name}
        </span>
        <span className={styles.size}>{sizeLabel(size)}</span>
        {form.kind !== "binary" && (
          <Button
            size="small"
            variant="ghost"
            isDisabled={!isOnline && content === null}
            onPress={toggle}
          >
            {content === null ? "Preview" : content === "loading" ? "Loading…" : "Hide"}
          </Button>
        )}
        <IconButton
          label={`Download ${name}`}
          icon={Download}
          isDisabled={!isOnline}
          onPress={() => void read().then((file) => saveAs(name, file), toastError)}
        />
      </figcaption>
      {left_out && <p className={styles.leftOut}>Left out: {left_out.join(", ")}.</p>}
      {content instanceof Blob ? (
        <Picture file={content} name={name} />
      ) : (
        content !== null &&
        content !== "loading" && (
          <Text excerpt={content} name={name} isDiff={form.kind === "diff"} />
        )
      )}
    </figure>
  );
}

async function contentOf(file: Blob, form: Form): Promise<Blob | Excerpt> {
  return form.kind === "image" ? new Blob([file], { type: form.media_type }) : excerptOf(file);
}

function Picture({ file, name }: { file: Blob; name: string }) {
  const [isBroken, setBroken] = useState(false);
  const show = useCallback(
    (image: HTMLImageElement) => {
      const url = URL.createObjectURL(file);
      image.src = url;
      return () => URL.revokeObjectURL(url);
    },
    [file],
  );
  if (isBroken) return <p className={styles.note}>This browser cannot show the image.</p>;
  return <img ref={show} alt={name} onError={() => setBroken(true)} />;
}

function Text({ excerpt, name, isDiff }: { excerpt: Excerpt; name: string; isDiff: boolean }) {
  const { lines, isCut } = excerpt;
  return (
    <>
      <pre role="group" aria-label={name} tabIndex={0}>
        <code>
          {isDiff
            ? readDiff(lines).map((kind, index) => (
                <span key={index} data-line={kind}>
                  {lines[index]}
                  {"\n"}
                </span>
              ))
            : lines.join("\n")}
        </code>
      </pre>
      {isCut && <p className={styles.note}>This is the start. The download has all of it.</p>}
    </>
  );
}

function sizeLabel(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  const kibibytes = Math.round(bytes / 1024);
  return kibibytes < 1024 ? `${kibibytes} KiB` : `${(kibibytes / 1024).toFixed(1)} MiB`;
}
