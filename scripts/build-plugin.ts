import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { build, type Plugin } from 'esbuild';

const CONSOLE = 'integration-tests/console';
const PLUGIN_INPUTS = ['src/plugin', 'src/api', 'src/core', 'locales', 'console-extensions.json', 'webpack.config.ts'];
const COMMON_INPUTS = ['package.json', 'package-lock.json', 'scripts/build-plugin.ts'];

/** Builds dist/plugin and the development console, dist/console, unless they are current. */
export async function buildPlugin(): Promise<void> {
  await Promise.all([
    unlessCurrent('plugin', PLUGIN_INPUTS, bundlePlugin),
    unlessCurrent('console', [CONSOLE, 'integration-tests/lab/users.ts', 'src/api'], bundleConsole),
  ]);
}

async function unlessCurrent(name: string, inputs: string[], bundle: (folder: string) => Promise<void>): Promise<void> {
  const folder = resolve('dist', name);
  const stamp = resolve('dist', `.${name}.sha256`);
  const digest = digestOf([...inputs, ...COMMON_INPUTS]);
  if (existsSync(folder) && existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return;

  console.log(`Building dist/${name}...`);
  for (const path of [stamp, folder]) rmSync(path, { recursive: true, force: true });
  await bundle(folder);
  writeFileSync(stamp, digest);
}

function digestOf(inputs: string[]): string {
  const filesOf = (path: string): string[] =>
    statSync(path).isDirectory() ? readdirSync(path).flatMap((name) => filesOf(join(path, name))) : [path];
  const hash = createHash('sha256');
  for (const file of inputs.filter(existsSync).flatMap(filesOf)) {
    if (!file.includes('.test.')) hash.update(file).update(readFileSync(file));
  }
  return hash.digest('hex');
}

async function bundlePlugin(path: string): Promise<void> {
  // Imported late, because loading webpack takes longer than finding that there is nothing to do.
  const { default: webpack } = await import('webpack');
  const { default: config } = await import('../webpack.config');
  // The console's SDK says where it has found each PatternFly package, and has no switch for that.
  const { info } = console;
  console.info = () => undefined;
  const compiler = webpack({ ...config, output: { ...config.output, path } });
  console.info = info;
  const stats = await promisify(compiler.run.bind(compiler))();
  if (stats?.hasErrors() || stats?.hasWarnings()) throw new Error(stats.toString('errors-warnings'));
}

/** As in the real console, PatternFly's styles come from its one stylesheet, not from each component. */
const withoutComponentStyles: Plugin = {
  name: 'without-component-styles',
  setup: (bundler) => bundler.onLoad({ filter: /react-styles.*\.css$/ }, () => ({ contents: '', loader: 'empty' })),
};

async function bundleConsole(outdir: string): Promise<void> {
  await build({
    entryPoints: [`${CONSOLE}/app/index.html`, `${CONSOLE}/app/main.tsx`],
    outdir,
    bundle: true,
    minify: true,
    format: 'esm',
    logLevel: 'error',
    loader: { '.html': 'copy', '.woff2': 'file', '.svg': 'file', '.png': 'file', '.jpg': 'file' },
    // The SDK's published code asks for these two parts of the console.
    alias: {
      '@console/shared/src/utils/console-fetch': `./${CONSOLE}/sdk/fetch.ts`,
      '@console/internal/models': `./${CONSOLE}/sdk/static-models.ts`,
    },
    plugins: [withoutComponentStyles],
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildPlugin();
