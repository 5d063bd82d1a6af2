<!-- @component An image DB's facts, and the photos and class names that go with it. -->
<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import type { ImageDbDescription } from '../../../core/data/images/describe.ts';
  import { describeRule } from '../../../core/data/images/variants.ts';
  import { FACT } from '../../../core/data/kind.ts';
  import { photosOf, type CatalogItem } from '../../../core/workbench/model.ts';
  import ErrorNote from '../../shared/ErrorNote.svelte';
  import Facts from '../../shared/Facts.svelte';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import Section from '../../shared/Section.svelte';
  import { offerCommands } from '../../state/commands.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import type { ClassNames } from '../photos/class-names.svelte.ts';

  interface Props {
    item: CatalogItem;
    description: ImageDbDescription;
    classes: ClassNames;
  }
  const { item, description, classes }: Props = $props();

  const photos = $derived(photosOf(item));
  const { file, names = [], common = [] } = $derived(classes.list.value ?? { file: undefined, names: [], common: [] });

  const isOfDataset = $derived(photos !== undefined && photos === workbench.ownerOf(item)?.path);
  const isNamedByDetector = $derived(description.classes !== undefined && file?.startsWith(description.root));
  const STORAGE = ['Variant', 'First image', FACT.otherVariants];
  const facts = $derived<[string, string][]>([
    ['Keeps', describeRule(description.rule)],
    ...description.facts.filter(([label]) => ![...STORAGE, FACT.photos].includes(label)),
  ]);

  offerCommands(() => [
    { id: 'attach-photos', title: 'Attach photos…', run: () => workbench.attachPhotos(item.path) },
    { id: 'attach-class-names', title: 'Attach class names…', run: () => classes.attach() },
  ]);
</script>

<Facts {facts} />
{#if !isOfDataset}<Section title="Photos">
    <p class="small muted">
      {#if photos}<MiddleClip text={photos} tail={24} />{:else}Without photos, boxes are drawn on a blank frame.{/if}
    </p>
    <div><button onclick={() => workbench.attachPhotos(item.path)}>{photos ? 'Change' : 'Attach'} photos…</button></div>
  </Section>{/if}
{#if (common.length > 0 && !isNamedByDetector) || classes.list.error}
  <Section title="Class names">
    {#if classes.list.error}
      <ErrorNote error={classes.list.error} />
    {:else if file}
      <p class="small muted"><MiddleClip text="{counted(names.length, 'name')} from {file}" tail={20} /></p>
    {:else}
      <p class="small muted">The boxes have class ids. A vocabulary, one name to a line, gives them names.</p>
    {/if}
    <div><button onclick={() => classes.attach()}>{file ? 'Change' : 'Attach'} class names…</button></div>
  </Section>
{/if}
<details>
  <summary>How it is stored</summary>
  <Facts stacked facts={description.facts.filter(([label]) => STORAGE.includes(label))} />
</details>
