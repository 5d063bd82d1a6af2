// No one else gets in.
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { LARGEST_MESSAGE_BYTES } from '../../core/remote/protocol.ts';
import { makeImageDb } from '../support/features.ts';
import { tempFolder } from '../support/files.ts';
import { jpegOf, writeFiles } from '../support/photos.ts';
import { linkTo, openSocket, startServer } from '../support/server.ts';

const serve = (folder, ...args) => startServer(folder, args.length > 0 ? args : ['--port', '0'], onTestFinished);

/** Unlike fetch, it sends any Host, and a path as it is. */
async function get({ port, socket }, path, headers = {}, body = undefined) {
  const place = socket ? { socketPath: socket } : { host: '127.0.0.1', port };
  const asked = request({ ...place, path, headers, method: body === undefined ? 'GET' : 'POST' });
  const [response] = await once(asked.end(body), 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

test('without the token, or from elsewhere, a request gets nothing', async () => {
  const server = await serve(tempFolder());
  const { port, token } = server;
  const page = await get(server, `/?token=${token}`);
  const cookie = page.headers['set-cookie'][0].split(';')[0];
  expect(page.body).toContain('<script');
  expect(await get(server, '/', { cookie })).toMatchObject({ status: 200, body: page.body });
  expect(page.body + cookie).not.toContain(token);

  const wrong = token.replace(/^./, (first) => (first === '0' ? '1' : '0'));
  const isToldWrong = async (...asked) => (await get(server, ...asked)).body.includes('role="alert"');
  const told = [isToldWrong('/'), isToldWrong(`/?token=${wrong}`), isToldWrong('/', {}, `token=${wrong}`)];
  expect(await Promise.all(told)).toEqual([false, true, true]);
  const refused = [
    [401, '', {}],
    [401, '?token=', {}],
    [401, `?token=${wrong}`, {}],
    [401, `?token=${token.slice(0, -1)}`, { cookie }],
    [401, '', { cookie: `${cookie}0` }],
    [403, `?token=${token}`, { origin: 'http://elsewhere.example' }],
    [403, `?token=${token}`, { origin: `http://127.0.0.1:${port + 1}` }],
    [403, `?token=${token}`, { origin: 'null' }],
    [403, `?token=${token}`, { host: `elsewhere.example:${port}` }],
    [403, `?token=${token}`, { host: 'elsewhere.example', origin: 'http://elsewhere.example' }],
    [403, `?token=${token}`, { host: 'elsewhere.example@localhost' }],
    [403, '', { cookie, 'sec-fetch-site': 'same-site', 'sec-fetch-mode': 'no-cors' }],
  ];
  for (const [status, query, headers] of refused) {
    expect(await get(server, `/socket${query}`, headers)).toMatchObject({ status, body: '' });
    const home = await get(server, `/${query}`, headers);
    expect([home.status, home.headers['set-cookie'], home.body.includes('<script')]).toEqual([
      status,
      undefined,
      false,
    ]);
  }
  for (const path of ['/../package.json', '/%2e%2e/main.cjs', '/page/index.js', '//etc/passwd'])
    expect(await get(server, path, { cookie })).toMatchObject({ status: 404, body: '' });

  const address = `ws://127.0.0.1:${port}/socket?session=s`;
  const statuses = await Promise.all([
    openSocket(address),
    openSocket(address, wrong),
    // Other servers on this host get the cookie too.
    openSocket(address, undefined, { headers: { cookie } }),
    openSocket(address, token, { origin: 'http://elsewhere.example' }),
    openSocket(address, token, { origin: `http://127.0.0.1:${port + 1}` }),
    openSocket(address, token, { headers: { host: 'elsewhere.example' } }),
  ]);
  expect(statuses).toEqual([401, 401, 401, 403, 403, 403]);

  expect((await get(server, '/', {}, `token=${wrong}`)).status).toBe(401);
  expect((await get(server, '/', {}, `token=${token}&more=${'x'.repeat(2000)}`)).status).toBe(413);
  expect((await get(server, '/', {}, `token=${token}`)).headers.location).toBe(`./#token=${token}`);
});

test.runIf(process.platform === 'linux')('it listens on loopback, and no process or file shows the token', async () => {
  const folder = tempFolder();
  const { port, token, stderr, stop, ...server } = await serve(folder);
  await linkTo({ port, token }, onTestFinished).ask('start');
  const hex = port.toString(16).toUpperCase().padStart(4, '0');
  const listeners = readFileSync('/proc/net/tcp', 'utf8').match(new RegExp(`\\w+(?=:${hex} 0+:0000 0A)`, 'g'));
  expect(listeners).toEqual(['0100007F']);
  const family = (pid) => {
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
    return [pid, ...children.flatMap(family)];
  };
  const processes = family(server.child.pid);
  expect(processes.length).toBeGreaterThan(2);
  const shown = processes.flatMap((pid) => ['cmdline', 'environ'].map((name) => `/proc/${pid}/${name}`));
  const kept = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  const files = [...shown, ...kept.filter((path) => statSync(path).isFile())];
  expect(files.filter((path) => readFileSync(path).includes(token))).toEqual([]);
  expect([await stop(), stderr().includes(token)]).toEqual([0, false]);
});

test("a socket is its owner's alone, needs no token, and is taken over only from a dead server", async () => {
  const folder = tempFolder();
  const socket = join(folder, 's');
  const server = await serve(folder, '--socket', socket);
  expect(statSync(socket).mode & 0o777).toBe(0o600);
  expect((await get(server, '/')).status).toBe(200);
  expect((await get(server, '/', { origin: 'http://elsewhere.example' })).status).toBe(403);
  await expect(serve(folder, '--socket', socket)).rejects.toThrow('a server is listening here');
  process.kill(-server.child.pid, 'SIGKILL');
  await server.ended;
  expect((await get(await serve(folder, '--socket', socket), '/')).status).toBe(200);

  writeFileSync(join(folder, 'notes'), 'mine');
  await expect(serve(folder, '--socket', 'notes')).rejects.toThrow('is no socket');
  expect(readFileSync(join(folder, 'notes'), 'utf8')).toBe('mine');
});

test('behind a proxy, its host and its prefix are ours too', async () => {
  const origin = 'https://hub.example.org';
  const server = await serve(tempFolder(), '--port', '0', '--public-url', `${origin}/user/me/proxy`);
  const { port, token, url } = server;
  expect(url).toBe(`${origin}/user/me/proxy/?token=${token}`);
  const headers = { host: 'hub.example.org' };
  for (const prefix of ['/', '/user/me/proxy/']) {
    expect((await get(server, `${prefix}?token=${token}`, headers)).status).toBe(200);
    const dial = (from) =>
      openSocket(`ws://127.0.0.1:${port}${prefix}socket?session=s`, token, { headers, origin: from });
    expect(await dial('http://hub.example.org')).toBe(403);
    (await dial(origin)).close();
  }
});

test('a photo address cannot leave its dataset, nor a download the results', async () => {
  const folder = tempFolder();
  const [own, secret] = [await jpegOf(1), await jpegOf(9)];
  await writeFiles(folder, { 'open/a.jpg': own, 'open/notes.md': secret, 'open2/a.jpg': secret, 'secret.jpg': secret });
  const [dataset, closed] = await Array.fromAsync(['open', 'open2'], async (name) => {
    return (await runOperation('dataset create', { sources: [join(folder, name)], out: join(folder, `${name}.set`) }))
      .path;
  });
  mkdirSync(join(folder, 'db'));
  const { path: images } = await makeImageDb(join(folder, 'db'));
  const server = await serve(folder);
  const { ask } = linkTo(server, onTestFinished);
  await ask('catalog.open', { paths: [dataset, images] });
  await ask('catalog.attachPhotos', { path: images, folder: join(folder, 'open') });
  const outcome = (name, args) =>
    ask(name, args).then(
      ({ bytes }) => Buffer.from(bytes),
      ({ code }) => code,
    );
  const sample = (path, id) => outcome('photo.sample', { ticket: '', path, id, photo: 0, size: 0 });
  const file = (path) => outcome('photo.file', { ticket: '', path: `${folder}/${path}`, size: 0 });

  const [{ id }] = (await runOperation('dataset list', { dataset })).samples;
  for (const allowed of [sample(dataset, id), file('open/a.jpg'), file('open.set#a.jpg')])
    expect(await allowed).toEqual(own);
  for (const path of [closed, `${dataset}/../open2.set`, folder])
    expect(await sample(path, id)).toBe('permission-denied');
  for (const other of ['../secret.jpg', join(folder, 'secret.jpg')])
    expect(await sample(dataset, other)).toBe('missing-image');
  for (const path of ['secret.jpg', 'open/../secret.jpg', 'open2/a.jpg', 'open/notes.md', 'open2.set#a.jpg'])
    expect(await file(path)).toBe('permission-denied');
  expect(await file('open.set#../secret.jpg')).toBe('missing-image');
  const input = { path: join(folder, 'secret.jpg'), size: 0 };
  expect(await outcome('query', { ticket: '', operation: 'lookup photo file', input })).toBe('usage');

  symlinkSync(join(folder, 'secret.jpg'), join(dataset, 'link'));
  for (const path of [join(folder, 'secret.jpg'), `${dataset}/../secret.jpg`, join(dataset, 'link')]) {
    expect(await outcome('files.download', { path })).toBe('permission-denied');
    expect(await outcome('files.read', { path, offset: 0 })).toBe('permission-denied');
  }
  const result = join(dataset, 'boxwood.json');
  const route = `/${await ask('files.download', { path: result })}`;
  expect((await get(server, route)).status).toBe(401);
  expect((await get(server, `${route}?token=${server.token}`)).body).toBe(readFileSync(result, 'utf8'));
  expect((await get(server, `${route}?token=${server.token}`)).status).toBe(404);
});

test('a message that is too large or malformed ends only its own link', async () => {
  const server = await serve(tempFolder());
  const closeCode = async (bytes) => {
    const socket = await openSocket(`ws://127.0.0.1:${server.port}/socket?session=s`, server.token);
    socket.send(bytes);
    return (await once(socket, 'close'))[0];
  };
  expect(await closeCode(Buffer.alloc(LARGEST_MESSAGE_BYTES + 1))).toBe(1009);
  expect(await closeCode(Buffer.from('not ours'))).toBe(1008);
  const { ask } = linkTo(server, onTestFinished);
  await expect(ask('selections.keep', { ids: [Buffer.alloc(LARGEST_MESSAGE_BYTES)] })).rejects.toThrow('at most 64');
  expect((await ask('start')).items).toEqual([]);
});
