<!-- @component A page's name, its dataset's tabs, and at the right its main action. One row where there is room. -->
<script lang="ts" module>
  export interface MainAction {
    label: string;
    disabled?: boolean;
    run(): unknown;
  }
</script>

<script lang="ts">
  import type { NextStep } from '../../core/operations/spec.ts';
  import { kindAndAmount } from '../../core/workbench/listing.ts';
  import { groupOf, inMenuOrder } from '../../core/workbench/menus.ts';
  import { isUnread, type CatalogItem } from '../../core/workbench/model.ts';
  import Menu from '../shared/Menu.svelte';
  import { catalogActions } from '../state/catalog-actions.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import { nextSteps } from './next-steps.ts';
  import { openTab } from './tabs.ts';
  import TabStrip from './TabStrip.svelte';

  interface Props {
    item: CatalogItem;
    main?: MainAction;
    ownsPrimary?: boolean;
    covers?: string;
    /** Only the name and the tabs, which stay in place while a view loads or fails. */
    isBare?: boolean;
  }
  const { item, main, ownsPrimary = false, covers, isBare = false }: Props = $props();

  const dataset = $derived(workbench.ownerOf(item));
  const tab = $derived(navigation.route.view === 'dataset' ? navigation.route.tab : undefined);
  const steps = $derived(isUnread(item) ? [] : nextSteps(item).filter(({ operation }) => operation !== covers));
  const hasOwn = $derived(main !== undefined || (item.kind === 'dataset' && (ownsPrimary || tab === 'export')));
  const first = $derived(hasOwn ? undefined : steps.at(0));
  const action = $derived<MainAction | undefined>(main ?? (first && { label: first.label, run: () => take(first) }));
  const more = $derived([
    ...inMenuOrder(steps.slice(first ? 1 : 0), ({ operation }) => operation).map((step) => ({
      label: `${step.label}…`,
      group: groupOf(step.operation),
      run: () => navigation.openForm(step.operation, step.input),
    })),
    ...catalogActions(item),
  ]);

  function take({ operation, input }: NextStep): void {
    if (operation === 'dataset export' && item.kind === 'dataset') openTab(item, 'export');
    else navigation.openForm(operation, input);
  }
</script>

<div class="container">
  <header>
    <div class="row name">
      <svelte:element this={isBare ? 'p' : 'h1'} class="clip title" title={(dataset ?? item).path}>
        {(dataset ?? item).name}
      </svelte:element>
      {#if !dataset}
        <span class="clip muted small">{[kindAndAmount(item), item.variant].filter(Boolean).join(' · ')}</span>
      {/if}
    </div>
    {#if dataset}<div class="tabs"><TabStrip {dataset} {item} /></div>{/if}
    {#if !isBare}<div class="row actions">
        <Menu label="More" actions={more} />
        {#if action}
          <button class={{ primary: main || !ownsPrimary }} disabled={action.disabled} onclick={() => action.run()}>
            {action.label}
          </button>
        {/if}
      </div>{/if}
  </header>
</div>

<style>
  .container {
    container-type: inline-size;
    flex: none;
  }
  header {
    display: grid;
    grid-template: 'name tabs actions' 44px / auto 0 max-content;
    column-gap: 8px;
    padding: 0 12px 0 16px;
    border-bottom: 1px solid var(--line);
  }
  header:has(.tabs) {
    grid-template-columns: fit-content(18cqw) minmax(0, 1fr) max-content;
  }
  .name {
    grid-area: name;
    min-width: 0;
    margin-right: 8px;
  }
  .title {
    font: var(--font-section);
  }
  .name span {
    flex: 1;
  }
  .tabs {
    grid-area: tabs;
    min-width: 0;
  }
  .actions {
    grid-area: actions;
  }
  @container (width < 980px) {
    header:has(.tabs) {
      grid-template: 'name actions' 36px 'tabs tabs' 28px / minmax(0, 1fr) max-content;
      padding-top: 2px;
    }
    .tabs {
      margin-left: -8px;
    }
  }
</style>
