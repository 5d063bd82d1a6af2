// What each of UNITER's tasks needs of its DBs, as its loaders and training scripts were released.
import type { FaultCode } from './problems.ts';

export const FEATURE_WIDTH = 2048;
export const SOFT_LABEL_WIDTH = 1601;
/** In the configs of the released models. */
export const VOCABULARY_SIZE = 28_996;
/** The default `max_txt_len`. */
export const LONGEST_TEXT = 60;

export interface TaskNeeds {
  /** The field of meta.json from which the training script reads the vocabulary's name. */
  nameField?: 'bert' | 'toker';
  /** The script asserts that all its text DBs give the same name. */
  comparesNames?: boolean;
  /** How many labels `target` chooses from, where it has labels and scores. */
  answers?: number;
  /** Warnings that stop this task. */
  stoppedBy?: FaultCode[];
}

const PRETRAINING = { nameField: 'bert', comparesNames: true } as const;

export const TASKS = {
  itm: { ...PRETRAINING, stoppedBy: ['img2txts-missing'] },
  mlm: { ...PRETRAINING, stoppedBy: ['empty-text'] },
  mrfr: PRETRAINING,
  mrc: PRETRAINING,
  vqa: { nameField: 'bert', comparesNames: true, answers: 3129 },
  ve: { nameField: 'bert', answers: 3 },
  nlvr2: {},
  re: { nameField: 'toker', comparesNames: true },
} satisfies Record<string, TaskNeeds>;

export type TaskName = keyof typeof TASKS;
export const TASK_NAMES = Object.keys(TASKS) as TaskName[];

export function needsOf(task: TaskName): TaskNeeds {
  return TASKS[task];
}
