/** A ref for the chosen option of a list, which scrolls it into view. */
export function reveal(option: HTMLElement | null): void {
  option?.scrollIntoView({ block: "nearest" });
}
