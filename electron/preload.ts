import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { Bridge } from './bridge.ts';
import { CALL_CHANNEL, EVENT_CHANNEL, SSH_ARGUMENT } from './channels.ts';

const bridge: Bridge = {
  shell: process.argv.includes(SSH_ARGUMENT) ? 'ssh' : 'desktop',
  call: (name, args) => ipcRenderer.invoke(CALL_CHANNEL, name, args),
  on(name, listener) {
    ipcRenderer.on(EVENT_CHANNEL, (_, sent, payload) => sent === name && listener(payload));
  },
  pathOf: (file) => webUtils.getPathForFile(file),
};

contextBridge.exposeInMainWorld('boxwood', bridge);
