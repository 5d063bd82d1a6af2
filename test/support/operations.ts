// The whole table of operations, loaded once, for tests that look through it.
import { operationNamed } from '../../core/operations/operation.ts';
import { loadOperations } from '../../core/operations/table.ts';

const operations = await loadOperations();

export const allOperations = () => operations;
export const findOperation = (name: string) => operationNamed(name, operations);
