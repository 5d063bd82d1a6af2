import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import svelte from 'eslint-plugin-svelte';
import globals from 'globals';
import ts from 'typescript-eslint';
import { importDirection } from './scripts/import-direction.js';
import { LAYERS } from './scripts/layers.js';

export default defineConfig(
  { ignores: ['dist/', 'release/'] },
  js.configs.recommended,
  ts.configs.strict,
  svelte.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: 'error',
      'no-restricted-syntax': [
        'error',
        {
          selector: "ExpressionStatement > CallExpression[callee.object.name='fc'][callee.property.name='assert']",
          message: 'fc.assert returns a promise. Await it, or the test cannot fail.',
        },
      ],
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['**/*.svelte', '**/*.svelte.ts'],
    languageOptions: { parserOptions: { parser: ts.parser } },
  },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  { files: ['renderer/**', 'test/e2e/**', 'test/bench/**'], languageOptions: { globals: globals.browser } },
  {
    files: ['{core,electron,renderer,fixtures}/**/*.{ts,svelte}'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    files: ['{core,electron,renderer,fixtures}/**/*.{js,ts,svelte}'],
    plugins: {
      boxwood: { rules: { 'import-direction': importDirection({ root: import.meta.dirname, layers: LAYERS }) } },
    },
    rules: { 'boxwood/import-direction': 'error' },
  },
);
