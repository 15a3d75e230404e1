/** Times the page in the browser's own clock, so that driving the browser does not count. */

import type { Page } from "playwright-core";

interface Content {
  selector: string;
  /** What the element must hold. */
  text?: string;
}

/** Milliseconds from the first press or key of `act` to the end of a frame that shows `content`. */
export async function timeToPaint(page: Page, content: Content, act: () => Promise<void>) {
  const stopwatch = await page.evaluateHandle(({ selector, text }) => {
    const isShown = () => {
      const element = document.querySelector(selector);
      return (
        element?.checkVisibility({ visibilityProperty: true, opacityProperty: true }) === true &&
        (text === undefined || element.textContent.includes(text))
      );
    };
    if (isShown()) throw new Error(`${selector} is on show already.`);

    /** A task that is posted during a frame runs once that frame is painted. */
    const paint = () =>
      new Promise((resolve) => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = resolve;
        port2.postMessage(null);
      });

    /** Resizes are observed after every frame callback, in one of which xterm.js draws. */
    const isShownInNextFrame = () =>
      new Promise<boolean>((resolve) => {
        const observer = new ResizeObserver(() => {
          observer.disconnect();
          resolve(isShown());
        });
        observer.observe(document.body);
      });

    /** Asks for no frame. If one is due after a key, Chromium holds the socket's messages back for it. */
    const arrival = (wanted: string) =>
      new Promise<void>((resolve) => {
        const check = () => {
          if (!document.querySelector(selector)?.textContent.includes(wanted)) return;
          observer.disconnect();
          resolve();
        };
        const observer = new MutationObserver(check);
        observer.observe(document.body, { subtree: true, childList: true, characterData: true });
        check();
      });

    async function time() {
      const { timeStamp } = await new Promise<Event>((resolve) => {
        for (const type of ["pointerdown", "keydown", "beforeinput"])
          addEventListener(type, resolve, { capture: true, once: true });
      });
      if (text !== undefined) await arrival(text);
      for (let shown = false; !shown; await paint()) shown = await isShownInNextFrame();
      return performance.now() - timeStamp;
    }
    return { elapsed: time() };
  }, content);
  await act();
  return stopwatch.evaluate(({ elapsed }) => elapsed);
}
