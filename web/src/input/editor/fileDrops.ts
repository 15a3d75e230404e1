// Images and files that are pasted or dropped into the editor.

import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { filesIn } from "../../design/filesIn";

export function fileDrops(attach: (files: File[], at?: number) => void): Extension {
  return EditorView.domEventHandlers({
    paste({ clipboardData }) {
      const files = filesIn(clipboardData);
      if (files.length === 0) return false;
      attach(files);
      return true;
    },
    drop({ dataTransfer, x, y }, view) {
      const files = [...(dataTransfer?.files ?? [])];
      if (files.length === 0) return false;
      attach(files, view.posAtCoords({ x, y }, false));
      view.focus();
      return true;
    },
  });
}
