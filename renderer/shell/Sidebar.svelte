<script lang="ts">
  import { layers, layout } from '../state/layout.svelte.ts';
  import { link } from '../state/link.svelte.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { isRemote } from '../state/system.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import CatalogList from './CatalogList.svelte';
  import { shortcutLabel } from './keys.ts';
</script>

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
    <button class="quiet" onclick={() => workbench.pickAnyAndOpen()}>Open…</button>
  </div>
  {#if isRemote}
    <p class="row muted small host" title="The data and the jobs are on {link.host}">
      <span class={['dot', link.status.state]}></span><span class="clip">on {link.host}</span>
    </p>
  {/if}
  {#if workbench.operations.length > 0}<CatalogList />{:else}<span class="grow"></span>{/if}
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
  .top {
    gap: 0;
    padding: 10px 8px 10px 16px;
    flex: none;
    overflow: hidden;
  }
  .host {
    gap: 6px;
    margin: -10px 16px 8px;
  }
  .dot {
    flex: none;
    width: 6px;
    height: 6px;
    border: 1px solid var(--warn);
    border-radius: 50%;
  }
  .dot.open {
    border-color: var(--ok);
    background: var(--ok);
  }
  .palette {
    height: 29px;
    padding: 0 16px;
    border-top: 1px solid var(--line);
    border-radius: 0;
  }
</style>
