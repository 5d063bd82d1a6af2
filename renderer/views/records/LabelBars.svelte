<!-- @component Positives and negatives at several stages, on one scale. -->
<script lang="ts">
  import { formatCount, formatShare } from '../../../core/base/wording.ts';

  interface Props {
    label: string;
    stages: { title: string; positives: number; negatives: number }[];
  }
  const { label, stages }: Props = $props();

  const largest = $derived(Math.max(1, ...stages.map(({ positives, negatives }) => positives + negatives)));
</script>

<ul class="stack" aria-label="Balance of {label}">
  {#each stages as { title, positives, negatives } (title)}
    <li class="small">
      <div class="row">
        <span class="grow">{title}</span>
        <span class="muted">
          {formatCount(positives)} positive ({formatShare(positives / (positives + negatives || 1))}), {formatCount(
            negatives,
          )} negative
        </span>
      </div>
      <div class="bar">
        <span class="positive" style:width="{(positives / largest) * 100}%"></span>
        <span class="negative" style:width="{(negatives / largest) * 100}%"></span>
      </div>
    </li>
  {/each}
</ul>

<style>
  ul {
    gap: 12px;
  }
  .bar {
    display: flex;
    gap: 2px;
    height: 16px;
    margin-top: 4px;
  }
  .positive {
    background: var(--accent);
  }
  .negative {
    background: var(--control);
  }
</style>
