/** Measures text by grapheme cluster, as the keeper and the agents do. */

import { UnicodeGraphemesAddon } from "@xterm/addon-unicode-graphemes";
import type { IUnicodeVersionProvider, Terminal } from "@xterm/xterm";

const GRINNING_FACE = 0x1f600;
const EMOJI_SELECTOR = 0xfe0f;
/** Below this are flags and skin tones, which have rules of their own, and no new emoji. */
const NEWER_EMOJI_START = 0x1f680;

/** The addon knows Unicode 15. What it would measure too narrow is shown to it as a character it knows. */
function standIn(code: number): number {
  if (code === 0xff9e || code === 0xff9f) return EMOJI_SELECTOR;
  const isEmoji =
    code >= NEWER_EMOJI_START && /\p{Emoji_Presentation}/u.test(String.fromCodePoint(code));
  return isEmoji ? GRINNING_FACE : code;
}

export function measureClusters({ unicode }: Pick<Terminal, "unicode">): void {
  const register = (provider: IUnicodeVersionProvider) =>
    unicode.register({
      version: provider.version,
      wcwidth: (code) => provider.wcwidth(standIn(code)),
      charProperties: (code, preceding) => provider.charProperties(standIn(code), preceding),
    });
  // The addon hands out its rules only by registering them.
  const registry = { register, versions: [], activeVersion: unicode.activeVersion };
  const addon: { activate(host: Pick<Terminal, "unicode">): void } = new UnicodeGraphemesAddon();
  addon.activate({ unicode: registry });
  unicode.activeVersion = registry.activeVersion;
}
