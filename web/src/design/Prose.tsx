/** A sentence of the hub's, with what it puts in backticks set as code. */
export function Prose({ children }: { children: string }) {
  return children
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part));
}
