<!-- @component Some members of one group of duplicates, with the kept one marked and why. -->
<script lang="ts">
  import { formatBytes, formatCount } from '../../../core/base/wording.ts';
  import type { CopyGroup, Decision, GroupMember, KeptFor } from '../../../core/tools/browsing/cleaning/copies.ts';
  import type { SampleCard } from '../../../core/tools/browsing/sample-pages.ts';
  import LargeSample from '../samples/LargeSample.svelte';
  import type { Cleaning } from './cleaning.svelte.ts';
  import TileButton from './TileButton.svelte';

  interface Props {
    cleaning: Cleaning;
    group: CopyGroup;
    cards: Map<string, SampleCard>;
    /** Of the rules that `removedBy` counts in. */
    titles: string[];
    decide(decision: Decision): void;
    /** Shows all its members. */
    onopen?(): void;
  }
  const { cleaning, group, cards, titles, decide, onopen }: Props = $props();

  const REASONS: Record<KeptFor, string> = {
    hand: 'your choice',
    soundness: 'it has no problem',
    pixels: 'most pixels',
    compression: 'same size, most bytes',
    order: 'no other is better',
  };

  const { path, scope } = $derived(cleaning);
  const { name, size, copies, keptFor, hasChoices, members } = $derived(group);
  let large = $state<number>();

  function show(place: number): void {
    large = Math.max(0, Math.min(members.length - 1, place));
    scope.selected = [members[large].id];
  }

  function measuresOf({ measures: [width, height, bytes] = [null, null, null] }: GroupMember): string {
    return [width && `${width} × ${height}`, bytes && formatBytes(bytes)].filter(Boolean).join(', ');
  }
</script>

<li class="group" style:--members={Math.min(members.length, 12)}>
  <div class="row head">
    <span class="grow clip">
      <strong>{formatCount(size)} alike</strong>
      <span class="muted">{keptFor ? `Kept: ${REASONS[keptFor]}` : 'You keep them all'}</span>
    </span>
    {#if onopen && size > members.length}<button class="quiet" onclick={onopen}>Show all</button>{/if}
    {#if hasChoices}<button class="quiet" onclick={() => decide({ action: 'reset', id: name })}>Reset</button>{/if}
    {#if copies > 0}
      <button class="quiet" onclick={() => decide({ action: 'set all apart', id: name })}>Not duplicates</button>
    {/if}
  </div>
  <ul>
    {#each members as member, place (member.id)}
      {const { id, role, removedBy } = $derived(member)}
      {const sample = $derived(cards.get(id))}
      <li class={role} aria-label={id}>
        {#if sample}
          <TileButton
            {path}
            {sample}
            isSelected={scope.selected.includes(id)}
            onselect={() => (scope.selected = [id])}
            onopen={() => show(place)}
          />
        {/if}
        <span class="mark">{role === 'copy' ? 'Copy' : role === 'kept' ? '✓ Kept' : '✓ Not a duplicate'}</span>
        <p class="muted small clip">{measuresOf(member)}</p>
        {#if removedBy !== undefined}
          <p class="warning small clip" title={titles[removedBy]}>▲ Removed: {titles[removedBy]}</p>
        {/if}
        {#if role === 'copy'}
          <div class="choices small">
            <button class="quiet" onclick={() => decide({ action: 'keep', id })}>Keep instead</button>
            {#if copies > 1}
              <button class="quiet" title="It is not a duplicate" onclick={() => decide({ action: 'set apart', id })}>
                Keep too
              </button>
            {/if}
          </div>
        {/if}
      </li>
    {/each}
  </ul>
  {#if large !== undefined && members[large]}
    <LargeSample
      {path}
      id={members[large].id}
      place={{ index: large, total: members.length }}
      onstep={(by) => show((large ?? 0) + by)}
      onclose={() => (large = undefined)}
    />
  {/if}
</li>

<style>
  .group {
    flex: 1 1 calc(var(--members) * 160px + 16px);
    min-width: 0;
    max-width: calc(var(--members) * 220px);
    padding: 4px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }
  .head {
    gap: 0;
    padding-left: 4px;
    font: var(--font-table);
    line-height: 24px;
  }
  strong {
    margin-right: 4px;
  }
  ul {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(152px, 1fr));
    gap: 4px;
  }
  ul li {
    position: relative;
    max-width: 220px;
  }
  p {
    padding-inline: 4px;
  }
  .warning {
    color: var(--warn);
  }
  .mark {
    position: absolute;
    top: 8px;
    left: 8px;
    padding: 0 6px;
    border-radius: var(--radius);
    background: var(--ok);
    color: var(--on-accent);
    font: var(--font-badge);
    font-weight: 600;
    pointer-events: none;
  }
  .copy .mark {
    background: var(--raised);
    color: var(--muted);
  }
  .choices {
    display: flex;
    flex-wrap: wrap;
  }
  .choices button.quiet {
    padding: 0 4px;
  }
</style>
