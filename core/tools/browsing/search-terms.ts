/** The lower-case words and "quoted phrases" of a search. The window marks the same ones that the engine finds. */
export function searchTerms(search: string): string[] {
  const text = search.normalize().toLowerCase();
  return Array.from(text.matchAll(/"([^"]+)"|\S+/g), ([word, phrase]) => phrase ?? word);
}
