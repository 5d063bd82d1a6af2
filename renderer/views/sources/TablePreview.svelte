<!-- @component A file's first rows, and which of its columns a text DB takes for what. -->
<script lang="ts" module>
  const ROLES = { text: 'Text', image: 'Image', id: 'Id', target: 'Target' } as const;
  type Role = keyof typeof ROLES;

  /** As `text build` takes them. */
  export type ColumnChoice = Partial<Record<`${Role}Field`, string>>;
</script>

<script lang="ts">
  import { ROW_NUMBER, type TextTask } from '../../../core/data/text/tasks.ts';
  import Async from '../../shared/Async.svelte';
  import Empty from '../../shared/Empty.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import { query } from '../../state/bridge.ts';
  import { plain } from '../../state/wording.ts';

  interface Props {
    file: string;
    task?: TextTask;
    choice: ColumnChoice;
    onchoose(change: ColumnChoice): void;
  }
  const { file, task, choice, onchoose }: Props = $props();

  const ROWS = 20;
  const roles = Object.keys(ROLES) as Role[];
  const preview = new Loader((signal) => query('text preview', { file, task, rows: ROWS, ...choice }, signal));
</script>

<Async loader={preview}>
  {#snippet children({ format, columns, hasHeader, rows, mapping, takesFields, problem })}
    {const nameOf = (column: string): string =>
      column === ROW_NUMBER ? 'row no.' : hasHeader ? column : `column ${column}`}
    <h2>Read as {format}</h2>
    {#if takesFields}
      <div class="roles">
        {#each roles as role (role)}
          {const chosen = $derived(choice[`${role}Field`])}
          <div class="stack">
            <span class="muted small" aria-hidden="true">{ROLES[role]} column</span>
            <select
              aria-label="{ROLES[role]} column"
              bind:value={
                () => (chosen ? (mapping[role] ?? chosen) : ''),
                (name) => onchoose({ [`${role}Field`]: name || undefined })
              }
            >
              <option value="">
                {!chosen && mapping[role] ? `${nameOf(mapping[role])} (guessed)` : chosen ? 'Guess' : 'None'}
              </option>
              {#each role === 'id' ? [ROW_NUMBER, ...columns] : columns as column, index (index)}
                <option value={column}>{nameOf(column)}</option>
              {/each}
            </select>
          </div>
        {/each}
      </div>
    {/if}
    {#if problem}<p class="problem" role="status">▲ {plain(problem.message, 'text build')}</p>{/if}
    {#if rows.length === 0}
      <Empty message="The file has no rows to show." />
    {:else}
      {const taken = $derived(columns.map((column) => roles.filter((role) => mapping[role] === column)))}
      <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls, so the keyboard must reach it) -->
      <section aria-label="First rows" tabindex="0">
        <table>
          <thead>
            <tr>
              {#each columns as column, index (index)}
                <th scope="col">
                  {nameOf(column)}
                  {#each taken[index] as role (role)}<span class="badge">{ROLES[role]}</span>{/each}
                </th>
              {/each}
            </tr>
          </thead>
          <tbody>
            {#each rows as row, number (number)}
              <tr>
                {#each row as cell, index (index)}
                  <td class={['clip', { muted: takesFields && taken[index].length === 0 }]} title={cell}>{cell}</td>
                {/each}
              </tr>
            {/each}
          </tbody>
        </table>
      </section>
    {/if}
  {/snippet}
</Async>

<style>
  .roles {
    display: grid;
    flex: none;
    grid-template-columns: repeat(auto-fit, minmax(152px, 1fr));
    gap: 8px 16px;
  }
  .stack {
    gap: 2px;
  }
  select {
    width: 100%;
    padding-right: 0;
    text-overflow: ellipsis;
  }
  .problem {
    color: var(--warn);
    overflow-wrap: anywhere;
  }
  section {
    overflow: auto;
  }
  table {
    min-width: 100%;
  }
  th,
  td {
    max-width: 320px;
    white-space: nowrap;
  }
  .badge {
    margin-left: 4px;
  }
</style>
