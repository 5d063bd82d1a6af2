export const TEXT_TASKS = ['captions', 'vqa'] as const;

export type TextTask = (typeof TEXT_TASKS)[number];
