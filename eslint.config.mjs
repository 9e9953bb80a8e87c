import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['.env/', 'build/', 'web/**/dist/'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.nodeBuiltin },
    rules: { eqeqeq: 'error', 'no-shadow': 'error', 'no-var': 'error', 'prefer-const': 'error' },
  },
  { files: ['web/**/*.js', 'web/tools/dawn.mjs'], languageOptions: { globals: globals.browser } },
];
