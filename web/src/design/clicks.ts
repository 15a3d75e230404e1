// By the second half of a double click, another button or a dialog's backdrop may lie under the pointer.

let isSecond = false;

/** A double click then acts once, anywhere but inside `data-repeats`, as on keys and zoom buttons. */
export function ignoreSecondClicks(): void {
  addEventListener("click", ({ detail }) => (isSecond = detail > 1), true);
  // On the document, where React Aria still sees it. Otherwise that would make up a click of its own.
  document.addEventListener(
    "click",
    (event) => {
      const mayRepeat = event.target instanceof Element && event.target.closest("[data-repeats]");
      if (!isSecond || mayRepeat) return;
      event.stopPropagation();
      event.preventDefault();
    },
    true,
  );
}

export function isSecondClick(): boolean {
  return isSecond;
}
