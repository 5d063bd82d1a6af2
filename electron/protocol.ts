// The page comes through a scheme of our own. Nothing else can be loaded.
import { app, protocol, session } from 'electron';
import { readPage } from '../core/remote/page.ts';

const SCHEME = 'boxwood';
export const PAGE_URL = `${SCHEME}://window/index.html`;

/** Must run before the app is ready. */
export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);
}

export function servePage(): void {
  const { html, headers } = readPage(app.getAppPath());
  protocol.handle(SCHEME, ({ url }) => (url === PAGE_URL ? new Response(html, { headers }) : Response.error()));
  session.defaultSession.setPermissionRequestHandler((_contents, _permission, grant) => grant(false));
  // The spell checker would download dictionaries.
  session.defaultSession.setSpellCheckerLanguages([]);
}
