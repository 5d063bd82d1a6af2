// The question that the picker of the server's files is asking, if it is open.
import { call } from './bridge.ts';

export interface PickRequest {
  pick: 'file' | 'folder' | 'new-file';
  title: string;
  many?: boolean;
  /** The name that a new file starts with. */
  name?: string;
}

export interface ServerPickRequest extends Omit<PickRequest, 'pick'> {
  pick: PickRequest['pick'] | 'either';
  /** Choosing a new file's name replaces nothing yet. */
  asksLater?: boolean;
  /** One sentence under the title. */
  note?: string;
  /** The verb on its button. */
  action?: string;
  /** It starts here, and offers no way out. */
  within?: string;
}

export interface Places {
  home: string;
  working: string;
}

class Picking {
  open = $state.raw<{ request: ServerPickRequest; places: Places; resolve(paths: string[]): void }>();
  #places: Places | undefined;

  /** Resolves to no paths if it is cancelled. */
  async ask(request: ServerPickRequest): Promise<string[]> {
    const places = (this.#places ??= await call('files.places', {}));
    this.end([]);
    return new Promise((resolve) => (this.open = { request, places, resolve }));
  }

  end(paths: string[]): void {
    this.open?.resolve(paths);
    this.open = undefined;
  }
}

export const picking = new Picking();
