// From the names in a source to the photos' files. All names are noted first, since two may lay claim to one photo.
import { isAbsolute, join, sep } from 'node:path';
import { checkpoint } from '../../../base/context.ts';
import type { Member } from '../../../data/datasets/sample.ts';
import { isPhotoName } from '../../../data/images/image-names.ts';
import type { MatchWay } from '../../../data/images/match-ways.ts';
import type { Database, Statement } from '../../../storage/sqlite.ts';
import type { Intake } from '../format.ts';
import { keyOf, looseMatches, type LooseMatch } from './loose-matches.ts';
import { NAMES_TRIED, nearbyFolders } from './nearby-folders.ts';
import { addressOf, usualPath, type PhotoName } from './photo-name.ts';
import type { Absence } from './photo-report.ts';
import { fileSize, PhotoRoot } from './photo-root.ts';

interface Search {
  roots: PhotoRoot[];
  /** The user gave the roots, or the layout has them. No path leads out of such a one. */
  isConfined: boolean;
  loose?: Map<string, LooseMatch>;
}

interface Finding {
  name: string;
  root?: PhotoRoot;
  location?: Pick<Member, 'offset' | 'size'>;
  way?: MatchWay;
  absence?: Absence;
}

export class PhotoFinder {
  readonly #intake: Intake;
  readonly #db: Database;
  readonly #insert: Statement;
  readonly #given: Search | undefined;
  /** By the file that names the photos. */
  readonly #searches = new Map<string, Search>();
  readonly #noted = new Map<string, { number: number; count: number }>();

  constructor(intake: Intake, db: Database, folders = intake.photoFolders) {
    this.#intake = intake;
    this.#db = db;
    db.exec('CREATE TABLE names (file INTEGER, turn INTEGER, name TEXT, PRIMARY KEY (file, turn)) WITHOUT ROWID');
    this.#insert = db.prepare('INSERT INTO names VALUES (?, ?, ?)');
    if (folders.length > 0) this.#given = { roots: folders.map((path) => new PhotoRoot(path)), isConfined: true };
  }

  /** For a layout that says where a file's photos are. They must be under their exact paths. */
  fixRoot(file: string, root: PhotoRoot): void {
    this.#searches.set(file, { roots: [root], isConfined: true });
  }

  note(file: string, photo: PhotoName): void {
    const owner = this.#given ? '' : file;
    const noted = this.#noted.get(owner) ?? { number: this.#noted.size, count: 0 };
    this.#noted.set(owner, noted);
    this.#insert.run(noted.number, noted.count++, JSON.stringify(photo));
  }

  /** Once all names are noted. */
  async settle(): Promise<void> {
    const { context, photoReport } = this.#intake;
    for (const [file, { number, count }] of this.#noted) {
      const names = (step = 1): IteratorObject<PhotoName> =>
        Iterator.from(
          this.#db
            .prepare<[number, number], string>('SELECT DISTINCT name FROM names WHERE file = ? AND turn % ? = 0')
            .pluck()
            .iterate(number, step),
        ).map((json) => JSON.parse(json) as PhotoName);
      const search = this.#given ?? {
        roots: this.#rootsNear(file, (step) => [...names(step).take(NAMES_TRIED)], count),
        isConfined: false,
      };
      this.#searches.set(file, search);
      // In a folder that nobody named, only ids are matched, and only at its top.
      const mayBeLoose = (photo: PhotoName): boolean =>
        search.isConfined ? !this.#climbs(photo, search) : !addressOf(photo) && !isPhotoName(photo.fileName ?? '');
      let done = 0;
      for (const photo of search.roots.length > 0 ? names() : []) {
        context.progress({ stage: 'Finding photos', done: done++, unit: 'photos' });
        await checkpoint(context);
        if (!mayBeLoose(photo) || this.#exact(photo, search).length === 1) continue;
        const rivals = names().filter((other) => mayBeLoose(other) || this.#exact(other, search).length > 0);
        search.loose = await looseMatches(rivals, { roots: search.roots, isDeep: search.isConfined }, context);
        break;
      }
      for (const { tree } of search.roots) photoReport.folders.add(tree.path);
    }
  }

  get hasFolders(): boolean {
    return this.#given !== undefined;
  }

  /** For a sample. The report counts it. */
  find(file: string, photo: PhotoName): Member {
    const { photoReport, sink } = this.#intake;
    const { root, name, location, way, absence } = this.#lookUp(file, photo);
    if (absence) photoReport.addAbsent(absence, name);
    else photoReport.foundCount++;
    if (way) photoReport.matched[way]++;
    if (!root) return { name };
    photoReport.folders.add(root.tree.path);
    return { name, container: sink.container(root.tree.kind, root.tree.path), ...location };
  }

  /** The name that the dataset has for it. */
  nameOf(file: string, photo: PhotoName): string {
    return this.#lookUp(file, photo).name;
  }

  /** Equal for names that lead to the same file. */
  identify(file: string, photo: PhotoName): string {
    const { root, name, absence } = this.#lookUp(file, photo);
    return absence || !root ? name : join(root.tree.path, name);
  }

  #lookUp(file: string, photo: PhotoName): Finding {
    const search = this.#given ?? this.#searches.get(file) ?? { roots: [], isConfined: false };
    const exact = this.#exact(photo, search);
    if (exact.length === 1) return exact[0];
    const loose = search.loose?.get(keyOf(photo));
    if (typeof loose === 'object') return { ...loose, location: loose.root.locate(loose.name) };
    const address = addressOf(photo);
    if (address) return { name: address, absence: search.isConfined ? 'missing' : 'remote' };
    const name = usualPath(photo);
    const size = isAbsolute(name) && !search.isConfined ? fileSize(name) : undefined;
    if (size !== undefined) return { root: new PhotoRoot(sep), name: name.slice(1), location: { size } };
    if (search.roots.length === 0) return { name, absence: name.startsWith('../') ? 'outside' : 'unplaced' };
    if (loose === 'unclear' || exact.length > 1) return { name, absence: 'unclear' };
    const root = search.roots.find((one) => one.nameOf(name) !== undefined);
    if (!root) return { name, absence: search.isConfined || !isAbsolute(name) ? 'outside' : 'missing' };
    // A photo can arrive later in a folder, but not in a zip.
    return {
      root: root.tree.kind === 'folder' ? root : undefined,
      name: root.nameOf(name) ?? name,
      absence: 'missing',
    };
  }

  /** A download may have come only part of the way, or have fetched some photos here and there. */
  #rootsNear(file: string, names: (step: number) => PhotoName[], count: number): PhotoRoot[] {
    const spread = count > NAMES_TRIED ? names(Math.ceil(count / NAMES_TRIED)) : [];
    return nearbyFolders(file, [...names(1), ...spread]).map((path) => new PhotoRoot(path));
  }

  #climbs(photo: PhotoName, { roots }: Search): boolean {
    const path = usualPath(photo);
    return path.startsWith('../') && roots.every((root) => root.nameOf(path) === undefined);
  }

  #exact(photo: PhotoName, { roots }: Search): Finding[] {
    if (roots.length === 0 || (photo.fileName !== undefined && addressOf(photo) === photo.fileName)) return [];
    const path = usualPath(photo);
    return roots.flatMap((root) => {
      const name = root.nameOf(path);
      const location = name === undefined ? undefined : root.locate(name);
      return name !== undefined && location ? { root, name, location } : [];
    });
  }
}
