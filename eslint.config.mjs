import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';
import { oldestConsole } from './scripts/oldest-console.mjs';

const tests = ['**/*.test.{ts,tsx}', '**/testing/**', 'integration-tests/{scenarios,cypress}/**'];

const folders = (...names) => ({
  regex: `^\\..*/(${names.join('|')})(/|$)`,
  message: 'This crosses a layer; see docs/architecture.md.',
});
const noNode = { regex: '^node:', message: 'This code also runs in the browser.' };
const layer = (files, ...patterns) => ({
  files: [files],
  ignores: tests,
  rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
});

const POOLS = ['src/{core,controller}/pools/**', 'src/plugin/node-pools/**', 'src/api/**'];
const withoutPools = (files, rest) => {
  const message = 'The drain controller stands without pools. Only its wiring imports them, through their index.';
  const patterns = [{ regex: `^\\.(?!.*/api/ours/).*/pools${rest}`, message }];
  return { files, ignores: [...tests, ...POOLS], rules: { 'no-restricted-imports': ['error', { patterns }] } };
};

export default defineConfig(
  { ignores: ['dist', '.lab', '**/node_modules'] },
  js.configs.recommended,
  tseslint.configs.strict,
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }] } },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: tests,
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/consistent-type-imports': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
      eqeqeq: 'error',
    },
  },
  { files: tests, rules: { '@typescript-eslint/no-non-null-assertion': 'off' } },
  { files: ['src/plugin/**', 'integration-tests/console/**'], ...reactHooks.configs['recommended-latest'] },
  { files: ['src/plugin/**/*.{ts,tsx}'], ignores: tests, ...oldestConsole },

  layer('src/api/**', folders('core', 'kube', 'controller', 'plugin', 'cli', 'integration-tests'), noNode),
  layer('src/kube/**', folders('core', 'controller', 'plugin', 'cli', 'integration-tests', 'api/(?!(object|text)$).*')),
  layer('src/controller/**', folders('plugin', 'cli', 'integration-tests')),
  layer('src/plugin/**', folders('kube', 'controller', 'cli', 'integration-tests'), noNode, {
    regex: '^zod$|/api/ours/schemas/',
    allowTypeImports: true,
    message: 'Import only types: zod must stay out of the browser.',
  }),
  layer('src/cli/**', folders('controller', 'plugin', 'integration-tests')),
  layer('integration-tests/lab/**', folders('src/core', 'src/controller', 'src/cli')),
  layer('src/core/**', folders('kube', 'controller', 'plugin', 'cli', 'integration-tests'), {
    regex: '^(?!temporal-polyfill$|csv-stringify/)[^.]|/api/ours/schemas/',
    allowTypeImports: true,
    message: 'core is pure: no I/O, React or validation library.',
  }),
  // ESLint's own rule, so that these add to the layers above and do not replace them.
  withoutPools(['src/**'], '(/|$)'),
  withoutPools(['src/controller/{commands,admission}/**'], '/'),
  {
    files: ['src/core/**'],
    ignores: tests,
    rules: {
      'no-restricted-globals': ['error', 'setTimeout', 'setInterval', 'fetch', 'process', 'performance'],
      'no-restricted-syntax': [
        'error',
        {
          selector:
            "NewExpression[callee.name='Date'][arguments.length=0], MemberExpression[object.name='Date'][property.name='now']",
          message: 'core has no clock: take the time as an argument.',
        },
      ],
    },
  },
);
