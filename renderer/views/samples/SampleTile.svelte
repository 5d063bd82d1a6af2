<script lang="ts">
  import type { SampleCard } from '../../../core/tools/browsing/sample-pages.ts';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import SamplePhoto from './SamplePhoto.svelte';

  /** `measured` are the fields that Boxwood set. A source's own `problem` is no finding. */
  const { sample, measured }: { sample: SampleCard; measured: string[] } = $props();

  const finding = $derived.by(() => {
    const [problem, kept, leak] = ['problem', 'duplicate_of', 'leak'].map(
      (name) => measured.includes(name) && sample.fields[name],
    );
    if (typeof problem === 'string' && problem !== 'unscanned') return { text: `✕ ${problem}`, isError: true };
    if (typeof leak === 'string') return { text: `✕ leak of ${leak}`, isError: true };
    return typeof kept === 'string' ? { text: `! copy of ${kept}`, isError: false } : undefined;
  });
</script>

<div class="tile small">
  <div class="photo"><SamplePhoto {sample} size={220} /></div>
  <span class="mono muted"><MiddleClip text={sample.id} /></span>
  <span class="clip" title={sample.texts[0]}>{sample.texts[0]?.trim() || '–'}</span>
  {#if finding}<span class={['clip', finding.isError ? 'error' : 'warning']} title={finding.text}>
      {finding.text}
    </span>{/if}
</div>

<style>
  .tile {
    display: flex;
    flex-direction: column;
    gap: 2px;
    padding: 8px;
  }
  .photo > :global(*) {
    width: 100%;
    height: 140px;
  }
  .error {
    color: var(--danger);
  }
  .warning {
    color: var(--warn);
  }
</style>
