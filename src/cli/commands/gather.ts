import { writeFile } from 'node:fs/promises';
import { createGzip } from 'node:zlib';
import { pack } from 'tar-stream';
import { plural } from '../../core/requests/messages';
import { messageOf } from '../../kube/errors';
import { EXIT, type ExitCode } from '../errors';
import { gatherContents } from '../gather/contents';
import { findControllerNamespace } from '../installation';
import type { Session } from '../session';
import { toned } from '../terminal';

export async function gather(session: Session, given: string | undefined): Promise<ExitCode> {
  const { terminal } = session;
  const folder = `guest-drain-${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}`;
  const file = given ?? `${folder}.tar.gz`;
  const { files, gaps } = await gatherContents(session, await findControllerNamespace(session));

  const archive = pack();
  for (const [name, text] of files) archive.entry({ name: `${folder}/${name}`, mode: 0o600 }, text);
  archive.finalize();
  await writeFile(file, archive.pipe(createGzip()), { flag: 'wx', mode: 0o600 }).catch((error: unknown) => {
    throw new Error(`Cannot write ${file}: ${messageOf(error)}`);
  });

  terminal.show(
    `Wrote ${file}, with ${plural(files.size, 'file')}. It names your hosts, tenants, pods and users, and holds no credential.`,
  );
  if (gaps.length > 0)
    terminal.show(toned('warning', `${plural(gaps.length, 'part')} could not be read. Its file gaps.txt says why.`));
  terminal.emit({ file, files: [...files.keys()], gaps });
  return EXIT.ok;
}
