<!-- @component The running account: each rule with its switch and what it removes, and what is left. -->
<script lang="ts">
  import { counted, formatCount, formatShare } from '../../../core/base/wording.ts';
  import ErrorNote from '../../shared/ErrorNote.svelte';
  import { isSearch, type Cleaning, type Step } from './cleaning.svelte.ts';
  import { switchOn, type RuleName } from './rules.ts';

  interface Props {
    cleaning: Cleaning;
    /** The rule whose samples are shown beside it. */
    current?: RuleName;
    onopen(name: RuleName, onlyLost?: boolean): void;
  }
  const { cleaning, current, onopen }: Props = $props();

  const LACKING: Partial<Record<RuleName, string>> = { leaks: 'No test set', score: 'No cut', 'left-out': 'None' };

  const account = $derived(cleaning.account.value);
  const others = $derived(cleaning.steps.filter(({ name }) => !name));
  const lost = $derived(cleaning.lostGroups.value ?? 0);

  function effectOf({ key, name, sql, isOn }: Step): string {
    const count = account?.removed[key];
    if (name && !sql) return LACKING[name] ?? 'Not scanned';
    if (count === undefined) return '';
    if (!isOn) return name && count > 0 ? counted(count, 'stays in', 'stay in') : 'Off';
    return count > 0 ? `−${formatCount(count)}` : '0';
  }
</script>

{#snippet line(step: Step)}
  {const { name, title, sql, isOn } = $derived(step)}
  <li class={['row', { current: name && name === current, off: !isOn }]}>
    <input
      type="checkbox"
      aria-label={name ? `Remove: ${title}` : `Apply to the export: ${title}`}
      checked={isOn}
      disabled={!sql}
      onchange={() => cleaning.toggle(step)}
    />
    {#if name}
      <button class="plain row grow" aria-current={name === current} onclick={() => onopen(name)}>
        <span class="grow clip">{title}</span><span class="effect">{effectOf(step)}</span>
      </button>
    {:else}
      <span class="grow clip" {title}>{title}</span><span class="effect">{effectOf(step)}</span>
    {/if}
  </li>
{/snippet}

<section class="stack" aria-label="Account" aria-busy={cleaning.account.loading}>
  <div class="rules">
    <p class="row sum"><span class="grow">All samples</span>{formatCount(cleaning.description.count)}</p>
    <ol>
      {#each cleaning.steps.filter(({ name }) => name) as step (step.key)}{@render line(step)}{/each}
    </ol>
    {#if others.length > 0}
      <h3>From the filter</h3>
      <ol>
        {#each others as step (step.key)}{@render line(step)}{/each}
      </ol>
    {/if}
  </div>
  {#if cleaning.account.error}
    <ErrorNote error={cleaning.account.error} />
  {:else if account}
    <div class="left" role="status">
      <p class="row">
        <strong>{counted(account.left, 'sample')} left</strong>
        <span class="muted small">{formatShare(account.left / (account.total || 1))}</span>
      </p>
      <div class="bar"><div style:width="{(100 * account.left) / (account.total || 1)}%"></div></div>
    </div>
  {/if}
  {#if others.some((step) => isSearch(step) && !step.isOn)}
    <p class="note muted small">Your search for words does not narrow the export unless you tick it.</p>
  {/if}
  {#if lost > 0}
    <p class="note warning small">
      ▲ {counted(lost, 'group')} of duplicates would lose every copy.
      <button class="plain" onclick={() => onopen('duplicates', true)}>Review</button>
    </p>
  {/if}
  {#if cleaning.neglected.length > 0}
    <button onclick={() => switchOn(cleaning.scope, cleaning.neglected)}>Use recommended rules</button>
  {/if}
</section>

<style>
  section {
    flex: none;
    width: clamp(224px, 26%, 280px);
    padding: 8px;
    overflow: auto;
    border-right: 1px solid var(--line);
  }
  .rules {
    min-height: 96px;
    overflow: auto;
  }
  li,
  .sum {
    height: clamp(26px, 4.5vh, 32px);
    padding: 0 8px;
    border-radius: var(--radius);
  }
  li:has(button):hover {
    background: var(--hover);
  }
  li.current:has(button) {
    background: var(--selected);
  }
  li input {
    flex: none;
    margin: 0;
  }
  li button.plain {
    flex: 1;
    align-self: stretch;
    background: none;
  }
  .effect {
    flex: none;
    font-weight: 600;
  }
  .off .effect {
    color: var(--muted);
    font: var(--font-table);
  }
  h3 {
    padding: 8px 8px 0;
  }
  .left p {
    flex-wrap: wrap;
    gap: 0 8px;
  }
  .left {
    display: grid;
    gap: 6px;
    margin-inline: 8px;
    padding-top: 8px;
    border-top: 1px solid var(--line);
  }
  strong {
    margin-right: auto;
    font: var(--font-section);
  }
  .bar {
    height: 6px;
    overflow: hidden;
    border-radius: var(--radius);
    background: var(--line);
  }
  .bar div {
    height: 100%;
    background: var(--accent);
  }
  .note,
  section > button {
    margin-inline: 8px;
  }
  .warning {
    color: var(--warn);
  }
  .note button {
    color: var(--accent);
    text-decoration: underline;
  }
</style>
