<!-- @component What a finished job wrote on a server, to download. -->
<script lang="ts">
  import { fieldsOf } from '../../core/workbench/lineage.ts';
  import type { Job } from '../../core/workbench/model.ts';
  import MiddleClip from '../shared/MiddleClip.svelte';
  import { isRemote } from '../state/system.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import Reveal from './Reveal.svelte';

  const { job }: { job: Job } = $props();

  const outputs = $derived(
    fieldsOf(job, isRemote && job.status === 'done' ? workbench.operations : [])
      .map(({ name, role }) => role === 'output' && job.input[name])
      .filter((path) => typeof path === 'string'),
  );
</script>

{#each outputs as path, index (index)}
  <div class="row">
    <span class="mono muted"><MiddleClip text={path} tail={24} /></span>
    <Reveal {path} />
  </div>
{/each}

<style>
  span {
    min-width: 0;
  }
</style>
