<!-- @component The views of a dataset, and where one has several attachments, the choice among them. -->
<script lang="ts" module>
  /** The page that a tab last led to. Each page draws its own strip, which takes the focus over. */
  let ledTo: unknown;
</script>

<script lang="ts">
  import type { CatalogItem } from '../../core/workbench/model.ts';
  import { offerCommands } from '../state/commands.svelte.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import { itemsOfTab, openTab, rememberShown, tabOf, TABS } from './tabs.ts';

  const { dataset, item }: { dataset: CatalogItem; item: CatalogItem } = $props();

  const current = $derived(tabOf(item, navigation.route.view === 'dataset' ? navigation.route.tab : undefined));
  const choices = $derived(current ? itemsOfTab(dataset, current) : []);

  const labelOf = ({ path, name }: CatalogItem): string => workbench.row(path)?.label ?? name;

  $effect(() => current && rememberShown(dataset, current, item));
  offerCommands(() =>
    TABS.map(({ id, title }, index) => ({
      id: `tab-${id}`,
      title: `Show ${title.toLowerCase()}`,
      menu: 'Go',
      shortcut: `Mod+${index + 1}`,
      run: () => openTab(dataset, id),
    })),
  );

  function choose(id: string): void {
    openTab(dataset, id);
    ledTo = navigation.visit;
  }

  function keepFocus(button: HTMLElement): void {
    if (ledTo === navigation.visit && document.activeElement === document.body) button.focus();
  }
</script>

<nav class="row" aria-label="Views">
  {#each TABS as tab (tab.id)}
    <button
      class={['plain', { unfilled: tab.kinds && itemsOfTab(dataset, tab).length === 0 }]}
      aria-current={tab === current ? 'page' : undefined}
      onclick={() => choose(tab.id)}
      {@attach tab === current && keepFocus}
    >
      {tab.title}
    </button>
  {/each}
  {#if !current}
    <span class="clip other" aria-current="page">{labelOf(item)}</span>
  {:else if choices.length > 1}
    <select aria-label="Shown in this view" bind:value={() => item.path, (path) => navigation.openDataset(path)}>
      {#each choices as choice (choice.path)}<option value={choice.path}>
          {labelOf(choice).replace(/^[^·]+ · /, '')}
        </option>{/each}
    </select>
  {/if}
</nav>

<style>
  nav {
    gap: 0;
    height: 100%;
    overflow: auto hidden;
    scrollbar-width: none;
  }
  button.plain {
    flex: none;
    height: 100%;
    padding: 0 8px;
    border-radius: 0;
    outline-offset: -2px;
  }
  button.plain:hover {
    background: var(--hover);
  }
  button.unfilled {
    color: var(--muted);
  }
  .other {
    align-content: center;
    height: 100%;
    padding: 0 8px;
  }
  .other,
  button.plain[aria-current] {
    color: var(--accent);
    box-shadow: inset 0 -2px var(--accent);
  }
  select {
    min-width: 80px;
    max-width: 220px;
    text-overflow: ellipsis;
    height: 24px;
    margin-left: 8px;
    font: var(--font-table);
  }
</style>
