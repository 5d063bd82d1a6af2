import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished, vi } from 'vitest';

/** A server on loopback for the length of the test. Gives its address. */
export async function serve(handle) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** Puts `handle` in the place of the Hugging Face hub. */
export async function serveHub(handle, environment = {}) {
  const noToken = { HF_TOKEN: '', HUGGING_FACE_HUB_TOKEN: '', HF_ACCESS_TOKEN: '', HF_TOKEN_PATH: '/dev/null' };
  const settings = { HF_ENDPOINT: await serve(handle), HF_HUB_OFFLINE: '', ...noToken, ...environment };
  for (const entry of Object.entries(settings)) vi.stubEnv(...entry);
  onTestFinished(() => void vi.unstubAllEnvs());
}
