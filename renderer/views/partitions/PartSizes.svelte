<script lang="ts">
  import { formatCount } from '../../../core/base/wording.ts';
  import Section from '../../shared/Section.svelte';
  import { partColours } from './layout.ts';

  const { type, sizes }: { type: string; sizes: number[] } = $props();

  const largest = $derived(Math.max(1, ...sizes));
</script>

<Section title="{type[0].toUpperCase()}{type.slice(1)}s in each part">
  <ul class="small">
    {#each sizes as size, part (part)}
      <li class="row">
        <span class="muted part">Part {part}</span>
        <span class="grow">
          <span class="bar" style:width="{(size / largest) * 100}%" style:background={partColours(part).fill}></span>
        </span>
        <span class="size">{formatCount(size)}</span>
      </li>
    {/each}
  </ul>
</Section>

<style>
  li {
    height: 20px;
  }
  .part,
  .size {
    min-width: 48px;
  }
  .size {
    text-align: right;
  }
  .bar {
    display: block;
    height: 12px;
    border: 1px solid var(--control);
  }
</style>
