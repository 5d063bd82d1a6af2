<!-- @component Below a dropped dataset: why its reading failed, or what was chosen for it. -->
<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import type { SourceChoice } from '../../../core/tools/importing/preview.ts';
  import { isUnread, type CatalogItem, type Origin } from '../../../core/workbench/model.ts';
  import { tabOf, TABS } from '../../datasets/tabs.ts';
  import { canSkipBad } from '../../jobs/job-actions.ts';
  import ErrorNote from '../../shared/ErrorNote.svelte';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { saveSetting, setting } from '../../state/settings.ts';
  import { plain } from '../../state/wording.ts';
  import { choicesInWords, readingOf, readSource } from './read-source.ts';
  import SourceChoices from './SourceChoices.svelte';

  const { item, origin }: { item: CatalogItem; origin: Origin } = $props();

  const job = $derived(readingOf(item));
  const choices = $derived(choicesInWords(origin));
  const notes = $derived([
    ...(job?.skipped ? [`Left out ${counted(job.skipped.count, 'bad item')}.`] : []),
    ...(job?.warnings ?? []).map((warning) => plain(warning, job?.operation)),
  ]);
  /** Reading it again makes new choices, which are shown again. */
  const key = $derived(`dismissed:${item.path}`);
  let dismissed = $derived(setting<number>(key));
  let isChoosing = $state(false);
  /** Elsewhere, what the reading left out would pass for what the cleaning or an export did. */
  const showsSamples = $derived(navigation.route.view === 'dataset' && tabOf(item, navigation.route.tab) === TABS[0]);

  const read = (changes: Partial<SourceChoice> = {}): Promise<void> =>
    readSource({ ...origin.choice, ...changes }, item.path);
</script>

{#snippet change()}
  {#if choices}<button class="quiet" onclick={() => (isChoosing = true)}>Change…</button>{/if}
{/snippet}

{#if isUnread(item) && job?.error}
  <section class="failure" aria-label="Reading">
    <ErrorNote error={job.error} operation={job.operation}>
      {#if canSkipBad(job)}<button onclick={() => read({ skipBad: true })}>Read it without the bad items</button>{/if}
      <button onclick={() => read()}>Try again</button>
      {@render change()}
    </ErrorNote>
  </section>
{:else if origin.isChanged}
  <section class="toolbar small changed" aria-label="Reading">
    <span class="clip grow" role="status">The source has changed since it was read.</span>
    <button class="quiet" onclick={() => read()}>Read it again</button>
  </section>
{:else if showsSamples && (choices || notes.length > 0) && dismissed !== (item.madeBy ?? 0)}
  <section class="toolbar small" aria-label="Reading">
    {#if choices}<span class="clip muted" title={choices}>{choices}</span>{/if}
    {@render change()}
    <span class="clip grow warning" title={notes.join('\n')}>{notes[0]}</span>
    {#if job && notes.length > 0}
      <button class="quiet" onclick={() => navigation.openJob(job.id)}>
        {notes.length > 1 ? counted(notes.length, 'warning') : 'Details'}
      </button>
    {/if}
    <button class="quiet" onclick={() => saveSetting(key, (dismissed = item.madeBy ?? 0))}>Hide</button>
  </section>
{/if}
{#if isChoosing}<SourceChoices {origin} onchoose={read} onclose={() => (isChoosing = false)} />{/if}

<style>
  section {
    flex: none;
    border-top: 1px solid var(--line);
  }
  .toolbar {
    flex-wrap: nowrap;
    border-bottom: 0;
    background: var(--panel);
  }
  .changed {
    background: var(--selected);
  }
  .failure {
    max-height: 45%;
    overflow: auto;
  }
  .warning {
    color: var(--warn);
  }
</style>
