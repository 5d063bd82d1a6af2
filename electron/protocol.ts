// The page and its photos come through a scheme of our own. Nothing else can be loaded.
import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { app, protocol, session } from 'electron';
import { isWithin } from '../core/base/files.ts';
import { SAMPLE_PHOTO_ROUTE } from '../core/tools/browsing/photo-shape.ts';
import type { Workbench } from '../core/workbench/workbench.ts';

const SCHEME = 'boxwood';
export const PAGE_URL = `${SCHEME}://window/index.html`;

const CONTENT_POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'none'";
const PAGE_TYPES: Record<string, string> = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' };

/** Must run before the app is ready. */
export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, supportFetchAPI: true } },
  ]);
}

export function servePage(workbench: Workbench): void {
  const pageFolder = join(app.getAppPath(), 'page');
  protocol.handle(SCHEME, (request) => {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname === SAMPLE_PHOTO_ROUTE) return workbench.photos.respond(request);
    if (pathname === '/photo') {
      const photo = searchParams.get('path') ?? '';
      if (workbench.mayServePhoto(photo)) return respondWith(readFile(photo), `image/${extname(photo).slice(1)}`);
      const packed = workbench.readPackedPhoto(photo);
      return packed ? respondWith(packed, 'image/jpeg') : refusal(403);
    }
    const file = join(pageFolder, pathname);
    return isWithin(pageFolder, file) ? respondWith(readFile(file), PAGE_TYPES[extname(file)]) : refusal(403);
  });
  session.defaultSession.setPermissionRequestHandler((_contents, _permission, grant) => grant(false));
  // The spell checker would download dictionaries.
  session.defaultSession.setSpellCheckerLanguages([]);
}

async function respondWith(bytes: Promise<Uint8Array>, type = 'application/octet-stream'): Promise<Response> {
  try {
    const headers = { 'Content-Type': type, 'Content-Security-Policy': CONTENT_POLICY };
    return new Response(await bytes, { headers });
  } catch {
    return refusal(404);
  }
}

function refusal(status: number): Response {
  return new Response(null, { status });
}
