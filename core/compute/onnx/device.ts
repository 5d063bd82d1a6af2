// What `--device` means for a model.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import type { DeviceChoice } from '../vectors/hits.ts';
import type { Provider } from './session.ts';

/** Call it on the main thread, before any worker opens a session. */
export async function chooseProvider(device: DeviceChoice, context: Context): Promise<Provider> {
  context.signal.throwIfAborted();
  if (device === 'gpu') throw new BoxwoodError('unavailable', 'models cannot run on a GPU yet');
  return 'cpu';
}

/** As a result's `device` names it. */
export async function deviceOf(provider: Provider): Promise<string> {
  return provider;
}
