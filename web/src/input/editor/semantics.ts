// What assistive technology is told: a text box that is a combobox while the picker is open.

import { StateEffect, StateField } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

type Attributes = Record<string, string>;

export const setDescription = StateEffect.define<Attributes>();
export const setCombobox = StateEffect.define<Attributes>();

export const semantics = [setDescription, setCombobox].map((set) =>
  StateField.define<Attributes>({
    create: () => ({}),
    update: (attributes, { effects }) => effects.findLast((it) => it.is(set))?.value ?? attributes,
    provide: (field) => EditorView.contentAttributes.from(field),
  }),
);
