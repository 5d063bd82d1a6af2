<!-- @component A dataset's cleaning rules with their account, beside the samples that one of them removes. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { DatasetDescription } from '../../../core/data/datasets/describe.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import FillView from '../../datasets/FillView.svelte';
  import { openTab } from '../../datasets/tabs.ts';
  import RunNote from '../../jobs/RunNote.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import { query } from '../../state/bridge.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import type { ViewProps } from '../view.ts';
  import Account from './Account.svelte';
  import { Cleaning } from './cleaning.svelte.ts';
  import CopiesPane from './CopiesPane.svelte';
  import { runKey, scanSteps } from './jobs.ts';
  import LeaksPane from './LeaksPane.svelte';
  import LeftOutPane from './LeftOutPane.svelte';
  import ProblemsPane from './ProblemsPane.svelte';
  import type { RuleName } from './rules.ts';
  import ScorePane from './ScorePane.svelte';
  import SmallPane from './SmallPane.svelte';

  const { item, description }: ViewProps<DatasetDescription> = $props();

  const path = untrack(() => item.path);
  const view = viewState({ rule: 'problems' as RuleName, onlyLost: false });
  const cleaning = new Cleaning(path, () => description);
  const findings = new Loader((signal) => {
    void cleaning.scope.revision;
    return query('lookup scan findings', { path }, signal);
  });
  const isScanned = $derived(cleaning.hasMeasured('problem'));
</script>

<DatasetFrame
  {item}
  ownsPrimary
  hidesFilter
  hidesInspector
  main={isScanned ? { label: 'Go to export', run: () => openTab(item, 'export') } : undefined}
  records={{ onlySelected: true }}
>
  {#if isScanned}
    <div class="columns">
      <Account
        {cleaning}
        current={view.rule}
        onopen={(rule, onlyLost = false) => Object.assign(view, { rule, onlyLost })}
      />
      <div class="pane">
        <RunNote key={runKey(path)} />
        {#if view.rule === 'problems'}<ProblemsPane {cleaning} {findings} />
        {:else if view.rule === 'duplicates'}<CopiesPane {cleaning} bind:wantsLost={view.onlyLost} />
        {:else if view.rule === 'leaks'}<LeaksPane {cleaning} against={findings.value?.against} />
        {:else if view.rule === 'small'}<SmallPane {cleaning} />
        {:else if view.rule === 'score'}<ScorePane {cleaning} />
        {:else}<LeftOutPane {cleaning} />{/if}
      </div>
    </div>
  {:else}
    <FillView
      {item}
      message="A scan reads every photo, and finds broken samples and duplicates."
      label="Scan"
      steps={scanSteps(path, ['problems', 'duplicates'])}
    >
      <p class="muted">What it finds is filtered out, and you can bring any of it back. No file is changed.</p>
    </FillView>
  {/if}
</DatasetFrame>

<style>
  .columns,
  .pane {
    display: flex;
    flex: 1;
    min-width: 0;
    min-height: 0;
  }
  .pane {
    flex-direction: column;
  }
  /* Tiles line up with the heading. */
  .pane > :global([role='listbox']),
  .pane > :global(.content > [role='listbox']) {
    margin-left: 12px;
  }
</style>
