// A sample whose photos are still names.
import { checkpoint } from '../../base/context.ts';
import type { Place } from '../../base/errors.ts';
import type { FieldValue, Member, NewSample } from '../../data/datasets/sample.ts';
import type { Intake } from './format.ts';
import type { PhotoFinder } from './naming/photo-finder.ts';
import { addressOf, isNamed, type PhotoName } from './naming/photo-name.ts';

export interface Draft extends Omit<NewSample, 'id' | 'photos' | 'fields'> {
  /** Its `path` is the file near which the photos are looked for. */
  place: Place & { path: string };
  /** Without one, the photo names the sample, and without that the row's number does. */
  id?: string;
  rowNumber: number;
  photos: (Member | PhotoName)[];
  fields: Map<string, FieldValue>;
}

export function notePhotos({ place, photos }: Pick<Draft, 'place' | 'photos'>, finder: PhotoFinder): void {
  for (const photo of photos) if (isNamed(photo)) finder.note(place.path, photo);
}

export async function addDraft(draft: Draft, finder: PhotoFinder, { sink, bad, context }: Intake): Promise<void> {
  await checkpoint(context);
  const { place, rowNumber, ...sample } = draft;
  const photos = draft.photos.map((photo) => (isNamed(photo) ? finder.find(place.path, photo) : photo));
  const id = draft.id ?? idOfPhoto(draft, photos) ?? String(rowNumber);
  bad.attempt(place, () => sink.add({ ...sample, id, photos }));
}

function idOfPhoto({ photos: [photo, other] }: Draft, [member]: Member[]): string | undefined {
  if (!photo || other || !isNamed(photo)) return undefined;
  if (photo.fileName === undefined || photo.url !== undefined) return photo.id;
  return addressOf(photo) && member.container === undefined ? undefined : member.name;
}
