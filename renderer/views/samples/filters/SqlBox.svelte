<!-- @component A rule in SQL. It joins the filter only once it has run, so a slip in it reaches no other view. -->
<script lang="ts">
  import { toBoxwoodError, type ErrorData } from '../../../../core/base/errors.ts';
  import { query } from '../../../state/bridge.ts';
  import { plain } from '../../../state/wording.ts';
  import type { DatasetScope } from '../../../state/scope.svelte.ts';

  const { scope }: { scope: DatasetScope } = $props();

  const applied = $derived(scope.rule('sql')?.sql ?? '');
  let typed = $derived(applied);
  let error = $state.raw<ErrorData>();

  async function onsubmit(event: Event): Promise<void> {
    event.preventDefault();
    const sql = typed.trim();
    try {
      if (sql) await query('lookup samples', { path: scope.path, where: sql, offset: 0, limit: 1 });
      if (sql === typed.trim()) scope.setRule('sql', sql ? { label: sql, sql } : undefined);
      error = undefined;
    } catch (thrown) {
      error = toBoxwoodError(thrown).toData();
    }
  }
</script>

<form class="stack" {onsubmit}>
  <textarea
    class="mono"
    aria-label="SQL"
    placeholder="word_count(text) > 3 AND photo LIKE '%.png'"
    spellcheck="false"
    aria-invalid={error !== undefined}
    bind:value={typed}
    oninput={() => (error = undefined)}
    onkeydown={(event) => event.key === 'Enter' && !event.shiftKey && onsubmit(event)}></textarea>
  {#if error}<p role="alert">{plain(error.message)} <span class="muted">{plain(error.hint ?? '')}</span></p>{/if}
  <div><button disabled={typed.trim() === applied}>Apply</button></div>
</form>

<style>
  form {
    padding-bottom: 8px;
  }
  textarea {
    min-height: 44px;
    max-height: 200px;
    padding: 4px;
    border: 1px solid var(--control);
    border-radius: var(--radius);
    background: var(--raised);
    color: inherit;
    field-sizing: content;
    resize: none;
  }
  textarea::placeholder {
    color: var(--muted);
  }
  p {
    color: var(--danger);
    overflow-wrap: anywhere;
  }
</style>
