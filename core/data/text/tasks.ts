export const TEXT_TASKS = ['captions', 'vqa', 'nlvr2', 've', 're'] as const;

export type TextTask = (typeof TEXT_TASKS)[number];

/** What one text of each task is called. */
export const TEXT_NOUNS: Record<TextTask, string> = {
  captions: 'caption',
  vqa: 'question',
  nlvr2: 'statement',
  ve: 'hypothesis pair',
  re: 'expression',
};

/** As a column's name, it stands for the number of the row, counted from 0. */
export const ROW_NUMBER = '#';

export const TASK_TITLES: Record<(typeof TEXT_TASKS)[number], string> = {
  captions: 'Captions',
  vqa: 'Question answering (VQA)',
  nlvr2: 'Image pairs (NLVR2)',
  ve: 'Visual entailment',
  re: 'Referring expressions',
};
