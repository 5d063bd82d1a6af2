<!-- @component Search hits with rank and score. Choosing one makes it the next query. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Hit } from '../../../core/tools/browsing/neighbours.ts';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import PlainPhoto from '../photos/PlainPhoto.svelte';
  import { metadataFacts } from './metadata-facts.ts';

  interface Props {
    hits: Hit[];
    compact?: boolean;
    /** The ids that are ticked. Without it, hits cannot be. */
    selected?: string[];
    /** Shown under a hit. */
    note?: Snippet<[Hit]>;
    onchoose(hit: Hit): void;
  }
  let { hits, compact = false, selected = $bindable(), note, onchoose }: Props = $props();

  const FIELDS_SHOWN = 3;
  const hasPictures = $derived(hits.some(({ card }) => card));

  function toggle(id: string): void {
    selected = selected?.includes(id) ? selected.filter((other) => other !== id) : [...(selected ?? []), id];
  }
</script>

<ol class={{ compact, lines: !hasPictures, tickable: selected }} aria-label="Hits">
  {#each hits as hit, rank (rank)}
    {const { id, card, row } = $derived(hit)}
    {const caption = $derived(hit.text ?? card?.captions[0])}
    <li class={{ selected: selected?.includes(id) }}>
      <button class="plain small" title={id} onclick={() => onchoose(hit)}>
        {#if hasPictures}
          <span class="picture">
            {#if card}<PlainPhoto {card} {row} />{/if}
          </span>
        {/if}
        <span class="row rank"><strong>{rank + 1}</strong><span class="muted">{hit.score.toFixed(4)}</span></span>
        {#if !compact && caption}<span class="caption">{caption}</span>{/if}
        {#if !compact || !card}<span class="mono muted"><MiddleClip text={id} /></span>{/if}
        {#if !compact && !card}
          {#each metadataFacts(hit).slice(0, FIELDS_SHOWN) as [name, value] (name)}
            <span class="clip"><span class="muted">{name}</span> {value}</span>
          {/each}
        {/if}
      </button>
      {#if selected}
        <label>
          <input
            type="checkbox"
            aria-label="Select hit {rank + 1}"
            checked={selected.includes(id)}
            onchange={() => toggle(id)}
          />
        </label>
      {/if}
      {@render note?.(hit)}
    </li>
  {/each}
</ol>

<style>
  ol {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(148px, 1fr));
    gap: 8px;
  }
  li {
    position: relative;
    min-width: 0;
    padding: 4px;
    border-radius: var(--radius);
  }
  .selected {
    background: var(--selected);
  }
  .compact {
    grid-template-columns: repeat(3, minmax(0, 1fr));
  }
  .compact li {
    padding: 0;
  }
  .lines:not(.compact) {
    grid-template-columns: repeat(auto-fill, minmax(240px, 1fr));
  }
  .lines:not(.compact) li {
    padding: 8px 8px 8px 32px;
    border: 1px solid var(--line);
  }
  button {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 2px;
    width: 100%;
    outline-offset: 2px;
  }
  button:hover {
    color: var(--accent);
  }
  label {
    position: absolute;
    top: 4px;
    left: 4px;
    display: grid;
    place-content: center;
    width: 24px;
    height: 24px;
  }
  .picture {
    background: var(--panel);
  }
  /* The tick box sits at the end of the rank's line, under the picture, whose height follows from its width. */
  .tickable:not(.lines) .rank {
    height: 24px;
  }
  .tickable:not(.lines) label {
    inset: 6px 0 auto auto;
    margin-top: calc((100% - 8px) * 3 / 4);
  }
  .caption {
    display: -webkit-box;
    overflow: hidden;
    overflow-wrap: anywhere;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 3;
    line-clamp: 3;
  }
</style>
