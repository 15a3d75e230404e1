// A string in the browser's storage. Where that is full, it lasts as long as the page.

export function stored(name: string) {
  const key = `tieline.input.${name}`;
  let overflow: string | null = null;
  return {
    get: (): string | null => overflow ?? localStorage.getItem(key),
    set(value: string | null): void {
      overflow = null;
      try {
        if (value === null) localStorage.removeItem(key);
        else localStorage.setItem(key, value);
      } catch {
        localStorage.removeItem(key);
        overflow = value;
      }
    },
  };
}
