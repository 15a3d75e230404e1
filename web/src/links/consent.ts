import { ask } from "../design/ask";

/** Shows the hub's sentences on read access, and says whether the person agreed to them. */
export function askConsent(sentences: string[]): Promise<boolean> {
  return ask({ title: "Allow read access?", submitLabel: "Allow" }, sentences);
}
