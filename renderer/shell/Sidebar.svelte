<script lang="ts">
  import { formatCount } from '../../core/base/wording.ts';
  import { STAGES, stageOf } from '../datasets/stages.ts';
  import MiddleClip from '../shared/MiddleClip.svelte';
  import { layers, layout } from '../state/layout.svelte.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import { shortcutLabel } from './keys.ts';

  const current = $derived(navigation.route.view === 'dataset' ? navigation.route.path : undefined);
  const others = $derived(workbench.items.filter(({ kind }) => !stageOf(kind)));
</script>

{#snippet group(title: string, items: typeof others, operation?: string)}
  {const spec = $derived(workbench.spec(operation ?? ''))}
  <section aria-label={title}>
    <div class="row heading">
      <h3 class="grow">{title}</h3>
      {#if spec}
        <button
          class="quiet"
          aria-label="New: {spec.title}"
          title={spec.title}
          onclick={() => navigation.openForm(spec.name)}
        >
          +
        </button>
      {/if}
    </div>
    {#each items as { path, name, title: kind, variant, count } (path)}
      <button
        class="plain item"
        title={path}
        aria-current={path === current ? 'page' : undefined}
        onclick={() => navigation.openDataset(path)}
      >
        <span class="row">
          <span class="grow"><MiddleClip text={name} /></span><span class="muted small">{formatCount(count)}</span>
        </span>
        {#if workbench.missing.includes(path)}
          <span class="detail missing">! Moved or deleted</span>
        {:else}
          <span class="clip muted detail">{variant ?? kind}</span>
        {/if}
      </button>
    {/each}
  </section>
{/snippet}

{#snippet stepButton(by: -1 | 1, label: string, shortcut: string, possible: boolean)}
  <button
    class="quiet step"
    aria-label={label}
    title="{label} ({shortcutLabel(shortcut)})"
    disabled={!possible}
    onclick={() => navigation.step(by)}
  >
    {by < 0 ? '←' : '→'}
  </button>
{/snippet}

<nav aria-label="Catalog" tabindex="-1" data-pane style:width="{layout.sidebarWidth}px">
  <div class="row top">
    <h2><button class="plain" onclick={() => navigation.go({ view: 'home' })}>Boxwood</button></h2>
    {@render stepButton(-1, 'Back', 'Mod+[', navigation.canGoBack)}
    {@render stepButton(1, 'Forward', 'Mod+]', navigation.canGoForward)}
    <button class="quiet" onclick={() => workbench.pickAndOpen('folder')}>Open…</button>
  </div>
  <div class="stack grow groups">
    {#each STAGES as stage (stage.title)}
      {@render group(stage.title, workbench.itemsOf(...stage.kinds), stage.operation)}
    {/each}
    {#if others.length > 0}{@render group('Other', others)}{/if}
  </div>
  <button class="plain row muted small palette" onclick={() => (layers.palette = true)}>
    <span class="grow">All commands</span>{shortcutLabel('Mod+K')}
  </button>
</nav>

<style>
  nav {
    display: flex;
    flex-direction: column;
    min-width: 0;
    border-right: 1px solid var(--line);
    background: var(--panel);
  }
  h2 {
    flex: 1 0 auto;
  }
  .step {
    flex: 0 1 24px;
    padding: 0;
  }
  .missing {
    color: var(--warn);
  }
  .top {
    gap: 0;
    padding: 14px 8px 12px 16px;
    overflow: hidden;
  }
  .groups {
    padding: 0 8px 8px;
    overflow: auto;
  }
  .heading {
    height: 24px;
    padding-left: 8px;
  }
  .item {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    width: 100%;
    padding: 2px 8px;
  }
  .item:hover {
    background: var(--hover);
  }
  .item[aria-current] {
    background: var(--selected);
  }
  .detail {
    font: var(--font-badge);
  }
  .palette {
    height: 29px;
    padding: 0 16px;
    border-top: 1px solid var(--line);
    border-radius: 0;
  }
</style>
