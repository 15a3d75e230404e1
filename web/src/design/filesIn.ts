/** The files that a paste or a drop brings. */
export function filesIn(data: DataTransfer | null): File[] {
  // Office programs add a picture of the text that was copied. The text is what is meant.
  const isText = ["text/html", "text/plain"].every((type) => data?.getData(type));
  return data && !isText ? [...data.files] : [];
}
