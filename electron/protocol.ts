// The page comes through a scheme of our own. Nothing else can be loaded.
import { app, protocol, session } from 'electron';
import { CONTENT_POLICY, readPageFiles } from '../core/remote/page-files.ts';

const SCHEME = 'boxwood';
export const PAGE_URL = `${SCHEME}://window/index.html`;

/** Must run before the app is ready. */
export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);
}

export function servePage(): void {
  const files = readPageFiles(app.getAppPath());
  protocol.handle(SCHEME, ({ url }) => {
    const file = files.get(new URL(url).pathname.slice(1));
    if (!file) return new Response(null, { status: 404 });
    return new Response(file.bytes, {
      headers: { 'Content-Type': file.type, 'Content-Security-Policy': CONTENT_POLICY },
    });
  });
  session.defaultSession.setPermissionRequestHandler((_contents, _permission, grant) => grant(false));
  // The spell checker would download dictionaries.
  session.defaultSession.setSpellCheckerLanguages([]);
}
