<!-- @component Chooses the field that scores how well a text fits its photo, or offers to make one. -->
<script lang="ts">
  import { runJobs, runOf } from '../../jobs/run-jobs.svelte.ts';
  import Empty from '../../shared/Empty.svelte';
  import Menu from '../../shared/Menu.svelte';
  import { navigation } from '../../state/navigation.svelte.ts';
  import type { Cleaning } from './cleaning.svelte.ts';
  import { runKey, scoreRequest } from './jobs.ts';
  import PaneHead from './PaneHead.svelte';
  import ScoreCut from './ScoreCut.svelte';

  const { cleaning }: { cleaning: Cleaning } = $props();

  /** What LAION, DataComp and COYO call theirs. */
  const LIKE_A_SCORE = /similarity|clip.*score|^score$/i;

  const { path, description } = $derived(cleaning);
  let picked = $state<string>();

  const fields = $derived(description.fields.filter(({ type }) => type === 'real').map(({ name }) => name));
  const field = $derived(
    [picked, cleaning.value('score')?.field, 'score'].find((name) => name && fields.includes(name)) ??
      fields.find((name) => LIKE_A_SCORE.test(name)),
  );
  const request = $derived(scoreRequest(path, description));
  const hasPairs = $derived(description.photoCount > 0 && description.textCount > 0);
  const fieldActions = $derived(fields.map((name) => ({ group: 'Fields', label: name, run: () => (picked = name) })));

  function score(): void {
    runJobs(runKey(path), [request, () => void (picked = 'score')]);
  }
</script>

{#if field}
  {#key field}
    <ScoreCut {cleaning} {field}>
      <Menu
        label="By {field}"
        actions={[...fieldActions, ...(hasPairs ? [{ group: '', label: 'Score the pairs anew', run: score }] : [])]}
      />
    </ScoreCut>
  {/key}
{:else}
  <PaneHead title="No scores yet">
    {#if fields.length > 0}<Menu label="Use a field" actions={fieldActions} />{/if}
  </PaneHead>
  {#if hasPairs}
    <Empty
      message="A score says how well a text fits its photo. {request.input.model
        ? 'It is made with CLIP, which is downloaded the first time.'
        : 'It is made from the vectors that this dataset has.'}"
    >
      <div class="row">
        <button disabled={runOf(runKey(path))?.status === 'running'} onclick={score}>Score the pairs</button>
        <button class="quiet" onclick={() => navigation.openForm(request.operation, request.input)}>Options…</button>
      </div>
    </Empty>
  {:else}
    <Empty message="A score says how well a text fits its photo, and this dataset does not have both." />
  {/if}
{/if}
