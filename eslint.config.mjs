import js from '@eslint/js';
import {defineConfig, globalIgnores} from 'eslint/config';
import globals from 'globals';

// What the linker in serrano_scrapy/browser/linker.py cannot read.
const UNLINKABLE = [
  'ImportDefaultSpecifier', 'ImportNamespaceSpecifier', 'ImportExpression',
  'ExportDefaultDeclaration', 'ExportAllDeclaration', 'ExportSpecifier',
  'ExportNamedDeclaration > VariableDeclaration:matches([kind!="const"], [declarations.length>1])',
];

export default defineConfig(
  globalIgnores(['.venv', '**/build', 'dist']),
  {
    files: ['**/*.{js,mjs,jsx}'],
    extends: [js.configs.recommended],
    languageOptions: {globals: globals.browser, parserOptions: {ecmaFeatures: {jsx: true}}},
    rules: {
      'eqeqeq': ['error', 'smart'],
      'no-control-regex': 'off',
      // A variable that is missing must not pass for one of the window's.
      'no-restricted-globals': ['error', 'event', 'name', 'length', 'status', 'stop', 'open', 'close', 'self'],
      'no-var': 'error',
      'prefer-const': ['error', {destructuring: 'all'}],
    },
  },
  {files: ['benchmarks/**/*.js'], languageOptions: {sourceType: 'script'}},
  {
    files: ['serrano_scrapy/browser/page/**', 'serrano_scrapy/dom/**'].map(folder => `${folder}/*.js`),
    rules: {
      'no-restricted-syntax': ['error', {
        selector: UNLINKABLE.join(),
        message: 'The linker reads named imports, and `export` before one const, function or class.',
      }],
    },
  },
);
