// The cleaning rules that the engine and the window both know by their text.

export const NO_COPY = 'duplicate_of IS NULL';
export const NO_LEAK = 'leak IS NULL';
