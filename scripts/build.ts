import { bundlePrograms } from './bundle';

console.log('Building the controller, the command and the lab...');
await bundlePrograms();
// Imported only when needed, because loading webpack takes seconds.
if (!process.argv.includes('--no-ui')) await (await import('./build-plugin')).buildPlugin();
