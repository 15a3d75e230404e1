// How well names fit what was typed.

/** 0 for a name that is just that, 1 for one that begins so, 2 for a word that does, and otherwise 3. */
export function distanceOf(names: string[], query: string): number {
  const wanted = folded(query);
  const distance = (name: string) => {
    if (name === wanted) return 0;
    if (name.startsWith(wanted)) return 1;
    return name.split(/[\s/:_-]/).some((word) => word.startsWith(wanted)) ? 2 : 3;
  };
  return Math.min(...names.map(folded).map(distance));
}

export function closestFirst<Item>(
  items: readonly Item[],
  query: string,
  namesOf: (item: Item) => string[],
): Item[] {
  return items.toSorted((a, b) => distanceOf(namesOf(a), query) - distanceOf(namesOf(b), query));
}

export function folded(text: string): string {
  return text.normalize("NFKC").toLowerCase();
}
