import { literally } from "../design/literally";

/** What stays before the first find, so that a line too short for the text still shows it. */
const LEAD = 24;

/** A text from just before the first word that was searched for, with those words marked. */
export function Marked({ text, search }: { text: string; search: string }) {
  if (search === "") return text;
  const words = search.split(/\s+/).map(literally);
  const [start = "", ...rest] = text.split(new RegExp(`(${words.join("|")})`, "iu"));
  const letters = Array.from(start);
  const isFar = rest.length > 0 && letters.length > 2 * LEAD;
  return (
    <>
      {isFar ? `…${letters.slice(-LEAD).join("")}` : start}
      {rest.map((part, index) => (index % 2 === 0 ? <mark key={index}>{part}</mark> : part))}
    </>
  );
}
