<script lang="ts">
  import type { Subject } from '../../../core/tools/browsing/subjects.ts';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { homeOf } from './subject-home.ts';
  import SubjectTile from './SubjectTile.svelte';

  const { subject }: { subject: Subject } = $props();
  const { id, card, text } = $derived(subject);
  const home = $derived(homeOf(subject));
</script>

<div class="stack">
  {#if card}<SubjectTile {subject} />{/if}
  {#if text ?? card?.captions[0]}<p>{text ?? card?.captions[0]}</p>{/if}
  <div class="row mono muted">
    <span class="grow"><MiddleClip text={id} /></span>
    {#if home}<button class="quiet" onclick={() => navigation.openDataset(home.path, card?.key ?? id)}>
        Open
      </button>{/if}
  </div>
</div>

<style>
  p {
    overflow-wrap: anywhere;
  }
  button {
    font: var(--font-table);
  }
</style>
