/** WebGL draws floods faster and joins box-drawing characters without seams, given a real GPU. */

import { WebglAddon } from "@xterm/addon-webgl";
import type { Terminal } from "@xterm/xterm";

let hasGpu: boolean | undefined;

/** Without one, or once the browser takes the context back, xterm.js draws with the DOM. */
export function accelerate(xterm: Terminal, changed: () => void): void {
  hasGpu ??= findGpu();
  if (!hasGpu) return;
  const addon = new WebglAddon();
  addon.onContextLoss(() => {
    addon.dispose();
    changed();
  });
  xterm.loadAddon(addon);
}

function findGpu(): boolean {
  const gl = document
    .createElement("canvas")
    .getContext("webgl2", { failIfMajorPerformanceCaveat: true });
  if (!gl) return false;
  const names = gl.getExtension("WEBGL_debug_renderer_info");
  const name = String(gl.getParameter(names?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER));
  gl.getExtension("WEBGL_lose_context")?.loseContext();
  return !/swiftshader|llvmpipe/i.test(name);
}
