<!-- @component How two DBs differ. Each count and each change leads to its records. -->
<script lang="ts">
  import { formatCount } from '../../../core/base/wording.ts';
  import type { DiffResult } from '../../../core/tools/checking/diff.ts';
  import type { ResultProps } from '../../jobs/result-props.ts';
  import Facts from '../../shared/Facts.svelte';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import Section from '../../shared/Section.svelte';
  import { workbench } from '../../state/workbench.svelte.ts';
  import Verdict from './Verdict.svelte';

  const { result }: ResultProps<DiffResult> = $props();

  const CHANGES_SHOWN = 200;
  const groups = $derived([
    { name: 'added', label: 'Only in the second DB', path: result.b },
    { name: 'removed', label: 'Only in the first DB', path: result.a },
    { name: 'changed', label: 'Changed', path: result.b },
  ] as const);
  const changes = $derived(result.changes.slice(0, CHANGES_SHOWN));
</script>

<section class="stack report" aria-label="Differences">
  <h2>
    <Verdict
      level={result.equal ? 'ok' : 'warning'}
      text={result.equal ? 'The records are the same' : 'The records differ'}
    />
  </h2>
  <Facts
    facts={[
      ['First', result.a],
      ['Second', result.b],
    ]}
  />
  <div class="counts">
    {#each groups as { name, label, path } (name)}
      <button
        class="plain count"
        disabled={result[name] === 0}
        onclick={() => workbench.showRecords(path, { label, ids: result.keys[name] })}
      >
        <strong>{formatCount(result[name])} {name}</strong>
        <span class="muted small">{name === 'changed' ? 'In both, with other content' : label}</span>
      </button>
    {/each}
    <div class="count">
      <strong>{formatCount(result.unchanged)} unchanged</strong>
      <span class="muted small">Equal once decoded</span>
    </div>
  </div>
  {#each result.notes as note (note)}<p><Verdict level="warning" text="Side files" /> {note}</p>{/each}
  {#if changes.length > 0}
    <Section title={changes.length < result.changed ? `The first ${changes.length} changes` : 'Changes'}>
      <ul>
        {#each changes as { key, fields } (key)}
          <li class="row small">
            <span class="mono key"><MiddleClip text={key} /></span>
            <span class="grow">
              {#each fields as { name, detail }, index (index)}<p><strong>{name}</strong> {detail}</p>{/each}
            </span>
            <button
              class="quiet"
              onclick={() => workbench.showRecords(result.a, { label: 'Changed, as in the first DB', ids: [key] })}
            >
              In first
            </button>
            <button
              class="quiet"
              onclick={() => workbench.showRecords(result.b, { label: 'Changed, as in the second DB', ids: [key] })}
            >
              In second
            </button>
          </li>
        {/each}
      </ul>
    </Section>
  {/if}
</section>

<style>
  .report {
    gap: 16px;
  }
  .counts {
    display: grid;
    grid-template-columns: repeat(4, 1fr);
    gap: 8px;
  }
  .counts .count {
    display: grid;
    padding: 12px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    opacity: 1;
  }
  .count strong {
    font: var(--font-section);
  }
  button.count:enabled {
    color: var(--accent);
  }
  button.count:hover {
    background: var(--hover);
  }
  li {
    padding: 2px 0;
    border-top: 1px solid var(--line);
    overflow-wrap: anywhere;
  }
  .key {
    flex: 0 0 240px;
    min-width: 0;
  }
</style>
