<!-- @component The inspector while nothing is selected: what the item holds, with its files and history folded away. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { amountOf } from '../../core/workbench/listing.ts';
  import type { CatalogItem } from '../../core/workbench/model.ts';
  import JobNotes from '../jobs/JobNotes.svelte';
  import TagList from '../selections/TagList.svelte';
  import Facts from '../shared/Facts.svelte';
  import { foldPaths, holdsPath } from '../shared/folded-paths.ts';
  import Section from '../shared/Section.svelte';
  import { layout } from '../state/layout.svelte.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import { pageDescription } from './described.ts';
  import Lineage from './Lineage.svelte';

  const { item, overview }: { item: CatalogItem; overview?: Snippet } = $props();

  /** The page shows these in a better way. */
  const SHOWN_ELSEWHERE = ['Attached', 'Stale', 'Tags', 'First sample', 'First text'];
  const described = pageDescription();
  const facts = $derived(described()?.facts ?? []);
  const job = $derived(workbench.job(item.madeBy));
  const attached = $derived(workbench.row(item.path)?.under ?? []);

  foldPaths();
</script>

<h2>{item.kind === 'dataset' ? 'About this dataset' : item.title}</h2>
{#if workbench.stale.includes(item.path)}
  <p class="small stale">! It no longer fits its dataset. The Health tab says why.</p>
{/if}
{#if overview}{@render overview()}{:else}<Facts {facts} except={SHOWN_ELSEWHERE} />{/if}
<TagList path={item.path} />
{#if attached.length > 0}
  <Section title="Made from it">
    <div>
      {#each attached as { item: each, label } (each.path)}
        <button class="plain row small" onclick={() => navigation.openDataset(each.path)}>
          <span class="clip grow link">{label}</span><span class="muted">{amountOf(each)}</span>
        </button>
      {/each}
    </div>
  </Section>
{/if}
{#if job}<JobNotes {job} />{/if}
<details bind:open={layout.history}>
  <summary>Files and history</summary>
  {#if layout.history}
    <div class="stack">
      <Facts
        stacked
        hidesPaths={false}
        facts={[['Path', item.path], ...facts.filter(holdsPath)]}
        except={SHOWN_ELSEWHERE}
      />
      <Lineage {item} />
    </div>
  {/if}
</details>

<style>
  button {
    width: 100%;
    min-height: 24px;
  }
  .link {
    color: var(--accent);
  }
  .stale {
    color: var(--warn);
  }
  details {
    padding-top: 8px;
    border-top: 1px solid var(--line);
  }
  details > div {
    gap: 12px;
    margin-top: 8px;
  }
</style>
