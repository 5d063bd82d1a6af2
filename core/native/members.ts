import { addonLoader } from './load.ts';

/** The C++ in `core/native/members`. `spans` holds, for each member, where its name and its value start and end. */
export interface MembersAddon {
  /** Fills `spans`. Returns the number of members, or -1 if the text is not an object. */
  findMembers(text: Uint8Array, spans: Uint32Array): number;
  /** A value that is not written in digits alone, or is too large, becomes 2^32 - 1. */
  readWholeNumbers(text: Uint8Array, spans: Uint32Array, numbers: Uint32Array): void;
  /** See `JsonMembers.joinNames`. Every list ends in `],\n[`. Undefined if a name has 64 KiB or more. */
  joinNames(
    objects: [text: Uint8Array, spans: Uint32Array][],
    objectEnds: Uint32Array,
    rows: Uint32Array,
    order: Uint32Array,
    starts: Uint32Array,
    ends: Uint32Array,
  ): Buffer | undefined;
}

export const membersAddon: () => MembersAddon = addonLoader('members');
