// One index's answer to the page's question.
import type { SearchParameters } from '../../../core/compute/vectors/hits.ts';
import type { Neighbours } from '../../../core/tools/browsing/neighbours.ts';
import type { Question, ReadQuestion } from '../../../core/tools/browsing/questions.ts';
import type { Subject } from '../../../core/tools/browsing/subjects.ts';
import type { CatalogItem } from '../../../core/workbench/model.ts';
import { Loader } from '../../shared/loader.svelte.ts';
import { query } from '../../state/bridge.ts';
import { setting } from '../../state/settings.ts';
import { workbench } from '../../state/workbench.svelte.ts';
import { imagesFor, originsOf } from '../images/catalog-indexes.ts';

const STARTS = 96;

export interface Request {
  index?: CatalogItem;
  question: Question;
  k: number;
  skipOwn: boolean;
  parameters?: SearchParameters;
}

export function isAsked({ id, sample, text, image }: Question): boolean {
  return (id ?? sample ?? text ?? image) !== undefined;
}

/** Create it while a component initialises. */
export class Search {
  /** Its grid takes the focus as soon as it is there. */
  wantsFocus = $state(false);
  #request: () => Request = () => ({ question: {}, k: 1, skipOwn: false });
  readonly #read: Loader<ReadQuestion & { key: string }>;
  readonly #answer: Loader<{ found?: Neighbours; starts?: Subject[] }>;
  readonly #classes: Loader<{ names: string[] }>;

  readonly index = $derived.by(() => this.#request().index);
  readonly scope = $derived(this.index && workbench.scopeOf(this.index));
  readonly dataset = $derived(this.scope?.path);
  readonly where = $derived(this.scope?.where);
  /** The DB whose records the hits are. */
  readonly origin = $derived.by(() => {
    const [first, ...others] = this.index ? originsOf(this.index) : [];
    return others.length > 0 ? undefined : workbench.itemsOf('image-db', 'text-db').find(({ path }) => path === first);
  });
  /** As texts, so that only a real change asks again. */
  readonly asked = $derived.by(() =>
    JSON.stringify(this.index ? { index: this.index.path, ...this.#request().question } : {}),
  );
  readonly #settings = $derived.by(() => {
    const [{ index, k, skipOwn, parameters }, { dataset, where }] = [this.#request(), this];
    return JSON.stringify({ k, skipOwn, parameters, dataset, where, images: index && imagesFor(index) });
  });
  readonly #imageDb = $derived(this.origin?.kind === 'image-db' ? this.origin.path : undefined);

  constructor(request: () => Request) {
    this.#request = request;
    this.#read = new Loader((signal) => {
      const [key, asked] = [this.asked, JSON.parse(this.asked)];
      if ((asked.text ?? asked.image) === undefined) return undefined;
      return query('lookup query vector', asked, signal).then((read) => ({ ...read, key }));
    });
    this.#answer = new Loader((signal) => {
      const input = { ...JSON.parse(this.asked), ...JSON.parse(this.#settings) };
      const { index, images, dataset, where } = input;
      if (index === undefined) return undefined;
      // A filter may be about tags.
      if (where !== undefined) void this.scope?.revision;
      if (!isAsked(input)) {
        return query('lookup search starts', { index, images, dataset, where, k: STARTS }, signal).then((starts) => ({
          starts,
        }));
      }
      const vector = (input.text ?? input.image) === undefined ? undefined : (this.read?.vector ?? null);
      if (vector === null) return undefined;
      return query('lookup neighbours', { ...input, vector }, signal).then((found) => ({ found }));
    });
    this.#classes = new Loader((signal) => {
      const path = this.#imageDb;
      if (path === undefined) return undefined;
      return query('lookup classes', { path, vocabulary: setting<string>(`class-names:${path}`) }, signal);
    });
  }

  /** What the model made of the text or photo. */
  get read(): ReadQuestion | undefined {
    return this.#read.value?.key === this.asked ? this.#read.value : undefined;
  }

  get isReading(): boolean {
    return this.#read.loading;
  }

  get isBusy(): boolean {
    return this.#answer.loading;
  }

  get error(): Loader<unknown>['error'] {
    return this.isReading ? undefined : (this.#read.error ?? this.#answer.error);
  }

  get found(): Neighbours | undefined {
    return this.#answer.value?.found;
  }

  get shown(): (Subject & { score?: number })[] | undefined {
    return this.found?.hits ?? this.#answer.value?.starts;
  }

  get names(): readonly string[] {
    return this.#classes.value?.names ?? [];
  }

  retry(): void {
    (this.#read.error ? this.#read : this.#answer).retry();
  }

  /** Where a hit's tags are kept. */
  recordOf({ id, card, sample }: Subject): { path: string; id: string } {
    if (sample && this.dataset) return { path: this.dataset, id: sample.id };
    const { origin, index } = this;
    return { path: (origin ?? index)?.path ?? '', id: (origin?.kind === 'image-db' && card?.key) || id };
  }
}
